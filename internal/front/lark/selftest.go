package lark

import (
	"context"
	"net/http"
	"net/url"
	"regexp"
	"time"

	"github.com/botmux/botmux/internal/chat"
)

// This file has what only a self-test needs: a first message to a person, and what the rest of the package smooths over.

// Opening is the first message that we sent to a person.
type Opening struct {
	ID   chat.MessageID
	Chat chat.ChatID
	// Created is by Lark's clock.
	Created time.Time
}

// SendToPerson posts a message in a person's direct chat, which need not exist yet.
func (c *Client) SendToPerson(ctx context.Context, to chat.UserID, body chat.Body, uuid string) (Opening, error) {
	var response struct {
		Data messageHeader `json:"data"`
	}
	err := c.call(ctx, request{
		api:      "send",
		method:   http.MethodPost,
		path:     messagesPath,
		query:    url.Values{"receive_id_type": {"open_id"}},
		body:     encode(messageRequest{Chat: chat.ChatID(to), Type: body.Type, Content: body.Content, UUID: uuid}),
		response: &response,
	})
	sent := fromHeader(response.Data).message
	return Opening{ID: sent.ID, Chat: sent.Chat, Created: sent.Created}, err
}

// Shape says which of the fields that Lark may leave out an event had.
type Shape struct {
	Chat chat.ChatID
	// Message was sent, or else is the card that was clicked.
	Message chat.MessageID
	// HasThreadID is of a message, and HasValue of a click.
	HasThreadID, HasValue bool
}

func (h Handler) showMessageShape(body []byte) {
	if h.Shape != nil {
		header := decodeEvent[messageEvent](body).Message.messageHeader
		h.Shape(Shape{Chat: header.Chat, Message: header.ID, HasThreadID: header.Thread != ""})
	}
}

func (h Handler) showClickShape(body []byte) {
	if h.Shape != nil {
		click := decodeEvent[clickEvent](body)
		h.Shape(Shape{Chat: click.Context.Chat, Message: click.Context.Message, HasValue: click.Action.Value.Card != ""})
	}
}

// Fix returns what the operator can do about the error's code, or "".
func (e *Error) Fix() string { return meanings[e.Code].fix }

var cardErrorCode = regexp.MustCompile(`ErrCode: ?(\d+)`)

// CardCode returns the second code with which Lark says why it refused a card, or "".
// Unlike the rest of Msg, it cannot quote the card.
func (e *Error) CardCode() string {
	if match := cardErrorCode.FindStringSubmatch(e.Msg); match != nil {
		return match[1]
	}
	return ""
}
