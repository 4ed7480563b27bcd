package lark

import (
	"context"
	"net/http"
	"net/url"

	"github.com/botmux/botmux/internal/chat"
)

// Fetch returns a message and then, if it is a forwarded bundle, all that it holds.
// Cards come as their text. Lark does not say here whether the chat is Direct.
func (c *Client) Fetch(ctx context.Context, id chat.MessageID) ([]chat.Message, error) {
	envelopes, err := c.get(ctx, id)
	if err != nil {
		return nil, err
	}
	var messages []chat.Message
	for _, e := range envelopes {
		message, err := c.read(ctx, e)
		if err != nil {
			return nil, err
		}
		for i := range message.Attachments {
			message.Attachments[i].Message = id // Lark serves the files in a bundle under the bundle's id.
		}
		messages = append(messages, message)
	}
	return messages, nil
}

// ThreadOf returns the thread that a message is in, or "".
func (c *Client) ThreadOf(ctx context.Context, id chat.MessageID) (chat.ThreadID, error) {
	envelopes, err := c.getWith(ctx, id, nil)
	if err != nil {
		return "", err
	}
	return envelopes[0].message.Thread, nil
}

// get returns the message first, and after it the messages that it forwards. Lark often fails on
// a bundle if it is asked for original cards. It is then asked without, and gives stubs for them.
func (c *Client) get(ctx context.Context, id chat.MessageID) ([]envelope, error) {
	query := originalCardsQuery()
	query.Set("with_sender_name", "true")
	envelopes, err := c.getWith(ctx, id, query)
	if codeOf(err) != codeInternal {
		return envelopes, err
	}
	return c.getWith(ctx, id, nil)
}

func (c *Client) getWith(ctx context.Context, id chat.MessageID, query url.Values) ([]envelope, error) {
	var response messagesResponse
	err := c.call(ctx, request{
		api:      "get",
		method:   http.MethodGet,
		path:     messagePath(id),
		query:    query,
		response: &response,
	})
	if err != nil {
		return nil, err
	}
	var requested, forwarded []envelope
	for _, item := range response.Data.Items {
		e := fromItem(item)
		if e.message.ID == id {
			requested = append(requested, e)
		} else {
			forwarded = append(forwarded, e)
		}
	}
	if len(requested) == 0 {
		return nil, &Error{Class: AnchorGone, Msg: "there is no message " + string(id)}
	}
	return append(requested, forwarded...), nil
}
