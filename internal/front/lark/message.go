package lark

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/botmux/botmux/internal/chat"
)

// envelope is a message whose content has not been read yet.
type envelope struct {
	chat.Message
	body     chat.Body
	mentions []mention
	// copyOf is the reply in a thread that "also send to chat" made this message from.
	copyOf chat.MessageID
}

// mention ties a placeholder in the content, such as @_user_1, to a person.
type mention struct {
	chat.Person
	key string
	bot bool // ours
}

// fromEvent reads a pushed message. A new topic in a topic group may lack its
// thread id; it is a root either way, and our first reply learns the id.
func fromEvent(event gjson.Result) envelope {
	raw, sender := event.Get("message"), event.Get("sender")
	e := commonFields(raw, "id.open_id")
	e.Direct = raw.Get("chat_type").Str == "p2p"
	e.Sender, e.FromBot = chat.UserID(sender.Get("sender_id.open_id").Str), sender.Get("sender_type").Str != "user"
	e.body = chat.Body{Type: chat.BodyType(raw.Get("message_type").Str), Content: raw.Get("content").Str}
	return e
}

// fromItem reads a listed or fetched message. A bot's Sender is its app id.
func fromItem(raw gjson.Result) envelope {
	e := commonFields(raw, "id")
	e.Recalled = raw.Get("deleted").Bool()
	e.Sender, e.FromBot = chat.UserID(raw.Get("sender.id").Str), raw.Get("sender.sender_type").Str != "user"
	e.body = chat.Body{Type: chat.BodyType(raw.Get("msg_type").Str), Content: raw.Get("body.content").Str}
	return e
}

func commonFields(raw gjson.Result, mentionID string) envelope {
	e := envelope{Message: chat.Message{
		ID:      chat.MessageID(raw.Get("message_id").Str),
		Chat:    chat.ChatID(raw.Get("chat_id").Str),
		Created: time.UnixMilli(raw.Get("create_time").Int()),
		Root:    chat.MessageID(raw.Get("root_id").Str),
		Parent:  chat.MessageID(raw.Get("parent_id").Str),
		Thread:  chat.ThreadID(raw.Get("thread_id").Str),
	}}
	for _, m := range raw.Get("mentions").Array() {
		e.mentions = append(e.mentions, mention{key: m.Get("key").Str, Person: chat.Person{ID: chat.UserID(m.Get(mentionID).Str), Name: m.Get("name").Str}})
	}
	if pair := raw.Get("sync_to_chat_info"); pair.Get("type").Int() == 1 {
		e.copyOf = chat.MessageID(pair.Get("related_message_id").Str)
	}
	return e
}

// incoming reads a pushed or listed message, and fetches what it only stands in for.
// A copy becomes its original, so that the inbox sees one message whichever of the two arrive.
func (c *Client) incoming(ctx context.Context, e envelope) (chat.Message, error) {
	e.ID = cmp.Or(e.copyOf, e.ID)
	standIn := e.copyOf != "" || e.body.Type == typeUnsupported || e.body.Type == chat.BodyCard
	if standIn && !e.FromBot && !e.Recalled {
		switch whole, err := c.get(ctx, e.ID); {
		case err == nil:
			whole[0].Direct = e.Direct
			e = whole[0]
		case classOf(err) == Passing || classOf(err) == Unknown:
			return chat.Message{}, err
		}
	}
	return c.read(ctx, e)
}

// read finds the bot among the mentions, then reads the content.
func (c *Client) read(ctx context.Context, e envelope) (chat.Message, error) {
	if e.Recalled {
		return e.Message, nil
	}
	for i, m := range e.mentions {
		bot, err := c.Bot(ctx)
		if err != nil {
			return chat.Message{}, err
		}
		switch {
		case m.ID == bot.ID || string(m.ID) == c.cfg.AppID:
			e.MentionsBot, e.mentions[i].bot = true, true
		case !slices.Contains(e.Mentions, m.Person):
			e.Mentions = append(e.Mentions, m.Person)
		}
	}
	return readContent(e), nil
}
