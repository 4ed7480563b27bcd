package front

import (
	"context"
	"database/sql"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/missed"
	"github.com/botmux/botmux/internal/store"
	"github.com/botmux/botmux/internal/store/storetest"
	"github.com/botmux/botmux/internal/support/retry"
)

const (
	pageSize = 50
	// callTime is how long the fake Lark takes to list a page, and threadCallTime to name a message's thread.
	callTime       = 50 * time.Millisecond
	threadCallTime = time.Second
)

// fakeLark is a history with a clock, which counts its calls.
type fakeLark struct {
	mu       sync.Mutex
	ahead    time.Duration
	messages []chat.Message // oldest first
	listed   []chat.Place   // once for each page
	fetches  int
	// fault, if set, can fail or hold up each page.
	fault func(context.Context, chat.Place) error
}

func (l *fakeLark) locked(change func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change()
}

func (l *fakeLark) Now() time.Time { return time.Now().Round(0).Add(l.ahead) }

func (l *fakeLark) ClockAhead() time.Duration { return l.ahead }

func (l *fakeLark) RecentHistory(ctx context.Context, p chat.Place, since time.Time, isEnough func([]time.Time) bool) ([]chat.Message, error) {
	var unread, read []chat.Message
	l.locked(func() {
		for _, m := range slices.Backward(l.messages) {
			isThere := m.Chat == p.Chat && (m.Thread == p.Thread || p.Thread == "" && !m.InThread())
			if isThere && !m.Created.Before(since) {
				unread = append(unread, m)
			}
		}
	})
	var stamps []time.Time
	for isFirst := true; isFirst || len(unread) > 0 && !isEnough(stamps); isFirst = false {
		if err := l.listPage(ctx, p); err != nil {
			return nil, err
		}
		page := unread[:min(pageSize, len(unread))]
		unread = unread[len(page):]
		for _, m := range page {
			read = append(read, m)
			stamps = append(stamps, m.Created)
		}
	}
	slices.Reverse(read)
	return read, nil
}

func (l *fakeLark) listPage(ctx context.Context, p chat.Place) error {
	var fault func(context.Context, chat.Place) error
	l.locked(func() {
		l.listed = append(l.listed, p)
		fault = l.fault
	})
	if err := retry.Sleep(ctx, callTime); err != nil || fault == nil {
		return err
	}
	return fault(ctx, p)
}

func (l *fakeLark) Fetch(_ context.Context, id chat.MessageID) ([]chat.Message, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.fetches++
	i := slices.IndexFunc(l.messages, func(m chat.Message) bool { return m.ID == id })
	return []chat.Message{l.messages[i]}, nil
}

func (l *fakeLark) ThreadOf(ctx context.Context, id chat.MessageID) (chat.ThreadID, error) {
	if err := retry.Sleep(ctx, threadCallTime); err != nil {
		return "", err
	}
	messages, err := l.Fetch(ctx, id)
	return messages[0].Thread, err
}

func (l *fakeLark) setFault(fault func(context.Context, chat.Place) error) {
	l.locked(func() { l.fault = fault })
}

// takeCalls returns the pages that were listed and the number of fetches, since it was last called.
func (l *fakeLark) takeCalls() (listed []chat.Place, fetches int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	listed, fetches = l.listed, l.fetches
	l.listed, l.fetches = nil, 0
	return listed, fetches
}

// daemon is a front whose router and catch-up run, and which can be killed.
type daemon struct {
	fixture
	stop func()
}

func withDaemon(t *testing.T, test func(*daemon)) { withDaemonAt(t, 0, test) }

// withDaemonAt starts a daemon whose Lark has a clock that is so far ahead of ours.
func withDaemonAt(t *testing.T, larkAhead time.Duration, test func(*daemon)) {
	withFront(t, func(f fixture) {
		st := f.openStoreThatStartsNow() // one that has not met Lark's clock yet
		defer st.Close()                 //nolint:errcheck // every commit is on disk already
		f.options.Store = st.Front()
		f.lark.ahead = larkAhead
		d := &daemon{fixture: f}
		d.start()
		defer func() { d.stop() }()
		test(d)
	})
}

// openStoreThatStartsNow opens a store, and sets the start of its history to the fake clock's time.
// SQLite sets it by the real clock, which would make a test depend on the time of day at which it runs.
func (f fixture) openStoreThatStartsNow() *store.Store {
	directory := storetest.NewDir(f.t)
	st, err := store.Open(directory)
	f.check(err)
	db, err := sql.Open("sqlite", filepath.Join(directory, store.FileName))
	f.check(err)
	_, err = db.Exec(`UPDATE history_start SET at = ?`, time.Now().UnixMilli())
	f.check(err, db.Close())
	return st
}

func (d *daemon) start() {
	d.Front = newFront(d.options, d.lark)
	ctx, cancel := context.WithCancel(d.t.Context())
	var running sync.WaitGroup
	running.Go(func() { d.router.run(ctx) })
	running.Go(func() { d.catchUp.run(ctx) })
	running.Go(func() { d.Requests.Run(ctx) })
	running.Go(func() { d.Scheduler.Run(ctx) })
	d.stop = func() {
		cancel()
		running.Wait()
	}
	d.connect()
}

// kill ends the daemon without letting it store what it has only in memory.
func (d *daemon) kill() {
	d.catchUp.update(func() { d.catchUp.hearing = missed.Hearing{} })
	d.stop()
}

func (d *daemon) connect() {
	d.catchUp.heard()
	d.catchUp.connected()
	synctest.Wait()
}

// gap loses the connection, and makes it again after what happens meanwhile.
func (d *daemon) gap(meanwhile func()) {
	d.catchUp.disconnected()
	meanwhile()
	d.pass(100 * time.Millisecond)
	d.connect()
}

func (d *daemon) pass(length time.Duration) {
	time.Sleep(length)
	synctest.Wait()
}

// settle lets every look and sweep come to an end, and forgets the calls and inputs so far.
func (d *daemon) settle() {
	d.pass(10 * time.Minute)
	d.lark.takeCalls()
	d.takeInputs()
}

// write puts a message into Lark's history, with no event.
func (d *daemon) write(m chat.Message) chat.Message {
	time.Sleep(time.Millisecond)
	m.Created = d.lark.Now()
	d.lark.locked(func() { d.lark.messages = append(d.lark.messages, m) })
	return m
}

func (d *daemon) push(m chat.Message) {
	d.t.Helper()
	d.catchUp.heard()
	d.check(d.intake.admit(m))
}

func (d *daemon) say(m chat.Message) chat.Message {
	d.t.Helper()
	m = d.write(m)
	d.push(m)
	return m
}

// openThreads has ann start so many conversations in the group, and reply in each.
func (d *daemon) openThreads(count int) (roots []chat.MessageID) {
	for i := range count {
		root := d.say(mention(chat.MessageID(fmt.Sprint("root", i)))).ID
		d.say(replyTo(root, root+"/first"))
		roots = append(roots, root)
	}
	d.settle()
	return roots
}

func (d *daemon) expectInputs(when string, want ...chat.InputKey) {
	d.t.Helper()
	if got := d.takeKeys(); !slices.Equal(got, want) {
		d.t.Errorf("%s: the hosts got %q, want %q", when, got, want)
	}
}

func (d *daemon) expectCalls(when string, want int) {
	d.t.Helper()
	if listed, fetches := d.lark.takeCalls(); len(listed)+fetches != want {
		d.t.Errorf("%s: %d pages and %d fetches, want %d calls", when, len(listed), fetches, want)
	}
}

func (d *daemon) expectOutcome(id chat.MessageID, want chat.Outcome) {
	d.t.Helper()
	d.check(d.store.Update(func(tx *store.FrontTx) error {
		message, err := tx.Inbox().WithKey(chat.InputKey(id))
		if message == nil || message.Outcome != want {
			d.t.Errorf("%s is %+v, want the outcome %q", id, message, want)
		}
		return err
	}))
}

const group chat.ChatID = "group"

// chatter is a message of ann's in the group that is not for the bot.
func chatter(id chat.MessageID) chat.Message {
	return chat.Message{ID: id, Chat: group, Sender: "ann", Text: string(id)}
}

func mention(id chat.MessageID) chat.Message {
	m := chatter(id)
	m.MentionsBot = true
	return m
}

func replyTo(root, id chat.MessageID) chat.Message {
	m := chatter(id)
	m.Root = root
	m.Thread = threadOf(root).Thread
	return m
}

func threadOf(root chat.MessageID) chat.Place {
	return chat.Place{Chat: group, Thread: chat.ThreadID("thread of " + root)}
}

func (*fakeLark) NameOf(_ context.Context, person chat.UserID) (string, error) {
	return "Name of " + string(person), nil
}
