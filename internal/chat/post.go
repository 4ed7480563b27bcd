package chat

import "strings"

// Target says where a reply goes. Every message stores its own when it is admitted.
type Target struct {
	Chat   ChatID `json:"chat"`
	Direct bool   `json:"direct,omitempty"`
	// ReplyTo is the message to answer. If empty, the reply goes to the chat itself.
	ReplyTo MessageID `json:"reply_to,omitempty"`
	// Root, if set, is the first message of the thread that the reply must stay in.
	Root MessageID `json:"root,omitempty"`
}

// userIDPrefix opens every open_id.
const userIDPrefix = "ou_"

// IsValid reports whether id has the form of an open_id.
func (id UserID) IsValid() bool { return strings.HasPrefix(string(id), userIDPrefix) }

// IsValid reports whether id has the form of a chat_id.
func (id ChatID) IsValid() bool { return strings.HasPrefix(string(id), "oc_") }

// DirectTo is a person's direct chat, which need not exist yet. Their id stands in for the chat's.
func DirectTo(person UserID) Target { return Target{Chat: ChatID(person), Direct: true} }

// IsToPerson reports whether t was made by DirectTo.
func (t Target) IsToPerson() bool { return UserID(t.Chat).IsValid() }

// WithoutAnchor is where a reply can go once the message ReplyTo has been
// recalled. It reports false if the whole thread has gone with that message.
func (t Target) WithoutAnchor() (Target, bool) {
	wasRoot := t.Root == t.ReplyTo
	t.ReplyTo = t.Root
	return t, !wasRoot
}

// Topic is what a post is about: a turn's id, a message's or a card's.
type Topic string

// PostKind tells apart the posts on one topic.
type PostKind string

// The common kinds of post. Others are named after an outcome or a sentence.
const (
	PostReply PostKind = "reply"
	PostCard  PostKind = "card"
	// PostRequest shows what a caller or a schedule asks. Its topic is a RequestID.
	PostRequest PostKind = "request"
)

// PostKey identifies a post for ever: storing the same key again changes nothing.
type PostKey struct {
	Conversation ConversationID `json:"conversation,omitempty"` // empty for a reply that belongs to none
	Topic        Topic          `json:"topic"`
	Kind         PostKind       `json:"kind"`
}

// Op is what a post does at Lark.
type Op string

// What a post can do.
const (
	OpSend    Op = "send"    // a new message, which rings the phone
	OpPatch   Op = "patch"   // quietly replaces the card that the post Of made
	OpReact   Op = "react"   // marks To.ReplyTo as being worked on
	OpUnreact Op = "unreact" // removes the reaction that the post Of made
)

// Post is one thing to do in a chat.
type Post struct {
	Key PostKey `json:"key"`
	Op  Op      `json:"op"`
	// Of is the earlier post, of the same conversation and topic, that this one changes.
	Of    PostKind `json:"of,omitempty"`
	To    Target   `json:"to"`
	Reply Reply    `json:"reply,omitzero"`
}

// Original returns the key of the earlier post that p changes.
func (p Post) Original() PostKey {
	key := p.Key
	key.Kind = p.Of
	return key
}

// Send is the post of a new message.
func Send(key PostKey, to Target, reply Reply) Post {
	return Post{Key: key, Op: OpSend, To: to, Reply: reply}
}

// BodyType is Lark's msg_type.
type BodyType string

// The message types that botmux sends.
const (
	BodyCard  BodyType = "interactive"
	BodyText  BodyType = "text"
	BodyFile  BodyType = "file"
	BodyImage BodyType = "image"
)

// Body is one message as Lark takes it. Content is JSON.
type Body struct {
	Type    BodyType `json:"type"`
	Content string   `json:"content"`
}
