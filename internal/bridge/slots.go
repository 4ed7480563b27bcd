package bridge

import (
	"sync"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/conversation"
)

// slots keeps the number of managed agents within limits.max_running.
type slots struct {
	limit int

	mu      sync.Mutex
	holders map[chat.ConversationID]bool
}

func newSlots(limit int) *slots { return &slots{limit: limit, holders: map[chat.ConversationID]bool{}} }

// claim gives a conversation a slot, if it has one already or one is free.
func (s *slots) claim(id chat.ConversationID) conversation.Slot {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.holders) < s.limit {
		s.holders[id] = true
	}
	return conversation.Slot{Granted: s.holders[id], Taken: len(s.holders)}
}

// keep counts an agent that runs already, whatever the limit is now.
func (s *slots) keep(id chat.ConversationID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.holders[id] = true
}

func (s *slots) release(id chat.ConversationID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.holders, id)
}
