// Package chat holds the words that a front and its hosts share: ids, what people
// send, the inputs that go down to a conversation, and the replies and updates that
// come back. It depends on nothing else of ours. Its types are stored and sent as
// JSON, so their field tags are part of the state format.
package chat

import "time"

type (
	// UserID is a person's open_id, valid within one Lark app.
	UserID string
	// ChatID names a direct chat or a group.
	ChatID string //nolint:revive // one of several kinds of id
	// MessageID names one Lark message.
	MessageID string
	// ThreadID is Lark's own name for a thread. It serves only to list the thread:
	// conversations are bound to a thread by its root message.
	ThreadID string
	// ReactionID names a reaction of ours, which is needed to remove it.
	ReactionID string
	// ConversationID names one agent process and the place that talks to it.
	// It outlives /clear and every restart.
	ConversationID string
)

// Person is someone who was mentioned.
type Person struct {
	ID   UserID `json:"id"`
	Name string `json:"name"`
}

// Message is one Lark message, the same whether it was pushed, listed or fetched.
type Message struct {
	ID     MessageID `json:"id"`
	Chat   ChatID    `json:"chat"`
	Direct bool      `json:"direct,omitempty"`
	Sender UserID    `json:"sender"`
	// SenderName is known only of a fetched message, and not always then.
	SenderName string    `json:"sender_name,omitempty"`
	FromBot    bool      `json:"from_bot,omitempty"`
	Created    time.Time `json:"created"`

	// Root and Parent with a Thread mean a reply in that thread; without one, a quotation.
	Root   MessageID `json:"root,omitempty"`
	Parent MessageID `json:"parent,omitempty"`
	Thread ThreadID  `json:"thread,omitempty"`

	// Text is Markdown, without the bot's mention and with the others as @Name.
	Text        string   `json:"text"`
	MentionsBot bool     `json:"mentions_bot,omitempty"`
	Mentions    []Person `json:"mentions,omitempty"` // everyone but the bot

	Attachments []Attachment `json:"attachments,omitempty"`
	// Unreadable names the message types and rich-text tags that were left out of Text.
	Unreadable []string `json:"unreadable,omitempty"`
	// Forwarded marks a bundle of forwarded messages, whose content has to be fetched.
	Forwarded bool `json:"forwarded,omitempty"`
	Recalled  bool `json:"recalled,omitempty"`
	// Missed says that no event brought it: it was found in Lark's history.
	Missed bool `json:"missed,omitempty"`
	// Origin is nil for a message that a person wrote.
	Origin *Origin `json:"origin,omitempty"`
}

// Place is the thread that m is in or has started, or else its chat.
func (m Message) Place() Place { return Place{Chat: m.Chat, Direct: m.Direct, Thread: m.Thread} }

// InThread reports whether m replies inside a thread, rather than starting one or quoting.
func (m Message) InThread() bool { return m.Thread != "" && m.Root != "" }

// Attachment is a file or an image that still lies at Lark.
type Attachment struct {
	Message MessageID `json:"message"`
	Key     string    `json:"key"`
	Name    string    `json:"name,omitempty"` // the sender's choice: never a path
	Image   bool      `json:"image,omitempty"`
}

// Place is something whose history can be listed: a chat, or one thread in it.
type Place struct {
	Chat   ChatID
	Direct bool
	Thread ThreadID
}

// CardID is the single-use random id that a card's buttons carry.
type CardID string

// Choice says which of a card's buttons was pressed.
type Choice string

// Click is a press on a button. Any member of the chat can make one.
type Click struct {
	By      UserID    `json:"by"`
	Chat    ChatID    `json:"chat"`
	Message MessageID `json:"message"`
	Card    CardID    `json:"card"`
	Choice  Choice    `json:"choice"`
	// Fields holds a form's values by field name: one for a text, several for a multi-select.
	Fields map[string][]string `json:"fields,omitempty"`
}

// Toast is the brief answer that only the person who clicked sees.
type Toast struct {
	Text    string
	Refused bool
}

// ClickResponse is what Lark is told of a click.
type ClickResponse struct {
	Toast Toast
	// Card, if set, replaces the card that was clicked.
	Card Body
}
