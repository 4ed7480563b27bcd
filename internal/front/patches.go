package front

import (
	"sync"
	"time"

	"github.com/botmux/botmux/internal/chat"
)

// patchPatience is how long after a click its conversation has to say what the card is to show.
// Lark waits three seconds for the response, the way there and back included.
const patchPatience = time.Second

// patchFeed shows the patches that hosts have sent to the clicks that wait for one.
type patchFeed struct {
	mu      sync.Mutex
	watches map[*patchWatch]bool
}

// patchWatch gets the patches of all cards, because a click has to watch before it knows its card.
type patchWatch struct {
	feed     *patchFeed
	deadline time.Time
	patches  chan chat.Post
}

func (f *patchFeed) watch() *patchWatch {
	const room = 64
	w := &patchWatch{feed: f, deadline: time.Now().Add(patchPatience), patches: make(chan chat.Post, room)}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.watches == nil {
		f.watches = map[*patchWatch]bool{}
	}
	f.watches[w] = true
	return w
}

// publish passes on the patches among posts, which have been committed. It never waits.
func (f *patchFeed) publish(posts []chat.Post) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for w := range f.watches {
		for _, post := range posts {
			if post.Op == chat.OpPatch && len(w.patches) < cap(w.patches) {
				w.patches <- post
			}
		}
	}
}

func (w *patchWatch) stop() {
	w.feed.mu.Lock()
	defer w.feed.mu.Unlock()
	delete(w.feed.watches, w)
}

// next waits for a patch of the card that a post has made.
func (w *patchWatch) next(card chat.PostKey) (patch chat.Reply, cameInTime bool) {
	tooLate := time.After(time.Until(w.deadline))
	for {
		select {
		case post := <-w.patches:
			if post.Original() == card {
				return post.Reply, true
			}
		case <-tooLate:
			return chat.Reply{}, false
		}
	}
}
