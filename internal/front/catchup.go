package front

import (
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/missed"
	"github.com/botmux/botmux/internal/store"
	"github.com/botmux/botmux/internal/support/retry"
	"github.com/botmux/botmux/internal/support/wakeup"
)

// catchUp finds the messages that Lark has not pushed. It tells package missed what happens,
// has the finder make the calls that this asks for, and holds back the messages that wait for one.
type catchUp struct {
	finder finder
	log    *zap.Logger
	// toRoute is raised when there are new messages, or when some need wait no longer.
	toRoute, changed wakeup.Signal

	// sorting keeps a listing from ending between the router's reading of the inbox and its choice of the messages that wait.
	// Otherwise the router could release a message without having read the earlier ones that the listing has just found.
	sorting sync.Mutex

	mu       sync.Mutex // never held while the store is used
	schedule missed.Schedule
	hearing  missed.Hearing
	roots    missed.Roots
	isUp     bool
	// isStarting holds back all messages, from the first sign of a connection until the schedule knows its gaps.
	isStarting bool
	// releaseAt is when the next message stops waiting, or zero.
	releaseAt time.Time
	failing   map[call]retry.Pauses
}

// call names what is asked of Lark: the history of a place, or else the first message of a thread.
type call struct {
	place chat.Place
	root  chat.MessageID
}

func newCatchUp(finder finder, toRoute wakeup.Signal, log *zap.Logger) *catchUp {
	return &catchUp{finder: finder, log: log, toRoute: toRoute, changed: wakeup.New(), isStarting: true, failing: map[call]retry.Pauses{}}
}

// update makes a change under the lock, and has the loop look at it.
func (c *catchUp) update(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change()
	c.changed.Raise()
}

func (c *catchUp) connected() {
	c.update(func() {
		c.isUp = true
		c.isStarting = true
	})
}

func (c *catchUp) disconnected() {
	c.update(func() {
		c.isUp = false
		c.schedule.Disconnected()
		c.hearing.Disconnected()
	})
}

// heard notes a sign of life of the connection.
func (c *catchUp) heard() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.hearing.Heard(c.finder.lark.Now())
	if c.hearing.IsWorthSaving() {
		c.changed.Raise()
	}
}

// pushed notes a message that has come by the connection, whomever it is for.
func (c *catchUp) pushed(m chat.Message) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.isUp {
		c.isStarting = true // an event can come before the news of its connection
	}
	if m.Direct {
		return
	}
	if group := (chat.Place{Chat: m.Chat}); c.schedule.IsCaughtUp(group) {
		c.hearing.Follow(group)
	}
	c.hearing.Pushed(m)
	if c.hearing.IsWorthSaving() {
		c.changed.Raise()
	}
}

// handled notes that a pushed message is in the inbox, or is not for the bot. Until then its replies cannot tell which.
func (c *catchUp) handled(m chat.Message) {
	if m.Direct || m.InThread() {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.roots.Seen(m.ID)
}

// active notes that a conversation's place is in use.
func (c *catchUp) active(place chat.Place) {
	c.update(func() { c.schedule.Active(time.Now(), place) })
}

// withoutWaiting reads the inbox, and leaves out the messages that wait for a listing, and the later ones of their lanes.
func (c *catchUp) withoutWaiting(read func() ([]store.Message, error)) ([]store.Message, error) {
	c.sorting.Lock()
	defer c.sorting.Unlock()
	messages, err := read()

	c.mu.Lock()
	defer c.mu.Unlock()
	if c.isStarting {
		return nil, err
	}
	now := time.Now()
	var ready []store.Message
	waiting := map[lane]bool{}
	for _, message := range messages {
		lane := laneOf(message.Message)
		until := c.schedule.Await(now, message.Message)
		if until.After(now) {
			waiting[lane] = true
			c.routeAgainAt(until)
		}
		if !waiting[lane] {
			ready = append(ready, message)
		}
	}
	return ready, err
}

// awaitListing has a place listed first if it has a gap, and reports whether that is still to be waited for.
func (c *catchUp) awaitListing(place chat.Place) (waits bool) {
	c.update(func() {
		now := time.Now()
		waits = c.isStarting || c.schedule.AwaitPlaces(now, place).After(now)
	})
	return waits
}

// hasSeen reports whether a message of a group has come by lately, whether or not it was for the bot.
func (c *catchUp) hasSeen(id chat.MessageID) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.roots.HasSeen(id)
}

// awaitRoot has the first message of a thread fetched if it was never seen. It reports whether a reply is to wait for that.
func (c *catchUp) awaitRoot(root chat.MessageID) (waits bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	until := c.roots.Await(now, root)
	if until.After(now) {
		c.routeAgainAt(until)
	}
	return until.After(now)
}

// routeAgainAt has the router run again at the given time.
func (c *catchUp) routeAgainAt(at time.Time) {
	c.releaseAt = missed.Sooner(c.releaseAt, at)
	c.changed.Raise()
}
