package larksim

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/botmux/botmux/internal/chat"
)

// Push sends a stored message's event, for the first time or again, under a new event id.
func (s *Sim) Push(id chat.MessageID) { s.update(func() { s.push(s.mustFind(id)) }) }

func (s *Sim) push(m *stored) {
	if !s.mayReceive(m) {
		return
	}
	var fault PushFault
	if s.interceptPush != nil {
		fault = s.interceptPush(m.Message)
	}
	send := func() {
		m.pushed = s.deliver("im.message.receive_v1", s.receiveEvent(m), s.opts.Ladder)
		if fault.Twice {
			s.deliver("im.message.receive_v1", s.receiveEvent(m), s.opts.Ladder)
		}
	}
	switch {
	case fault.Drop:
	case fault.Delay > 0:
		time.AfterFunc(fault.Delay, func() { s.update(send) })
	default:
		send()
	}
}

// mayReceive reports whether the app's scopes let it receive an event for m.
func (s *Sim) mayReceive(m *stored) bool {
	if s.chats[m.Chat].direct {
		return s.granted(scopeDirect)
	}
	atBot := slices.ContainsFunc(m.mentions, func(p chat.Person) bool { return p.ID == BotID })
	return s.granted(scopeGroup) || (atBot && s.granted(scopeGroupAt))
}

// Acked reports whether the latest event about a message, its push or its recall, was acked.
func (s *Sim) Acked(id chat.MessageID) bool { return !s.AckedAt(id).IsZero() }

// AckedAt is when that ack came, or zero.
func (s *Sim) AckedAt(id chat.MessageID) time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	if pushed := s.mustFind(id).pushed; pushed != nil {
		return pushed.ackedAt
	}
	return time.Time{}
}

// WaitAck waits until Acked holds.
func (s *Sim) WaitAck(ctx context.Context, id chat.MessageID) error {
	return s.Wait(ctx, func() bool { return s.Acked(id) })
}

// Recall takes a message back and pushes the event.
func (s *Sim) Recall(id chat.MessageID) {
	s.update(func() {
		m := s.mustFind(id)
		m.Recalled = true
		event := object{
			"message_id":  id,
			"chat_id":     m.Chat,
			"recall_time": millis(time.Now()),
			"recall_type": "message_owner",
		}
		m.pushed = s.deliver("im.message.recalled_v1", event, s.opts.Ladder)
	})
}

// Event pushes an event of any type, once, and waits for its ack.
func (s *Sim) Event(ctx context.Context, eventType string, event map[string]any) error {
	var d *delivery
	s.update(func() { d = s.deliver(eventType, event, nil) })
	return s.awaitAck(ctx, d)
}

// ErrNotAcked means that an event which is never redelivered got no good ack in time.
var ErrNotAcked = errors.New("the bot did not answer within 3 s")

// awaitAck waits until d has been acked or given up.
func (s *Sim) awaitAck(ctx context.Context, d *delivery) error {
	state := func() deliveryState {
		s.mu.Lock()
		defer s.mu.Unlock()
		return d.state
	}
	if err := s.Wait(ctx, func() bool { return state() != pending }); err != nil {
		return err
	}
	if state() != acked {
		return ErrNotAcked
	}
	return nil
}
