package missed

import (
	"time"

	"github.com/botmux/botmux/internal/chat"
)

const (
	// rootDelay is how long the first message of a thread may still be on its way, after a reply to it has come.
	rootDelay = time.Second
	// rootsKept is how many messages are remembered at least, and half of how many at most.
	rootsKept = 10_000
)

// Roots says which threads' first messages to fetch. A reply without @ is for the bot if the first
// message of its thread was, so it cannot be ignored while that message has never been seen.
// The zero value has seen none.
type Roots struct {
	// seen and seenBefore have the messages that need no fetching, the newer and the older ones.
	seen, seenBefore map[chat.MessageID]bool
	wanted           map[chat.MessageID]*wantedRoot
}

type wantedRoot struct {
	// fetchAt is zero while it is being fetched.
	fetchAt      time.Time
	awaitedUntil time.Time
}

// Seen notes a message that was pushed, listed or fetched, or that Lark refuses to show.
func (r *Roots) Seen(id chat.MessageID) {
	if r.seen == nil || len(r.seen) == rootsKept {
		r.seenBefore = r.seen
		r.seen = map[chat.MessageID]bool{}
	}
	r.seen[id] = true
	delete(r.wanted, id)
}

// HasSeen reports whether a message needs no fetching.
func (r *Roots) HasSeen(id chat.MessageID) bool { return r.seen[id] || r.seenBefore[id] }

// Await returns until when a reply waits for a first message that is not in the inbox, and has that
// fetched. The time is not after now if the reply can go on.
func (r *Roots) Await(now time.Time, id chat.MessageID) (until time.Time) {
	if r.HasSeen(id) {
		return now
	}
	if r.wanted == nil {
		r.wanted = map[chat.MessageID]*wantedRoot{}
	}
	if r.wanted[id] == nil {
		r.wanted[id] = &wantedRoot{fetchAt: now.Add(rootDelay), awaitedUntil: now.Add(rootDelay + LongestWait)}
	}
	return r.wanted[id].awaitedUntil
}

// Start returns the messages to fetch now, and when to ask again if nothing else happens.
// That is zero if there is no need. Each fetch has to end in Seen or Failed.
func (r *Roots) Start(now time.Time) (start []chat.MessageID, wake time.Time) {
	for id, root := range r.wanted {
		switch {
		case root.fetchAt.IsZero():
		case now.Before(root.fetchAt):
			wake = Sooner(wake, root.fetchAt)
		default:
			root.fetchAt = time.Time{}
			start = append(start, id)
		}
	}
	return start, wake
}

// Failed notes a fetch that is to be tried again at the given time.
func (r *Roots) Failed(id chat.MessageID, retryAt time.Time) {
	if root := r.wanted[id]; root != nil {
		root.fetchAt = retryAt
	}
}
