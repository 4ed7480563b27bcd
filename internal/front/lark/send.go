package lark

import (
	"cmp"
	"context"
	"net/http"
	"net/url"

	"github.com/botmux/botmux/internal/chat"
)

// workingEmoji marks a message as being worked on.
const workingEmoji = "OnIt"

// Sent is a message that we posted.
type Sent struct {
	ID     chat.MessageID
	Thread chat.ThreadID // empty outside a thread
}

type outgoing struct {
	Chat     chat.ChatID   `json:"receive_id,omitempty"`
	Type     chat.BodyType `json:"msg_type,omitempty"`
	Content  string        `json:"content"`
	InThread bool          `json:"reply_in_thread,omitempty"`
	UUID     string        `json:"uuid,omitempty"`
}

// Send posts a message. For an hour, Lark answers a repeated uuid with the first message.
// A target with a Root is never left for the chat at large.
func (c *Client) Send(ctx context.Context, to chat.Target, body chat.Body, uuid string) (Sent, error) {
	r := request{api: "send", method: http.MethodPost}
	out := outgoing{Type: body.Type, Content: body.Content, InThread: to.Root != "", UUID: uuid}
	if anchor := cmp.Or(to.ReplyTo, to.Root); anchor != "" {
		r.path = messagePath(anchor) + "/reply"
	} else {
		r.path, r.query, out.Chat = messages, url.Values{"receive_id_type": {"chat_id"}}, to.Chat
	}
	r.body = encode(out)
	answer, err := c.call(ctx, r)
	return Sent{chat.MessageID(answer.Get("data.message_id").Str), chat.ThreadID(answer.Get("data.thread_id").Str)}, err
}

// Patch replaces a card of ours, without notifying anyone.
func (c *Client) Patch(ctx context.Context, id chat.MessageID, body chat.Body) error {
	_, err := c.call(ctx, request{api: "patch", method: http.MethodPatch, path: messagePath(id), body: encode(outgoing{Content: body.Content})})
	return err
}

// React marks a message as being worked on.
func (c *Client) React(ctx context.Context, id chat.MessageID) (chat.ReactionID, error) {
	answer, err := c.call(ctx, request{
		api: "react", method: http.MethodPost, path: messagePath(id) + "/reactions",
		body: []byte(`{"reaction_type":{"emoji_type":"` + workingEmoji + `"}}`),
	})
	return chat.ReactionID(answer.Get("data.reaction_id").Str), err
}

// Unreact removes the mark that React made.
func (c *Client) Unreact(ctx context.Context, id chat.MessageID, r chat.ReactionID) error {
	_, err := c.call(ctx, request{api: "unreact", method: http.MethodDelete, path: messagePath(id) + "/reactions/" + url.PathEscape(string(r))})
	return err
}
