package lark

import (
	"context"
	"encoding/json"
	"time"

	larkevent "github.com/larksuite/oapi-sdk-go/v3/event"
	"github.com/larksuite/oapi-sdk-go/v3/event/dispatcher"
	"github.com/larksuite/oapi-sdk-go/v3/event/dispatcher/callback"
	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/support/panics"
)

// Handler takes what Lark pushes. Its functions run concurrently and in no order,
// and have three seconds. An event may come again, even after a good ack. A nil
// function ignores its events.
type Handler struct {
	// Message and Recall are acked once they return nil. After an error Lark pushes the event again.
	Message func(chat.Message) error
	Recall  func(chat.MessageID) error
	// Click is never pushed again.
	Click func(chat.Click) chat.ClickResponse
	// Shape runs before Message and before Click.
	Shape func(Shape)
	// Connected runs after every connect, and must not block.
	Connected func()
	// Heard runs whenever something has come by the connection, if only a pong, and must not block.
	Heard func()
	// Disconnected runs once a connection has ended, after the last of its events.
	Disconnected func()
}

const (
	eventMessage  = "im.message.receive_v1"
	eventRecall   = "im.message.recalled_v1"
	callbackClick = "card.action.trigger"
)

// ackDeadline is how long Lark waits for an event to be acknowledged.
const ackDeadline = 3 * time.Second

// ignoredEvents are those that an app may well be subscribed to. The SDK fails
// an event that has no handler, and Lark then pushes it four more times.
var ignoredEvents = []string{
	"im.message.message_read_v1", "im.message.updated_v1",
	"im.message.reaction.created_v1", "im.message.reaction.deleted_v1",
	"im.chat.member.bot.added_v1", "im.chat.member.bot.deleted_v1",
	"im.chat.access_event.bot_p2p_chat_entered_v1", "p2p_chat_create",
	"drive.notice.comment_add_v1",
}

// eventPayload is the JSON around every event and callback.
type eventPayload[T any] struct {
	Event T `json:"event"`
}

func decodeEvent[T any](body []byte) T {
	var payload eventPayload[T]
	decode(body, &payload)
	return payload.Event
}

// recallEvent is the event im.message.recalled_v1.
type recallEvent struct {
	Message chat.MessageID `json:"message_id"`
}

// clickEvent is the callback card.action.trigger.
type clickEvent struct {
	Operator userIDs `json:"operator"`
	Context  struct {
		Chat    chat.ChatID    `json:"open_chat_id"`
		Message chat.MessageID `json:"open_message_id"`
	} `json:"context"`
	Action struct {
		// Name and Value are what package render put on the button. Only a form's button has a name.
		Name  string `json:"name"`
		Value struct {
			Card   chat.CardID `json:"card"`
			Choice chat.Choice `json:"choice"`
		} `json:"value"`
		// Form has a string for each input or select, and an array for each multi-select.
		Form map[string]looseList[string] `json:"form_value"`
	} `json:"action"`
}

// newDispatcher routes the SDK's events to the handler.
func (l *listener) newDispatcher() *dispatcher.EventDispatcher {
	h := l.handler
	d := dispatcher.NewEventDispatcher("", "")
	for _, name := range ignoredEvents {
		d.OnCustomizedEvent(name, func(context.Context, *larkevent.EventReq) error { return nil })
	}
	d.OnCustomizedEvent(eventMessage, func(ctx context.Context, req *larkevent.EventReq) error {
		h.showMessageShape(req.Body)
		return l.runHandler(eventMessage, func() error { return l.handleMessage(ctx, req.Body) })
	})
	d.OnCustomizedEvent(eventRecall, func(_ context.Context, req *larkevent.EventReq) error {
		return l.runHandler(eventRecall, func() error { return handleRecall(h, req.Body) })
	})
	d.OnP2CardActionTrigger(func(
		_ context.Context, event *callback.CardActionTriggerEvent,
	) (*callback.CardActionTriggerResponse, error) {
		h.showClickShape(event.Body)
		var response callback.CardActionTriggerResponse
		err := l.runHandler(callbackClick, func() error {
			response = handleClick(h, event.Body)
			return nil
		})
		return &response, err
	})
	return d
}

// runHandler logs a handler's failure. It turns a panic into an error, because the SDK would hide it.
func (l *listener) runHandler(event string, handle func() error) error {
	returned := false
	err := panics.AsError(func() error {
		err := handle()
		returned = true
		return err
	})
	switch {
	case !returned:
		l.log.Error("an event's handler panicked", zap.String("event", event), zap.Error(err))
	case err != nil:
		l.log.Warn("an event was not taken; Lark will push it again", zap.String("event", event), zap.Error(err))
	}
	return err
}

func (l *listener) handleMessage(ctx context.Context, body []byte) error {
	e := fromEvent(decodeEvent[messageEvent](body))
	if l.handler.Message == nil || e.message.ID == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, ackDeadline)
	defer cancel()
	message, err := l.client.readIncoming(ctx, e)
	if err != nil {
		return err
	}
	return l.handler.Message(message)
}

func handleRecall(h Handler, body []byte) error {
	if h.Recall == nil {
		return nil
	}
	return h.Recall(decodeEvent[recallEvent](body).Message)
}

func handleClick(h Handler, body []byte) callback.CardActionTriggerResponse {
	if h.Click == nil {
		return callback.CardActionTriggerResponse{}
	}
	answer := h.Click(readClick(decodeEvent[clickEvent](body)))
	response := callback.CardActionTriggerResponse{Toast: toast(answer.Toast)}
	if answer.Card.Content != "" {
		response.Card = &callback.Card{Type: "raw", Data: json.RawMessage(answer.Card.Content)}
	}
	return response
}

// readClick leaves out the fields of a form that are empty.
func readClick(event clickEvent) chat.Click {
	click := chat.Click{
		By:      event.Operator.OpenID,
		Chat:    event.Context.Chat,
		Message: event.Context.Message,
		Card:    event.Action.Value.Card,
		Choice:  event.Action.Value.Choice,
	}
	if click.Card == "" {
		click.Card, click.Choice = chat.ParseButtonName(event.Action.Name)
	}
	for name, values := range event.Action.Form {
		for _, value := range values {
			if value == "" {
				continue
			}
			if click.Fields == nil {
				click.Fields = map[string][]string{}
			}
			click.Fields[name] = append(click.Fields[name], value)
		}
	}
	return click
}

func toast(t chat.Toast) *callback.Toast {
	switch {
	case t.Text == "":
		return nil
	case t.Refused:
		return &callback.Toast{Type: "warning", Content: t.Text}
	default:
		return &callback.Toast{Type: "success", Content: t.Text}
	}
}
