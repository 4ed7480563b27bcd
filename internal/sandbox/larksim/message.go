package larksim

import (
	"time"

	"github.com/botmux/botmux/internal/chat"
)

// Message is a message as Lark holds it: a person's or the bot's.
type Message struct {
	ID      chat.MessageID
	Chat    chat.ChatID
	Sender  chat.UserID // BotID for the bot's
	Created time.Time   // Lark's stamp, in milliseconds
	Arrived time.Time   // the exact moment

	// ReplyTo is the message that the sender answered. Inside a thread Lark reports Root instead.
	ReplyTo chat.MessageID
	// Root is the first message of the thread or of the chain of quotations.
	Root chat.MessageID
	// Thread is set on replies in a thread, and on its root once there is one.
	Thread chat.ThreadID

	Body    chat.Body
	Earlier []chat.Body // what each patch or response to a click replaced, oldest first
	Undone  int         // how many patches were taken, and undone because they came beside a click
	// Text is what a reader sees, button labels aside: a line per element, Markdown as its source.
	Text     string
	Buttons  []Button
	Notified []chat.UserID // whom it notified by a mention, in any version; "all" for everyone
	Files    []File
	UUID     string

	Reactions []Reaction // those that it has now
	Reacted   int        // how many it ever got
	Recalled  bool
}

// InThread reports whether m is a reply inside the thread under m.Root.
func (m Message) InThread() bool { return m.Thread != "" && m.Root != "" }

// Button is a card's button, with the value that botmux gives it.
type Button struct {
	Label  string
	Card   chat.CardID
	Choice chat.Choice
}

// File is a file or an image in a message.
type File struct {
	Key   string // made up if empty
	Name  string
	Data  []byte
	Image bool
}

// Reaction is an emoji that the bot put on a message.
type Reaction struct {
	ID    chat.ReactionID
	Emoji string
}

// stored is a Message with what only Lark knows. Snapshots share its slices, so
// they are replaced or appended to, never changed in place.
type stored struct {
	Message
	storedAt  time.Time // by the clock that Advance moves
	mentions  []chat.Person
	replies   []*stored
	forwarded []*stored
	twin      *stored   // pairs a thread reply with its copy in the chat
	topic     bool      // every reply to it is in its thread
	pushed    *delivery // the latest event about it
	clicks    clicks

	senderName       string
	omitsThreadID    bool // in its event
	failsAsOriginals bool // when it is fetched with its original cards
}

// show gives the bot's message a body, and keeps the one that it had.
func (m *stored) show(body chat.Body, seen *inspection) {
	if m.Body.Type != "" {
		m.Earlier = append(m.Earlier, m.Body)
	}
	m.Body = body
	m.Text = seen.text()
	m.Files = seen.files
	m.Buttons = nil
	m.Notified = append(m.Notified, seen.notified...)
	for _, button := range seen.buttons {
		m.Buttons = append(m.Buttons, button.shown)
	}
}
