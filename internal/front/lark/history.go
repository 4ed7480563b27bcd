package lark

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"github.com/botmux/botmux/internal/chat"
)

// wholeCards asks for cards as they were sent. Otherwise Lark gives a stub.
func wholeCards() url.Values { return url.Values{"card_msg_content_type": {"user_card_content"}} }

// Fetch returns a message and then, if it is a forwarded bundle, all that it holds.
// Cards come as their text. Lark does not say here whether the chat is Direct.
func (c *Client) Fetch(ctx context.Context, id chat.MessageID) ([]chat.Message, error) {
	items, err := c.get(ctx, id)
	if err != nil {
		return nil, err
	}
	fetched := make([]chat.Message, len(items))
	for i, item := range items {
		if fetched[i], err = c.read(ctx, item); err != nil {
			return nil, err
		}
		for j := range fetched[i].Attachments {
			fetched[i].Attachments[j].Message = id // a bundle's files are served under its own id
		}
	}
	return fetched, nil
}

// get returns the message, and after it what it forwards.
func (c *Client) get(ctx context.Context, id chat.MessageID) ([]envelope, error) {
	answer, err := c.call(ctx, request{api: "get", method: http.MethodGet, path: messagePath(id), query: wholeCards()})
	if err != nil {
		return nil, err
	}
	var self, inside []envelope
	for _, raw := range answer.Get("data.items").Array() {
		if item := fromItem(raw); item.ID == id {
			self = append(self, item)
		} else {
			inside = append(inside, item)
		}
	}
	if len(self) == 0 {
		return nil, &Error{Class: AnchorGone, Msg: "there is no message " + string(id)}
	}
	return append(self, inside...), nil
}

// History returns the messages made at a place since a time, oldest first.
// A chat's history has the roots of its threads, but not their replies, unless
// one was also sent to the chat.
func (c *Client) History(ctx context.Context, p chat.Place, since time.Time) ([]chat.Message, error) {
	items, err := c.list(ctx, p, since, url.Values{})
	if err != nil {
		return nil, err
	}
	history := make([]chat.Message, 0, len(items))
	for _, item := range items {
		if item.body.Type == typeSystem {
			continue
		}
		item.Direct = p.Direct
		m, err := c.incoming(ctx, item)
		if err != nil {
			return nil, err
		}
		history = append(history, m)
	}
	return history, nil
}

// Posted is a message of ours, as Lark holds it now.
type Posted struct {
	Sent
	Parent  chat.MessageID // inside a thread, always its root
	Body    chat.Body
	Created time.Time
}

// ReadBack returns what we have posted at a target since a time, oldest first:
// all of ours in its thread, or else our replies to its message.
func (c *Client) ReadBack(ctx context.Context, to chat.Target, since time.Time) ([]Posted, error) {
	place := chat.Place{Chat: to.Chat}
	if to.Root != "" {
		root, err := c.get(ctx, to.Root)
		if err != nil {
			return nil, err
		}
		place.Thread = root[0].Thread
	}
	items, err := c.list(ctx, place, since, wholeCards())
	if err != nil {
		return nil, err
	}
	var posted []Posted
	for _, item := range items {
		here := item.Parent == cmp.Or(to.ReplyTo, to.Root) || place.Thread != "" && item.InThread()
		if here && string(item.Sender) == c.cfg.AppID && !item.Recalled {
			posted = append(posted, Posted{Sent{item.ID, item.Thread}, item.Parent, item.body, item.Created})
		}
	}
	return posted, nil
}

// list reads backwards from the newest, since only a chat can be listed from a start time.
func (c *Client) list(ctx context.Context, p chat.Place, since time.Time, query url.Values) ([]envelope, error) {
	since = since.Truncate(time.Millisecond) // as Lark's stamps are
	query.Set("sort_type", "ByCreateTimeDesc")
	query.Set("page_size", "50")
	if p.Thread != "" {
		query.Set("container_id_type", "thread")
		query.Set("container_id", string(p.Thread))
	} else {
		query.Set("container_id_type", "chat")
		query.Set("container_id", string(p.Chat))
		query.Set("start_time", strconv.FormatInt(max(since.Unix(), 0), 10))
	}
	var items []envelope
	for more := true; more; {
		page, err := c.page(ctx, query)
		if err != nil {
			return nil, err
		}
		next := page.Get("page_token").Str
		more = page.Get("has_more").Bool() && next != query.Get("page_token")
		query.Set("page_token", next)
		for _, raw := range page.Get("items").Array() {
			if item := fromItem(raw); item.Created.Before(since) {
				more = false
			} else {
				items = append(items, item)
			}
		}
	}
	slices.Reverse(items)
	return items, nil
}

// page waits out the rate limit once. A long list that started afresh would meet it again.
func (c *Client) page(ctx context.Context, query url.Values) (gjson.Result, error) {
	r := request{api: "list", method: http.MethodGet, path: messages, query: query}
	answer, err := c.call(ctx, r)
	if e, ok := errors.AsType[*Error](err); ok && e.Code == codeRateLimit && sleep(ctx, min(e.Wait, time.Minute)) {
		answer, err = c.call(ctx, r)
	}
	return answer.Get("data"), err
}
