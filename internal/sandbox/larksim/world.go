package larksim

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/botmux/botmux/internal/chat"
)

// world is what all parts of a Sim share: the options, the lock, the clock and the ids.
// The methods of the parts expect the lock to be held, unless they serve a connection or wait.
type world struct {
	opts    Options
	url     string
	closed  chan struct{}
	running sync.WaitGroup

	mu      sync.Mutex
	changed chan struct{} // closed and replaced by every change
	serial  int           // the number in the latest id
	skew    time.Duration // how far Advance has moved the clock
	down    bool          // there is an outage
	secret  string        // the app's, which a scan can change
	names   map[chat.UserID]string
}

func newWorld(opts Options, url string) *world {
	return &world{
		opts:    opts,
		url:     url,
		closed:  make(chan struct{}),
		changed: make(chan struct{}),
		secret:  AppSecret,
		names:   map[chat.UserID]string{BotID: BotName},
	}
}

// update makes a change under the lock and wakes those who wait.
func (w *world) update(change func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change()
	close(w.changed)
	w.changed = make(chan struct{})
}

// read returns what look finds under the lock.
func read[T any](w *world, look func() T) T {
	w.mu.Lock()
	defer w.mu.Unlock()
	return look()
}

func (w *world) nextChange() <-chan struct{} {
	return read(w, func() chan struct{} { return w.changed })
}

// wait calls cond, without the lock, after every change until it holds.
func (w *world) wait(ctx context.Context, cond func() bool) error {
	for {
		changed := w.nextChange()
		if cond() {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (w *world) close() {
	w.update(func() {
		if !w.isClosed() {
			close(w.closed)
		}
	})
}

func (w *world) isClosed() bool {
	select {
	case <-w.closed:
		return true
	default:
		return false
	}
}

func (w *world) now() time.Time { return time.Now().Add(w.skew) }

// stamp is the time that Lark's clock shows.
func (w *world) stamp() time.Time { return time.Now().Add(w.opts.ClockAhead) }

// withDate dates each response by Lark's clock, at the time of its request.
func (w *world) withDate(next http.Handler) http.Handler {
	return http.HandlerFunc(func(response http.ResponseWriter, r *http.Request) {
		response.Header().Set("Date", w.stamp().Add(-w.opts.DateBehind).UTC().Format(http.TimeFormat))
		next.ServeHTTP(response, r)
	})
}

func (w *world) newID(prefix string) string {
	w.serial++
	return fmt.Sprintf("%s_%06d", prefix, w.serial)
}
