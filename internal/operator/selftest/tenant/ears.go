package tenant

import (
	"strings"
	"sync"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/lark"
)

// Ears pick out of Lark's events what a running test waits for. While none runs they take and keep nothing.
// They are safe for concurrent use.
type Ears struct {
	phrase func(chat.Phrase) string

	mu sync.Mutex
	// thread and code are the running test's. The code is empty if there is none.
	thread chat.Target
	code   string
	shapes map[chat.MessageID]lark.Shape
	// recalls has a channel for each message that was recalled or is waited for. It is closed by the recall.
	recalls map[chat.MessageID]chan struct{}
	click   *expectedClick
	reply   chan chat.Message
}

// expectedClick is a card that waits for its click.
type expectedClick struct {
	card chat.Card
	// next returns the card for the response.
	next func(chat.Click) chat.Body
	// taken gets the one click that ends the wait.
	taken chan chat.Click
	// incomplete is the latest submit that was turned down for an empty field.
	incomplete *chat.Click
}

func (e *Ears) locked(do func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	do()
}

func (e *Ears) listen(thread chat.Target, code string) (stop func()) {
	e.locked(func() {
		e.thread = thread
		e.code = code
		e.shapes = map[chat.MessageID]lark.Shape{}
		e.recalls = map[chat.MessageID]chan struct{}{}
	})
	return func() { e.locked(func() { e.code = "" }) }
}

// SeeShape implements front.SelfTest.
func (e *Ears) SeeShape(shape lark.Shape) {
	e.locked(func() {
		if e.code != "" && shape.Chat == e.thread.Chat {
			e.shapes[shape.Message] = shape
		}
	})
}

func (e *Ears) shapeOf(id chat.MessageID) (shape lark.Shape) {
	e.locked(func() { shape = e.shapes[id] })
	return shape
}

// SeeRecall implements front.SelfTest. It can come before the test has asked for it, and even before the message.
func (e *Ears) SeeRecall(id chat.MessageID) {
	e.locked(func() {
		if e.code == "" {
			return
		}
		recalled := e.recallChannel(id)
		select {
		case <-recalled: // Lark has pushed it twice.
		default:
			close(recalled)
		}
	})
}

// recallOf returns a channel that is closed once the message has been recalled.
func (e *Ears) recallOf(id chat.MessageID) (recalled <-chan struct{}) {
	e.locked(func() { recalled = e.recallChannel(id) })
	return recalled
}

func (e *Ears) recallChannel(id chat.MessageID) chan struct{} {
	if e.recalls[id] == nil {
		e.recalls[id] = make(chan struct{})
	}
	return e.recalls[id]
}

// expectReply has the next message that is in the test's thread, or is its code, put into the channel.
func (e *Ears) expectReply() (reply <-chan chat.Message, stop func()) {
	taken := make(chan chat.Message, 1)
	e.locked(func() { e.reply = taken })
	return taken, func() { e.locked(func() { e.reply = nil }) }
}

// TakeMessage implements front.SelfTest.
func (e *Ears) TakeMessage(m chat.Message) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	isForTest := m.Root == e.thread.Root || strings.TrimSpace(m.Text) == e.code
	if e.reply == nil || m.FromBot || m.Chat != e.thread.Chat || !isForTest {
		return false
	}
	e.reply <- m
	e.reply = nil
	return true
}

// expectClick has the card's click answered. Once stop has returned, expected no longer changes.
func (e *Ears) expectClick(expected *expectedClick) (stop func()) {
	e.locked(func() { e.click = expected })
	return func() { e.locked(func() { e.click = nil }) }
}

// TakeClick implements front.SelfTest.
func (e *Ears) TakeClick(click chat.Click) (response chat.ClickResponse, isTaken bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	toast := func(say chat.Say) chat.Toast {
		return chat.Toast{Text: e.phrase(say.With()), Refused: say != chat.SayClickTaken}
	}
	expected := e.click
	namesNoCard := click.Card == "" && click.Chat == e.thread.Chat
	if expected == nil || click.Card != expected.card.ID && !namesNoCard {
		isOurs := e.code != "" && strings.HasPrefix(string(click.Card), cardPrefix(e.code))
		return chat.ClickResponse{Toast: toast(chat.SayTestNotAsked)}, isOurs
	}
	if button, _ := expected.card.Reply.Button(click.Choice); !click.Completes(button) {
		expected.incomplete = &click
		return chat.ClickResponse{Toast: toast(chat.SayClickIncomplete)}, true
	}
	e.click = nil
	expected.taken <- click
	return chat.ClickResponse{Toast: toast(chat.SayClickTaken), Card: expected.next(click)}, true
}
