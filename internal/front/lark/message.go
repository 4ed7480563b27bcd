package lark

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/botmux/botmux/internal/chat"
)

// messageHeader has the fields that a pushed message and a listed message spell alike.
type messageHeader struct {
	ID         chat.MessageID `json:"message_id"`
	Chat       chat.ChatID    `json:"chat_id"`
	CreateTime looseInt       `json:"create_time"` // in milliseconds
	Root       chat.MessageID `json:"root_id"`
	Parent     chat.MessageID `json:"parent_id"`
	Thread     chat.ThreadID  `json:"thread_id"`
	// SyncToChat pairs a reply in a thread with the copy that "also send to chat" made of it.
	SyncToChat struct {
		Type    looseInt       `json:"type"`
		Related chat.MessageID `json:"related_message_id"`
	} `json:"sync_to_chat_info"`
}

const (
	// syncTypeCopy marks the copy in the chat, as opposed to the reply in the thread.
	syncTypeCopy = 1
	// senderTypeUser marks a person. Events call all other senders "bot", and the REST API calls them "app".
	senderTypeUser = "user"
	chatTypeDirect = "p2p"
)

// userIDs is how an event names a person. Of the ids in it, botmux uses only the open id.
type userIDs struct {
	OpenID chat.UserID `json:"open_id"`
}

// messageEvent is the event im.message.receive_v1.
type messageEvent struct {
	Sender struct {
		IDs  userIDs `json:"sender_id"`
		Type string  `json:"sender_type"`
	} `json:"sender"`
	Message struct {
		messageHeader
		ChatType string                  `json:"chat_type"`
		Type     chat.BodyType           `json:"message_type"`
		Content  string                  `json:"content"`
		Mentions looseList[eventMention] `json:"mentions"`
	} `json:"message"`
}

type eventMention struct {
	Key  string  `json:"key"`
	IDs  userIDs `json:"id"`
	Name string  `json:"name"`
}

// messageItem is a message as the REST API lists or fetches it.
type messageItem struct {
	messageHeader
	Deleted looseBool `json:"deleted"`
	Sender  struct {
		ID   chat.UserID `json:"id"` // for a bot, its app id
		Name string      `json:"sender_name"`
		Type string      `json:"sender_type"`
	} `json:"sender"`
	Type chat.BodyType `json:"msg_type"`
	Body struct {
		Content string `json:"content"`
	} `json:"body"`
	Mentions looseList[itemMention] `json:"mentions"`
}

type itemMention struct {
	Key  string      `json:"key"`
	ID   chat.UserID `json:"id"`
	Name string      `json:"name"`
}

// envelope is a message whose content has not been read yet.
type envelope struct {
	message  chat.Message
	body     chat.Body
	mentions []mention
	// copyOf is set if "also send to chat" made this message. It names the reply in the thread that was copied.
	copyOf chat.MessageID
}

// mention ties a placeholder in the content, such as @_user_1, to a person.
type mention struct {
	key      string
	person   chat.Person
	isOurBot bool
}

// fromEvent reads a pushed message. A new topic in a topic group may lack its
// thread id; it is a root either way, and our first reply learns the id.
func fromEvent(event messageEvent) envelope {
	e := fromHeader(event.Message.messageHeader)
	e.message.Direct = event.Message.ChatType == chatTypeDirect
	e.message.Sender = event.Sender.IDs.OpenID
	e.message.FromBot = event.Sender.Type != senderTypeUser
	e.body = chat.Body{Type: event.Message.Type, Content: event.Message.Content}
	for _, m := range event.Message.Mentions {
		e.mentions = append(e.mentions, mention{key: m.Key, person: chat.Person{ID: m.IDs.OpenID, Name: m.Name}})
	}
	return e
}

// fromItem reads a listed or fetched message. A bot's Sender is its app id.
func fromItem(item messageItem) envelope {
	e := fromHeader(item.messageHeader)
	e.message.Recalled = bool(item.Deleted)
	e.message.Sender = item.Sender.ID
	e.message.SenderName = item.Sender.Name
	e.message.FromBot = item.Sender.Type != senderTypeUser
	e.body = chat.Body{Type: item.Type, Content: item.Body.Content}
	for _, m := range item.Mentions {
		e.mentions = append(e.mentions, mention{key: m.Key, person: chat.Person{ID: m.ID, Name: m.Name}})
	}
	return e
}

func fromHeader(header messageHeader) envelope {
	e := envelope{message: chat.Message{
		ID:      header.ID,
		Chat:    header.Chat,
		Created: time.UnixMilli(int64(header.CreateTime)),
		Root:    header.Root,
		Parent:  header.Parent,
		Thread:  header.Thread,
	}}
	if header.SyncToChat.Type == syncTypeCopy {
		e.copyOf = header.SyncToChat.Related
	}
	return e
}

// readIncoming reads a pushed or listed message. If Lark gave only a stub of it, the whole message is fetched.
// A copy is replaced by its original, so that the inbox sees one message whichever of the two arrive.
func (c *Client) readIncoming(ctx context.Context, e envelope) (chat.Message, error) {
	e.message.ID = cmp.Or(e.copyOf, e.message.ID)
	isStub := e.copyOf != "" || e.body.Type == typeUnsupported || e.body.Type == chat.BodyCard
	if !isStub || e.message.FromBot || e.message.Recalled {
		return c.read(ctx, e)
	}

	fetched, err := c.get(ctx, e.message.ID)
	if IsTemporary(err) {
		return chat.Message{}, err
	}
	if err != nil {
		return c.read(ctx, e) // Lark will never give more than the stub.
	}
	whole := fetched[0]
	whole.message.Direct = e.message.Direct
	return c.read(ctx, whole)
}

// read finds the bot among the mentions, then reads the content.
func (c *Client) read(ctx context.Context, e envelope) (chat.Message, error) {
	if e.message.Recalled {
		return e.message, nil
	}
	for i, m := range e.mentions {
		bot, err := c.Bot(ctx)
		if err != nil {
			return chat.Message{}, err
		}
		switch {
		case m.person.ID == bot.ID || string(m.person.ID) == c.cfg.AppID:
			e.message.MentionsBot = true
			e.mentions[i].isOurBot = true
		case !slices.Contains(e.message.Mentions, m.person):
			e.message.Mentions = append(e.message.Mentions, m.person)
		}
	}
	return readContent(e), nil
}
