package larksim

import (
	"context"
	"slices"
	"time"

	"github.com/botmux/botmux/internal/chat"
)

// Message returns one message, or the zero Message if there is none.
func (s *Sim) Message(id chat.MessageID) Message {
	return read(s.world, func() Message {
		if m := s.archive.messages[id]; m != nil {
			return m.Message
		}
		return Message{}
	})
}

// Posts returns everything that the bot posted, in order of arrival.
func (s *Sim) Posts() []Message { return s.PostsAfter(0) }

// PostsAfter returns the bot's posts but for the first n: the cheap way to follow a long run.
func (s *Sim) PostsAfter(n int) []Message {
	return read(s.world, func() []Message {
		posts := s.archive.posts
		return snapshot(posts[min(n, len(posts)):])
	})
}

// WaitPost waits until one of the bot's posts matches, perhaps by a patch, and returns the oldest.
func (s *Sim) WaitPost(ctx context.Context, match func(Message) bool) (Message, error) {
	for {
		changed := s.Changed()
		posts := s.Posts()
		if i := slices.IndexFunc(posts, match); i >= 0 {
			return posts[i], nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return Message{}, ctx.Err()
		}
	}
}

// Replies returns the bot's posts that answer the given message.
func (s *Sim) Replies(to chat.MessageID) []Message {
	return read(s.world, func() []Message {
		if m := s.archive.messages[to]; m != nil {
			return snapshot(m.replies)
		}
		return nil
	})
}

// Chat returns everyone's messages in a chat, those in threads too, oldest first.
func (s *Sim) Chat(id chat.ChatID) []Message {
	return read(s.world, func() []Message {
		if room := s.archive.chats[id]; room != nil {
			return snapshot(room.all)
		}
		return nil
	})
}

func snapshot(list []*stored) []Message {
	messages := make([]Message, len(list))
	for i, m := range list {
		messages[i] = m.Message
	}
	return messages
}

// Acked reports whether the latest event about a message, its push or its recall, was acked.
func (s *Sim) Acked(id chat.MessageID) bool { return !s.AckedAt(id).IsZero() }

// AckedAt is when that ack came, or zero.
func (s *Sim) AckedAt(id chat.MessageID) time.Time {
	return read(s.world, func() time.Time {
		if pushed := s.archive.mustFind(id).pushed; pushed != nil {
			return pushed.ackedAt
		}
		return time.Time{}
	})
}

// WaitAck waits until Acked holds.
func (s *Sim) WaitAck(ctx context.Context, id chat.MessageID) error {
	return s.Wait(ctx, func() bool { return s.Acked(id) })
}

// Count is len(Calls(apis...)), at no cost in a long run.
func (s *Sim) Count(apis ...API) int {
	return read(s.world, func() int {
		n := 0
		for api, count := range s.gateway.counts {
			if len(apis) == 0 || slices.Contains(apis, api) {
				n += count
			}
		}
		return n
	})
}

// Calls returns the calls of the given APIs, or of all, in order of arrival. Held ones are included.
func (s *Sim) Calls(apis ...API) []Call {
	return read(s.world, func() []Call {
		var calls []Call
		for _, call := range s.gateway.calls {
			if len(apis) == 0 || slices.Contains(apis, call.API) {
				calls = append(calls, call)
			}
		}
		return calls
	})
}

// Connections counts the long connections that are open and not muted.
func (s *Sim) Connections() int {
	return read(s.world, func() int {
		n := 0
		for _, sock := range s.hub.sockets {
			if !sock.muted {
				n++
			}
		}
		return n
	})
}

// Connects counts the long connections that were ever made.
func (s *Sim) Connects() int { return read(s.world, func() int { return s.hub.connects }) }
