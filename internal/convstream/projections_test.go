package convstream

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/botmux/botmux/internal/chat"
)

// catchUpTime is how long a projection that is behind may wait before its next attempt.
const catchUpTime = 30 * time.Second

type daemon struct {
	*Projections
	store  *Memory
	file   *session
	dir    string
	broken atomic.Bool
	writes atomic.Int64
	stop   func()
}

func withProjections(t *testing.T, test func(*testing.T, *daemon)) {
	synctest.Test(t, func(t *testing.T) {
		d := &daemon{store: NewMemory(quiet), dir: t.TempDir()}
		d.file = newSession(t, d.dir, "s1")
		d.Projections = NewProjections(flaky{d.store, func(string) error {
			if d.writes.Add(1); d.broken.Load() {
				return errDisk
			}
			return nil
		}}, quiet, func(_ chat.ConversationID, prompt string) chat.MessageID { return ownerOf(prompt) })
		ctx, cancel := context.WithCancel(bg)
		done := make(chan error, 1)
		go func() { done <- d.Run(ctx); close(done) }()
		d.stop = func() { cancel(); check(t, <-done) }
		defer d.stop()
		test(t, d)
	})
}

func (d *daemon) grow(parent, ids string) {
	d.file.chain(parent, ids)
	d.Follow(conv, d.file.Source)
	synctest.Wait()
}

func (d *daemon) jobCount() int {
	synctest.Wait()
	d.mu.Lock()
	defer d.mu.Unlock()
	return len(d.jobs)
}

func TestAStreamExistsBeforeItsFile(t *testing.T) {
	withProjections(t, func(t *testing.T, d *daemon) {
		d.Follow(conv, d.file.Source)
		synctest.Wait()
		equal(t, logOf(t, d.store), "")
		d.file.chain("", "m1")
		time.Sleep(time.Hour)
		equal(t, logOf(t, d.store), "") // nothing polls
		d.Follow(conv, d.file.Source)
		d.stop()
		equal(t, logOf(t, d.store), "m1 om_m1|")
	})
}

func TestAFailingProjectionCatchesUpThroughRotations(t *testing.T) {
	withProjections(t, func(t *testing.T, d *daemon) {
		d.grow("", "m1")
		d.broken.Store(true)
		d.grow("m1", "a1")
		d.file = newSession(t, d.dir, "s2")
		d.grow("", "/2 m2")
		d.file = newSession(t, d.dir, "s3")
		d.grow("", "/3")
		d.Release(conv)
		time.Sleep(10 * time.Minute)
		equal(t, d.jobCount(), 1)
		d.broken.Store(false)
		time.Sleep(catchUpTime)
		equal(t, d.jobCount(), 0)
		equal(t, logOf(t, d.store), "m1 om_m1| a1 om_m1| clear(>m2) /2 | m2 om_m2| clear(>/3) /3 |")
	})
}

func TestForeignLinesStayOutOfAProjectionThatIsBehind(t *testing.T) {
	withProjections(t, func(t *testing.T, d *daemon) {
		d.grow("", "m1")
		d.broken.Store(true)
		d.grow("m1", "a1")
		d.file.Foreign = true
		d.grow("a1", "p9 a9")
		d.file.Foreign = false
		d.grow("", "")
		d.broken.Store(false)
		time.Sleep(catchUpTime)
		equal(t, texts(load(t, d.store)), "m1 a1")
	})
}

func TestAnUnreadableFileDoesNotHoldUpTheNext(t *testing.T) {
	withProjections(t, func(t *testing.T, d *daemon) {
		check(t, os.Mkdir(d.file.Path, 0o700))
		d.Follow(conv, d.file.Source)
		d.file = newSession(t, d.dir, "s2")
		d.grow("", "m1")
		time.Sleep(2 * catchUpTime)
		equal(t, texts(load(t, d.store)), "m1")
	})
}

func TestAFencedProjectionStops(t *testing.T) {
	withProjections(t, func(t *testing.T, d *daemon) {
		d.grow("", "m1")
		_, err := d.store.Acquire(bg, path1, "other")
		check(t, err)
		d.grow("m1", "a1")
		writes := d.writes.Load()
		d.grow("a1", "m2")
		time.Sleep(time.Hour)
		equal(t, d.writes.Load(), writes)
		equal(t, texts(load(t, d.store)), "m1")
	})
}

func TestAPanicStopsOnlyItsOwnStream(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := NewMemory(quiet)
		core, logs := observer.New(zap.ErrorLevel)
		p := NewProjections(store, zap.New(core), func(c chat.ConversationID, prompt string) chat.MessageID {
			if c != conv {
				panic("a bug")
			}
			return ownerOf(prompt)
		})
		ctx, cancel := context.WithCancel(bg)
		done := make(chan error)
		go func() { done <- p.Run(ctx) }()
		file := newSession(t, t.TempDir(), "s1")
		file.chain("", "m1")

		// More conversations panic than there are slots, so a slot that is not given back would show.
		const broken = quickSlots + 1
		for range 2 {
			for i := range broken {
				p.Follow(chat.ConversationID(fmt.Sprint("broken", i)), file.Source)
			}
			time.Sleep(time.Hour)
		}
		p.Follow(conv, file.Source)
		synctest.Wait()

		equal(t, texts(load(t, store)), "m1")
		equal(t, logs.Len(), broken) // once each: a stream that panicked is not tried again
		equal(t, strings.Contains(fmt.Sprint(logs.All()[0].ContextMap()), "panic: a bug"), true)
		cancel()
		check(t, <-done)
	})
}

func TestDeleteEndsAProjectionThatIsBehind(t *testing.T) {
	withProjections(t, func(t *testing.T, d *daemon) {
		d.broken.Store(true)
		d.grow("", "m1")
		check(t, d.Delete(conv))
		d.broken.Store(false)
		time.Sleep(time.Hour)
		_, err := d.store.Meta(bg, path1)
		wantError(t, err, ErrNotFound)
		equal(t, d.jobCount(), 0)
	})
}

func TestCheckpointsAreWrittenAsAStreamGrows(t *testing.T) {
	withProjections(t, func(t *testing.T, d *daemon) {
		for i := range 70 {
			d.grow(fmt.Sprint("m", i-1), fmt.Sprint("m", i))
		}
		var at int64
		check(t, d.store.Checkpoint(bg, path1, Now, func(c Checkpoint, _ io.Reader) error {
			at = c.Offset.Count
			return nil
		}))
		equal(t, at, 64)
		equal(t, len(load(t, d.store).Entries), 70)
	})
}
