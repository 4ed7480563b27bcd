package tenant

import (
	"strings"
	"sync"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/lark"
)

// Listener picks out of Lark's events what a running test waits for. While none runs it takes and keeps nothing.
// It is safe for concurrent use.
type Listener struct {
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

func (l *Listener) locked(do func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	do()
}

func (l *Listener) listen(thread chat.Target, code string) (stop func()) {
	l.locked(func() {
		l.thread = thread
		l.code = code
		l.shapes = map[chat.MessageID]lark.Shape{}
		l.recalls = map[chat.MessageID]chan struct{}{}
	})
	return func() { l.locked(func() { l.code = "" }) }
}

// SeeShape implements front.SelfTest.
func (l *Listener) SeeShape(shape lark.Shape) {
	l.locked(func() {
		if l.code != "" && shape.Chat == l.thread.Chat {
			l.shapes[shape.Message] = shape
		}
	})
}

func (l *Listener) shapeOf(id chat.MessageID) (shape lark.Shape) {
	l.locked(func() { shape = l.shapes[id] })
	return shape
}

// SeeRecall implements front.SelfTest. It can come before the test has asked for it, and even before the message.
func (l *Listener) SeeRecall(id chat.MessageID) {
	l.locked(func() {
		if l.code == "" {
			return
		}
		recalled := l.recallChannel(id)
		select {
		case <-recalled: // Lark has pushed it twice.
		default:
			close(recalled)
		}
	})
}

// recallOf returns a channel that is closed once the message has been recalled.
func (l *Listener) recallOf(id chat.MessageID) (recalled <-chan struct{}) {
	l.locked(func() { recalled = l.recallChannel(id) })
	return recalled
}

func (l *Listener) recallChannel(id chat.MessageID) chan struct{} {
	if l.recalls[id] == nil {
		l.recalls[id] = make(chan struct{})
	}
	return l.recalls[id]
}

// expectReply returns a channel that gets the next message in the test's thread, or the next one that is the test's code.
func (l *Listener) expectReply() (reply <-chan chat.Message, stop func()) {
	taken := make(chan chat.Message, 1)
	l.locked(func() { l.reply = taken })
	return taken, func() { l.locked(func() { l.reply = nil }) }
}

// TakeMessage implements front.SelfTest.
func (l *Listener) TakeMessage(m chat.Message) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	isForTest := m.Root == l.thread.Root || strings.TrimSpace(m.Text) == l.code
	if l.reply == nil || m.FromBot || m.Chat != l.thread.Chat || !isForTest {
		return false
	}
	l.reply <- m
	l.reply = nil
	return true
}

// expectClick makes TakeClick answer a click on the card. Once stop has returned, expected no longer changes.
func (l *Listener) expectClick(expected *expectedClick) (stop func()) {
	l.locked(func() { l.click = expected })
	return func() { l.locked(func() { l.click = nil }) }
}

// TakeClick implements front.SelfTest.
func (l *Listener) TakeClick(click chat.Click) (response chat.ClickResponse, isTaken bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	toast := func(say chat.Say) chat.Toast {
		return chat.Toast{Text: l.phrase(say.With()), Refused: say != chat.SayClickTaken}
	}
	expected := l.click
	namesNoCard := click.Card == "" && click.Chat == l.thread.Chat
	isExpected := expected != nil && (click.Card == expected.card.ID || namesNoCard)
	if !isExpected {
		isOurs := l.code != "" && strings.HasPrefix(string(click.Card), cardPrefix(l.code))
		return chat.ClickResponse{Toast: toast(chat.SayTestNotAsked)}, isOurs
	}
	button, _ := expected.card.Reply.Button(click.Choice)
	if !click.Completes(button) {
		expected.incomplete = &click
		return chat.ClickResponse{Toast: toast(chat.SayClickIncomplete)}, true
	}
	l.click = nil
	expected.taken <- click
	return chat.ClickResponse{Toast: toast(chat.SayClickTaken), Card: expected.next(click)}, true
}
