package larksim

import (
	"context"
	"slices"
	"sort"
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
	Earlier []chat.Body // what each patch replaced, oldest first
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
}

// room is a chat.
type room struct {
	direct    bool
	all       []*stored
	topLevel  []*stored // what listing the chat gives: no replies in threads
	lastStamp time.Time // the latest Created that the simulator chose
}

// DirectChat names the direct chat of a person and the bot.
func DirectChat(user chat.UserID) chat.ChatID { return chat.ChatID("oc_direct_" + user) }

// place gives m its position below parent, opening a thread if asked to.
// A reply to a message inside a thread stays there either way.
func (s *Sim) place(m, parent *stored, inThread bool) {
	m.Chat = parent.Chat
	m.ReplyTo = parent.ID
	m.Root = parent.ID
	switch {
	case parent.InThread():
		m.Root = parent.Root
		m.Thread = parent.Thread
	case inThread || parent.topic:
		if parent.Thread == "" {
			s.openThread(parent)
		}
		m.Thread = parent.Thread
	case parent.Root != "":
		m.Root = parent.Root
	}
}

// openThread makes m the root of a thread, and no longer a quotation.
func (s *Sim) openThread(m *stored) {
	m.Thread = chat.ThreadID(s.newID("omt"))
	m.Root = ""
	s.threads[m.Thread] = []*stored{m}
}

// add stores m, whose chat must exist.
func (s *Sim) add(m *stored) {
	room := s.chats[m.Chat]
	m.ID = chat.MessageID(s.newID("om"))
	m.Arrived = time.Now()
	m.storedAt = s.now()
	if m.Created.IsZero() {
		// No two messages of a chat share a stamp, so that their order is defined.
		room.lastStamp = time.UnixMilli(max(m.Arrived.UnixMilli(), room.lastStamp.UnixMilli()+1))
		m.Created = room.lastStamp
	}
	m.Created = time.UnixMilli(m.Created.UnixMilli())
	s.messages[m.ID] = m
	room.all = insertByTime(room.all, m)
	if m.InThread() {
		s.threads[m.Thread] = insertByTime(s.threads[m.Thread], m)
	} else {
		room.topLevel = insertByTime(room.topLevel, m)
	}
	if m.Sender == BotID {
		s.posts = append(s.posts, m)
		if parent := s.messages[m.ReplyTo]; parent != nil {
			parent.replies = append(parent.replies, m)
		}
	}
}

func insertByTime(list []*stored, m *stored) []*stored {
	firstLater := sort.Search(len(list), func(i int) bool { return list[i].Created.After(m.Created) })
	return slices.Insert(list, firstLater, m)
}

// Message returns one message, or the zero Message if there is none.
func (s *Sim) Message(id chat.MessageID) Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	if m := s.messages[id]; m != nil {
		return m.Message
	}
	return Message{}
}

// Posts returns everything that the bot posted, in order of arrival.
func (s *Sim) Posts() []Message { return s.PostsAfter(0) }

// PostsAfter returns the bot's posts but for the first n: the cheap way to follow a long run.
func (s *Sim) PostsAfter(n int) []Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	return snapshot(s.posts[min(n, len(s.posts)):])
}

// WaitPost waits until one of the bot's posts matches, perhaps by a patch, and returns the oldest.
func (s *Sim) WaitPost(ctx context.Context, match func(Message) bool) (Message, error) {
	for {
		changed := s.Changed()
		posts := s.Posts()
		if i := slices.IndexFunc(posts, match); i >= 0 {
			return posts[i], nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return Message{}, ctx.Err()
		}
	}
}

// Replies returns the bot's posts that answer the given message.
func (s *Sim) Replies(to chat.MessageID) []Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	if m := s.messages[to]; m != nil {
		return snapshot(m.replies)
	}
	return nil
}

// Chat returns everyone's messages in a chat, those in threads too, oldest first.
func (s *Sim) Chat(id chat.ChatID) []Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	if room := s.chats[id]; room != nil {
		return snapshot(room.all)
	}
	return nil
}

func snapshot(list []*stored) []Message {
	messages := make([]Message, len(list))
	for i, m := range list {
		messages[i] = m.Message
	}
	return messages
}
