package larksim

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/botmux/botmux/internal/chat"
)

// Say is something that a person sends. From and Text are enough for a direct message.
type Say struct {
	From  chat.UserID
	Group chat.ChatID // empty for the direct chat; a reply takes its parent's chat
	// Thread is a message to reply under, or one inside the thread to reply in.
	Thread chat.MessageID
	// Quote is a message to answer without a thread.
	Quote chat.MessageID
	// Topic starts a topic in a topic group: it has a thread at once, which its event does not name.
	Topic bool

	Text string
	// AtBot puts a mention of the bot before Text.
	AtBot bool
	// Mentions are what @_user_1, @_user_2 and so on stand for. With AtBot the bot comes last.
	Mentions []chat.Person
	// Files make it an image or a file message; with Text, or several, a post.
	Files []File
	// Forward makes it a bundle of forwarded messages.
	Forward []Say
	// Body, if set, is the raw type and content. Files can then be downloaded by their Key.
	Body chat.Body

	// AlsoToChat copies a reply in a thread to the chat, as a second message.
	AlsoToChat bool
	// Created backdates the message.
	Created time.Time
	// Unpushed stores the message without an event. Push sends one later.
	Unpushed bool
}

// Say stores a message and pushes it. It panics if the message to reply to does not exist.
func (s *Sim) Say(say Say) chat.MessageID {
	var m *stored
	s.update(func() {
		m = s.compose(say)
		if parent := cmp.Or(say.Thread, say.Quote); parent != "" {
			s.place(m, s.mustFind(parent), say.Thread != "")
		} else {
			m.Chat = cmp.Or(say.Group, DirectChat(say.From))
			if s.chats[m.Chat] == nil {
				s.chats[m.Chat] = &room{direct: m.Chat == DirectChat(say.From)}
			}
		}
		s.add(m)
		if say.Topic {
			m.topic = true
			s.openThread(m)
		}
		if say.AlsoToChat {
			m.twin = s.compose(say)
			m.twin.Chat = m.Chat
			m.twin.twin = m
			s.add(m.twin)
		}
		if !say.Unpushed {
			s.push(m)
			if m.twin != nil {
				s.push(m.twin)
			}
		}
	})
	return m.ID
}

func (s *Sim) mustFind(id chat.MessageID) *stored {
	m := s.messages[id]
	if m == nil {
		panic(fmt.Sprintf("larksim: there is no message %q", id))
	}
	return m
}

// compose gives a message the form that Lark's clients give it.
func (s *Sim) compose(say Say) *stored {
	m := &stored{
		Message:  Message{Sender: say.From, Created: say.Created, Text: say.Text, Files: slices.Clone(say.Files)},
		mentions: slices.Clone(say.Mentions),
	}
	for i, file := range m.Files {
		m.Files[i].Key = cmp.Or(file.Key, s.newID(file.kind().prefix))
	}
	text := say.Text
	if say.AtBot {
		m.mentions = append(m.mentions, chat.Person{ID: BotID, Name: BotName})
		text = mentionKey(len(m.mentions)-1) + " " + text
	}
	for _, inner := range say.Forward {
		child := s.compose(inner)
		child.ID = chat.MessageID(s.newID("om"))
		if child.Created.IsZero() {
			child.Created = time.Now()
		}
		m.forwarded = append(m.forwarded, child)
		m.Files = append(m.Files, child.Files...) // Lark serves them under the bundle's id.
	}
	switch {
	case say.Body.Type != "":
		m.Body = say.Body
	case len(m.forwarded) > 0:
		m.Body = chat.Body{Type: "merge_forward", Content: "Merged and Forwarded Message"}
	case len(m.Files) == 0:
		m.Body = chat.Body{Type: chat.BodyText, Content: encode(object{"text": text})}
	case len(m.Files) == 1 && text == "":
		file := m.Files[0]
		m.Body = chat.Body{Type: file.kind().body, Content: encode(file.reference())}
	default:
		m.Body = postWithFiles(text, m.Files)
	}
	return m
}

var mentionKeys = regexp.MustCompile(`@_user_\d+`)

// postWithFiles returns the rich text that a client makes of a text with files, or of several files.
func postWithFiles(text string, files []File) chat.Body {
	var lines [][]object
	for line := range strings.SplitSeq(text, "\n") {
		var nodes []object
		keys := mentionKeys.FindAllString(line, -1)
		for i, words := range mentionKeys.Split(line, -1) {
			nodes = append(nodes, object{"tag": "text", "text": words})
			if i < len(keys) {
				nodes = append(nodes, object{"tag": "at", "user_id": keys[i], "user_name": ""})
			}
		}
		lines = append(lines, nodes)
	}
	var attached []object
	for _, file := range files {
		if file.Image {
			lines = append(lines, []object{{"tag": "img", "image_key": file.Key}})
		} else {
			attached = append(attached, file.reference())
		}
	}
	return chat.Body{Type: "post", Content: encode(object{"title": "", "content": lines, "files": attached})}
}

func mentionKey(index int) string { return "@_user_" + strconv.Itoa(index+1) }
