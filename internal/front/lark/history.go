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

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/support/retry"
)

const (
	// pageSize is the largest that Lark allows.
	pageSize = 50
	// maxRateLimitWait bounds how long a list waits for Lark's rate limit to lift.
	maxRateLimitWait = time.Minute
)

// messagesResponse is the response to fetching a message or to listing a page of messages.
type messagesResponse struct {
	Data messagePage `json:"data"`
}

type messagePage struct {
	Items     looseList[messageItem] `json:"items"`
	HasMore   looseBool              `json:"has_more"`
	NextToken string                 `json:"page_token"`
}

// originalCardsQuery asks for cards as they were sent. Otherwise Lark gives a stub.
func originalCardsQuery() url.Values {
	return url.Values{"card_msg_content_type": {"user_card_content"}}
}

// History returns the messages made at a place since a time by Lark's clock, oldest first.
// A chat's history has the roots of its threads, but not their replies, unless
// one was also sent to the chat.
func (c *Client) History(ctx context.Context, p chat.Place, since time.Time) ([]chat.Message, error) {
	return c.RecentHistory(ctx, p, since, neverEnough)
}

func neverEnough([]time.Time) bool { return false }

// RecentHistory is History that leaves out the older pages once isEnough says so.
// After each page that gets the stamps of all that was read so far, newest first.
func (c *Client) RecentHistory(ctx context.Context, p chat.Place, since time.Time, isEnough func(stamps []time.Time) bool) ([]chat.Message, error) {
	items, err := c.list(ctx, p, since, isEnough, url.Values{})
	if err != nil {
		return nil, err
	}
	history := make([]chat.Message, 0, len(items))
	for _, item := range items {
		if item.body.Type == typeSystem {
			continue
		}
		item.message.Direct = p.Direct
		m, err := c.readIncoming(ctx, item)
		if err != nil {
			return nil, err
		}
		history = append(history, m)
	}
	return history, nil
}

// ThreadSoFar returns the latest replies in a thread, oldest first, with its cards as their text. It reads at most two pages.
func (c *Client) ThreadSoFar(ctx context.Context, thread chat.Place) ([]chat.Message, error) {
	query := originalCardsQuery()
	query.Set("with_sender_name", "true")
	items, err := c.list(ctx, thread, time.Time{}, func(stamps []time.Time) bool { return len(stamps) > pageSize }, query)
	if err != nil {
		return nil, err
	}
	var replies []chat.Message
	for _, item := range items {
		if item.body.Type == typeSystem || !item.message.InThread() || item.message.Recalled {
			continue
		}
		reply, err := c.read(ctx, item)
		if err != nil {
			return nil, err
		}
		replies = append(replies, reply)
	}
	return replies, nil
}

// Posted is a message of ours, as Lark holds it now.
type Posted struct {
	Sent
	Parent  chat.MessageID // inside a thread, always its root
	Body    chat.Body
	Created time.Time
}

// ReadBack returns what we have posted at a target since a time by Lark's clock, oldest first:
// all of ours in its thread, or else our replies to its message.
func (c *Client) ReadBack(ctx context.Context, to chat.Target, since time.Time) ([]Posted, error) {
	place := chat.Place{Chat: to.Chat}
	if to.Root != "" {
		thread, err := c.ThreadOf(ctx, to.Root)
		if err != nil {
			return nil, err
		}
		place.Thread = thread
	}
	items, err := c.list(ctx, place, since, neverEnough, originalCardsQuery())
	if err != nil {
		return nil, err
	}
	var posted []Posted
	for _, item := range items {
		m := item.message
		repliesToTarget := m.Parent == cmp.Or(to.ReplyTo, to.Root)
		inTargetThread := place.Thread != "" && m.InThread()
		isOurs := string(m.Sender) == c.cfg.AppID
		if !repliesToTarget && !inTargetThread {
			continue
		}
		if isOurs && !m.Recalled {
			sent := Sent{ID: m.ID, Thread: m.Thread}
			posted = append(posted, Posted{Sent: sent, Parent: m.Parent, Body: item.body, Created: m.Created})
		}
	}
	return posted, nil
}

// list returns the messages made at a place since a time, oldest first. It reads backwards
// from the newest, because Lark takes a start time only for a chat and not for a thread.
func (c *Client) list(ctx context.Context, p chat.Place, since time.Time, isEnough func([]time.Time) bool, query url.Values) ([]envelope, error) {
	since = since.Truncate(time.Millisecond) // Lark's times are in milliseconds.
	query.Set("sort_type", "ByCreateTimeDesc")
	query.Set("page_size", strconv.Itoa(pageSize))
	if p.Thread != "" {
		query.Set("container_id_type", "thread")
		query.Set("container_id", string(p.Thread))
	} else {
		query.Set("container_id_type", "chat")
		query.Set("container_id", string(p.Chat))
		query.Set("start_time", strconv.FormatInt(max(since.Unix(), 0), 10))
	}
	var envelopes []envelope
	var stamps []time.Time
	for {
		page, err := c.listPage(ctx, query)
		if err != nil {
			return nil, err
		}
		reachedSince := false
		for _, item := range page.Items {
			e := fromItem(item)
			if e.message.Created.Before(since) {
				reachedSince = true
				continue
			}
			envelopes = append(envelopes, e)
			stamps = append(stamps, e.message.Created)
		}
		tokenRepeats := page.NextToken == query.Get("page_token") // Following it would never end.
		hasNextPage := bool(page.HasMore) && !tokenRepeats
		if reachedSince || !hasNextPage || isEnough(stamps) {
			break
		}
		query.Set("page_token", page.NextToken)
	}
	slices.Reverse(envelopes)
	return envelopes, nil
}

// listPage fetches one page. If it meets the rate limit, it waits and tries once more,
// because a long list that started again from its first page would meet the limit again.
func (c *Client) listPage(ctx context.Context, query url.Values) (messagePage, error) {
	var response messagesResponse
	r := request{api: "list", method: http.MethodGet, path: messagesPath, query: query, response: &response}
	err := c.call(ctx, r)
	if limited, ok := errors.AsType[*Error](err); ok && limited.Code == codeRateLimit {
		if err := retry.Sleep(ctx, min(limited.Wait, maxRateLimitWait)); err != nil {
			return messagePage{}, limited
		}
		err = c.call(ctx, r)
	}
	return response.Data, err
}
