package bridge

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/conversation"
	"github.com/botmux/botmux/internal/support/wakeup"
)

// slots keeps the number of managed agents within limits.max_running. Conversations get a slot in the order
// in which they came to need one. For each conversation that waits, an idle holder is asked to go to sleep.
type slots struct {
	limit int

	mu      sync.Mutex
	holders map[chat.ConversationID]slotHolder
	queue   []slotRequest
	// told has the holders that have been asked for their slot. They may be about to give it up, so no other is asked in their place.
	told map[chat.ConversationID]bool
}

type slotHolder struct {
	spare conversation.Spare
	// isLeaving says that its process is being stopped for good.
	isLeaving bool
	changed   wakeup.Signal
}

type slotRequest struct {
	id      chat.ConversationID
	since   time.Time
	changed wakeup.Signal
}

func newSlots(limit int) *slots {
	return &slots{limit: limit, holders: map[chat.ConversationID]slotHolder{}, told: map[chat.ConversationID]bool{}}
}

// claim gives a conversation a slot, if it has one already or its turn has come. Otherwise it keeps its place in the queue.
func (s *slots) claim(request slotRequest) conversation.Slot {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, isHolder := s.holders[request.id]; isHolder {
		return conversation.Slot{Granted: true}
	}
	if s.placeOf(request.id) < 0 {
		s.queue = append(s.queue, request)
		slices.SortStableFunc(s.queue, func(a, b slotRequest) int { return a.since.Compare(b.since) })
		s.wakeAllConcerned()
	}
	place := s.placeOf(request.id)
	if place < s.limit-len(s.holders) {
		s.queue = slices.Delete(s.queue, place, place+1)
		s.holders[request.id] = slotHolder{}
		return conversation.Slot{Granted: true}
	}
	return conversation.Slot{
		Taken:        len(s.holders),
		KeptByTimers: s.countKeptByTimers(),
		IsBeingFreed: place < s.countFreeSoon()+len(s.askedToYield()),
	}
}

// keep counts an agent that runs already, whatever the limit is now.
func (s *slots) keep(id chat.ConversationID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.holders[id] = slotHolder{}
}

// update notes how much a conversation needs the slot that it has, if it has one.
func (s *slots) update(id chat.ConversationID, holder slotHolder) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if before, isHolder := s.holders[id]; isHolder && before != holder {
		s.holders[id] = holder
		s.wakeAllConcerned()
	}
}

// tellIfWanted lets a conversation know whether it is asked to give its slot up.
func (s *slots) tellIfWanted(id chat.ConversationID) (isWanted bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	isWanted = slices.Contains(s.askedToYield(), id)
	if isWanted {
		s.told[id] = true
	} else {
		delete(s.told, id)
	}
	return isWanted
}

// release frees a conversation's slot, or its place in the queue.
func (s *slots) release(id chat.ConversationID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, isHolder := s.holders[id]; isHolder || s.placeOf(id) >= 0 {
		delete(s.holders, id)
		delete(s.told, id)
		s.leaveQueue(id)
	}
}

// passOver is for a conversation whose loop has failed. It can neither take a slot nor give one up, so nobody must wait for it.
func (s *slots) passOver(id chat.ConversationID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, isHolder := s.holders[id]; isHolder {
		s.holders[id] = slotHolder{}
	}
	s.leaveQueue(id)
}

func (s *slots) leaveQueue(id chat.ConversationID) {
	s.queue = slices.DeleteFunc(s.queue, func(r slotRequest) bool { return r.id == id })
	s.wakeAllConcerned()
}

func (s *slots) placeOf(id chat.ConversationID) int {
	return slices.IndexFunc(s.queue, func(r slotRequest) bool { return r.id == id })
}

// countFreeSoon is negative if more agents stay than the limit allows.
func (s *slots) countFreeSoon() int {
	free := s.limit
	for _, holder := range s.holders {
		if !holder.isLeaving {
			free--
		}
	}
	return free
}

func (s *slots) countKeptByTimers() int {
	kept := 0
	for _, holder := range s.holders {
		if holder.spare.HasTimers {
			kept++
		}
	}
	return kept
}

// askedToYield returns as many holders as the queue needs: those that have
// been told already, then the longest idle, and those with a question last.
func (s *slots) askedToYield() []chat.ConversationID {
	if len(s.queue) == 0 {
		return nil
	}
	var told, idle, asking []chat.ConversationID
	for id, holder := range s.holders {
		switch {
		case holder.isLeaving || holder.spare.Since.IsZero():
		case s.told[id]:
			told = append(told, id)
		case holder.spare.HasQuestion:
			asking = append(asking, id)
		default:
			idle = append(idle, id)
		}
	}
	longestFirst := func(a, b chat.ConversationID) int {
		return cmp.Or(s.holders[a].spare.Since.Compare(s.holders[b].spare.Since), cmp.Compare(a, b))
	}
	slices.SortFunc(told, longestFirst)
	slices.SortFunc(idle, longestFirst)
	slices.SortFunc(asking, longestFirst)
	spare := slices.Concat(told, idle, asking)
	needed := max(len(s.queue)-s.countFreeSoon(), 0)
	return spare[:min(needed, len(spare))]
}

func (s *slots) wakeAllConcerned() {
	for _, request := range s.queue {
		request.changed.Raise()
	}
	for _, id := range s.askedToYield() {
		s.holders[id].changed.Raise()
	}
}
