package lark

import (
	"context"
	"errors"
	"time"

	larkevent "github.com/larksuite/oapi-sdk-go/v3/event"
	"github.com/larksuite/oapi-sdk-go/v3/event/dispatcher"
	"github.com/larksuite/oapi-sdk-go/v3/event/dispatcher/callback"
	"github.com/tidwall/gjson"
	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
)

// Handler takes what Lark pushes. Its functions run concurrently and in no order,
// and have three seconds. An event may come again, even after a good ack. A nil
// function ignores its events.
type Handler struct {
	// Message and Recall are acked once they return nil. After an error Lark pushes the event again.
	Message func(chat.Message) error
	Recall  func(chat.MessageID) error
	// Click is never pushed again.
	Click func(chat.Click) chat.Toast
	// Connected runs after every connect, and must not block.
	Connected func()
}

const (
	eventMessage  = "im.message.receive_v1"
	eventRecall   = "im.message.recalled_v1"
	callbackClick = "card.action.trigger"
	ackDeadline   = 3 * time.Second
)

// ignoredEvents are those that an app may well be subscribed to. The SDK fails
// an event that has no handler, and Lark then pushes it four more times.
var ignoredEvents = []string{
	"im.message.message_read_v1", "im.message.updated_v1",
	"im.message.reaction.created_v1", "im.message.reaction.deleted_v1",
	"im.chat.member.bot.added_v1", "im.chat.member.bot.deleted_v1",
	"im.chat.access_event.bot_p2p_chat_entered_v1", "p2p_chat_create",
	"drive.notice.comment_add_v1",
}

func (c *Client) dispatcher(h Handler) *dispatcher.EventDispatcher {
	d := dispatcher.NewEventDispatcher("", "")
	on := func(name string, handle func(context.Context, gjson.Result) error) {
		d.OnCustomizedEvent(name, func(ctx context.Context, req *larkevent.EventReq) error {
			return c.guard(name, func() error { return handle(ctx, gjson.GetBytes(req.Body, "event")) })
		})
	}
	for _, name := range ignoredEvents {
		on(name, func(context.Context, gjson.Result) error { return nil })
	}
	on(eventMessage, func(ctx context.Context, event gjson.Result) error {
		e := fromEvent(event)
		if h.Message == nil || e.ID == "" {
			return nil
		}
		ctx, cancel := context.WithTimeout(ctx, ackDeadline)
		defer cancel()
		m, err := c.incoming(ctx, e)
		if err != nil {
			return err
		}
		return h.Message(m)
	})
	on(eventRecall, func(_ context.Context, event gjson.Result) error {
		if h.Recall == nil {
			return nil
		}
		return h.Recall(chat.MessageID(event.Get("message_id").Str))
	})
	return d.OnP2CardActionTrigger(func(_ context.Context, event *callback.CardActionTriggerEvent) (*callback.CardActionTriggerResponse, error) {
		var response callback.CardActionTriggerResponse
		err := c.guard(callbackClick, func() error {
			if h.Click != nil {
				response.Toast = toast(h.Click(readClick(gjson.GetBytes(event.Body, "event"))))
			}
			return nil
		})
		return &response, err
	})
}

// guard logs a handler's failure. It makes one of a panic, which the SDK would swallow.
func (c *Client) guard(event string, handle func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			c.log.Error("an event's handler panicked", zap.String("event", event), zap.Any("cause", cause), zap.Stack("stack"))
			err = errors.New("the handler panicked")
		}
	}()
	if err = handle(); err != nil {
		c.log.Warn("an event was not taken; Lark will push it again", zap.String("event", event), zap.Error(err))
	}
	return err
}

func readClick(event gjson.Result) chat.Click {
	click := chat.Click{
		By:      chat.UserID(event.Get("operator.open_id").Str),
		Chat:    chat.ChatID(event.Get("context.open_chat_id").Str),
		Message: chat.MessageID(event.Get("context.open_message_id").Str),
		Card:    chat.CardID(event.Get("action.value.card").Str),
		Choice:  chat.Choice(event.Get("action.value.choice").Str),
	}
	for name, field := range event.Get("action.form_value").Map() {
		for _, value := range field.Array() { // a lone value is a list of one
			if value.Str == "" {
				continue
			}
			if click.Fields == nil {
				click.Fields = map[string][]string{}
			}
			click.Fields[name] = append(click.Fields[name], value.Str)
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
