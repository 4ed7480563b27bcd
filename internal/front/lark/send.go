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

// messageRequest is the body of a send, a reply or a patch.
type messageRequest struct {
	Chat     chat.ChatID   `json:"receive_id,omitempty"`
	Type     chat.BodyType `json:"msg_type,omitempty"`
	Content  string        `json:"content"`
	InThread bool          `json:"reply_in_thread,omitempty"`
	UUID     string        `json:"uuid,omitempty"`
}

type sendResponse struct {
	Data struct {
		ID     chat.MessageID `json:"message_id"`
		Thread chat.ThreadID  `json:"thread_id"`
	} `json:"data"`
}

type reactResponse struct {
	Data struct {
		ID chat.ReactionID `json:"reaction_id"`
	} `json:"data"`
}

// Send posts a message. For an hour, Lark answers a repeated uuid with the first message.
// If the target has a Root, the message goes into that thread and never to the chat itself.
func (c *Client) Send(ctx context.Context, to chat.Target, body chat.Body, uuid string) (Sent, error) {
	var response sendResponse
	r := request{api: "send", method: http.MethodPost, response: &response}
	message := messageRequest{Type: body.Type, Content: body.Content, InThread: to.Root != "", UUID: uuid}
	if parent := cmp.Or(to.ReplyTo, to.Root); parent != "" {
		r.path = messagePath(parent) + "/reply"
	} else {
		r.path = messagesPath
		r.query = url.Values{"receive_id_type": {"chat_id"}}
		if to.IsToPerson() {
			r.query.Set("receive_id_type", "open_id")
		}
		message.Chat = to.Chat
	}
	r.body = encode(message)
	if err := c.call(ctx, r); err != nil {
		return Sent{}, err
	}
	return Sent{ID: response.Data.ID, Thread: response.Data.Thread}, nil
}

// Patch replaces a card of ours, without notifying anyone.
func (c *Client) Patch(ctx context.Context, id chat.MessageID, body chat.Body) error {
	return c.call(ctx, request{
		api:    "patch",
		method: http.MethodPatch,
		path:   messagePath(id),
		body:   encode(messageRequest{Content: body.Content}),
	})
}

// React marks a message as being worked on.
func (c *Client) React(ctx context.Context, id chat.MessageID) (chat.ReactionID, error) {
	var response reactResponse
	err := c.call(ctx, request{
		api:      "react",
		method:   http.MethodPost,
		path:     messagePath(id) + "/reactions",
		body:     []byte(`{"reaction_type":{"emoji_type":"` + workingEmoji + `"}}`),
		response: &response,
	})
	if err != nil {
		return "", err
	}
	return response.Data.ID, nil
}

// Unreact removes the mark that React made.
func (c *Client) Unreact(ctx context.Context, id chat.MessageID, r chat.ReactionID) error {
	return c.call(ctx, request{
		api:    "unreact",
		method: http.MethodDelete,
		path:   messagePath(id) + "/reactions/" + url.PathEscape(string(r)),
	})
}
