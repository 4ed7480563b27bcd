package store

import (
	"bytes"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/botmux/botmux/internal/chat"
)

func TestADatabaseThatCannotBeUsedIsRefusedUnchanged(t *testing.T) {
	rewrite := func(edit func([]byte) []byte) func(string) {
		return func(dir string) {
			path := filepath.Join(dir, FileName)
			check(t, os.WriteFile(path, edit(must(os.ReadFile(path))), 0o600))
		}
	}
	for name, c := range map[string]struct {
		spoil func(dir string)
		want  error
	}{
		"in use":          {func(dir string) { openFixture(t, dir) }, ErrLocked},
		"newer":           {func(dir string) { check(t, execIn(dir, "PRAGMA user_version = 999")) }, ErrNewer},
		"no format":       {func(dir string) { check(t, execIn(dir, "PRAGMA user_version = -1")) }, ErrNewer},
		"text":            {rewrite(func([]byte) []byte { return bytes.Repeat([]byte("text"), 999) }), ErrDamaged},
		"cut short":       {rewrite(func(b []byte) []byte { return b[:len(b)/2] }), ErrDamaged},
		"a page of zeros": {rewrite(zeroOneTable), ErrDamaged},
	} {
		dir := filepath.Join(t.TempDir(), "状态 ?#%41")
		check(t, must(Open(dir)).Close())
		c.spoil(dir)
		before := must(os.ReadFile(filepath.Join(dir, FileName)))
		for range 2 { // a refusal must not keep the lock
			if _, err := Open(dir); !errors.Is(err, c.want) {
				t.Errorf("%s: %v", name, err)
			}
		}
		if after := must(os.ReadFile(filepath.Join(dir, FileName))); !bytes.Equal(before, after) {
			t.Errorf("%s: the file was changed", name)
		}
		check(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
			if err == nil && info.Mode()&0o077 != 0 {
				return fmt.Errorf("%s is open to others", path)
			}
			return err
		}))
	}
}

// zeroOneTable clears the last page that is the empty leaf of a table. Nothing would miss a free page.
func zeroOneTable(file []byte) []byte {
	const pageSize = 4096
	emptyLeaf := []byte{0x0d, 0, 0, 0, 0}
	for start := len(file) - pageSize; ; start -= pageSize {
		if page := file[start : start+pageSize]; bytes.HasPrefix(page, emptyLeaf) {
			clear(page)
			return file
		}
	}
}

func TestALockThatIsAboutToBeLetGoIsWaitedFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		dying := must(Open(dir))
		time.AfterFunc(100*time.Millisecond, func() { _ = dying.Close() })
		openFixture(t, dir)
	})
}

func TestAChangeIsStoredWholeOrNotAtAll(t *testing.T) {
	f := newFixture(t)
	f.updateHost(func(tx *HostTx) error { return tx.SaveConversation(Conversation{ID: "a", Session: "s"}) })
	f.updateFront(func(tx *FrontTx) error { return tx.Bindings().Add(Binding{Conversation: "a", Chat: "chat"}) })
	hostClash := func(tx *HostTx) error {
		check(t, tx.SendUpdate(chat.Update{Conversation: "b"}))
		return tx.SaveConversation(Conversation{ID: "b", Session: "s"})
	}
	frontClash := func(tx *FrontTx) error {
		check(t, tx.Outbox().Add(chat.Post{Op: chat.OpSend}))
		return tx.Bindings().Add(Binding{Conversation: "b", Chat: "chat"})
	}
	for name, clash := range map[string]func() error{
		"a second conversation in a session": func() error { return f.Host().Update(hostClash) },
		"a second conversation in a place":   func() error { return f.Front().Update(frontClash) },
	} {
		err := clash()
		if err == nil || len(f.waiting(0)) > 0 || len(must(pending(f.Host().Uplink()))) > 0 {
			t.Errorf("%s: something was stored, and the error is %v", name, err)
		}
		check(t, f.CheckWritable()) // a refused change says nothing about the disk
	}
}

func TestAFullDiskShowsUntilACommitWorksAgain(t *testing.T) {
	f := newFixture(t)
	check(t, f.CheckWritable())
	must(f.db.Exec(`PRAGMA max_page_count = 1`)) // SQLite makes that the present size
	big := chat.Post{Reply: chat.Reply{Blocks: []chat.Block{{Markdown: strings.Repeat("x", 1<<20)}}}}
	if err := f.Front().Update(func(tx *FrontTx) error { return tx.Outbox().Add(big) }); err == nil {
		t.Fatal("the post was stored")
	}
	if err := f.CheckWritable(); err == nil || !strings.Contains(err.Error(), "free space") {
		t.Errorf("just after the failure: %v", err)
	}

	must(f.db.Exec(`PRAGMA max_page_count = 100000`))
	f.troubles.failedAt = time.Now().Add(-2 * failureMemory)
	check(t, f.CheckWritable())
}

func TestAnUnreadableRowIsReportedAndHidesNoOther(t *testing.T) {
	f := newFixture(t)
	for _, input := range []chat.Input{{Key: "a1", Conversation: "a"}, {Key: "a2", Conversation: "a"}, {Key: "b1", Conversation: "b"}, {Key: "a3", Conversation: "a"}} {
		f.updateFront(func(tx *FrontTx) error { return tx.SendInput(input) })
	}
	f.post("a", "spoilt", "")
	f.post("b", "sound", "")
	f.addMessage(message("spoilt", 0))
	f.addMessage(message("sound", 1))
	must(f.db.Exec(`UPDATE downlink SET payload = '{' WHERE seq = 2; UPDATE outbox SET reply = '{' WHERE topic = 'spoilt';
		UPDATE inbox SET message = '[]' WHERE key = 'spoilt'`))

	expect(t, "inputs", names(must(pending(f.Front().Downlink(chat.FrontMachine))), func(q Queued[chat.Input]) chat.InputKey { return q.Payload.Key }), "a1 b1 a3")
	expect(t, "posts", names(f.waiting(0), func(o Outgoing) chat.Topic { return o.Key.Topic }), "sound")
	expect(t, "messages", f.keys(Unrouted), "sound")
	reported := errors.Join(f.UnreadableRows()...).Error()
	for _, row := range []string{"row 2 of downlink, for conversation a", "reply 1 of conversation a", "the message spoilt"} {
		if !strings.Contains(reported, row) {
			t.Errorf("%q is not among:\n%s", row, reported)
		}
	}
}

// spy is a connection that notes its statements.
type spy struct {
	driver.Conn
	statements []string
}

func (s *spy) Connect(context.Context) (driver.Conn, error) { return s, nil }
func (s *spy) Driver() driver.Driver                        { return nil }

func (s *spy) Prepare(statement string) (driver.Stmt, error) {
	s.statements = append(s.statements, statement)
	return s.Conn.Prepare(statement)
}

func TestNoQueryOnAMessagesWayScansATable(t *testing.T) {
	f := newFixture(t)
	spy := &spy{Conn: must(f.db.Driver().Open(":memory:"))}
	check(t, f.db.Close())
	f.db = sql.OpenDB(spy)
	check(t, f.update(migrate))
	spy.statements = nil

	f.updateFront(func(tx *FrontTx) error {
		must(tx.Inbox().WithKey("m"))
		must(tx.Inbox().OpenRowsOf("m"))
		must(tx.Inbox().RouteStraysAgain("root", at(0)))
		must(tx.Inbox().IsRecalled("m"))
		must(tx.Inbox().WasStrangerTold("ann", at(0)))
		must(tx.Guests().Has("ann"))
		must(tx.Bindings().Of("c"))
		must(tx.Bindings().At("chat", "root"))
		must(tx.Cards().WithID("card"))
		return errors.Join(tx.Inbox().Save(Message{}), tx.Bindings().End("c", "", at(0)), tx.Cards().Close("c", "card"), tx.Cards().CloseOffersOf("c", "m"),
			tx.Places().MarkListed(chat.Place{}, at(0)), tx.Outbox().Finish(Outgoing{}))
	})
	f.updateHost(func(tx *HostTx) error { return errors.Join(tx.SaveInput(Input{}), tx.ReplaceLiveCards("c", nil)) })
	must(f.Front().Messages(Unrouted))
	must(f.Front().WaitingPosts(0))
	must(f.Front().PostProgress(chat.PostKey{}))
	must(f.Host().Conversation("c"))
	must(f.Host().OpenConversation("c"))
	must(f.Host().ConversationOfProcess("p"))
	must(f.Host().ConversationInSession("s"))
	must(f.Host().SessionLeftAt("s", "c"))
	must(f.Host().StoredInputs("c"))
	must(f.Host().InputsUnderWay("c"))
	must(f.Host().InputsSettledWithoutTurn("c", 1))
	must(f.Host().InputWithTag("c", "t"))
	must(f.Host().LiveCards("c"))
	must(f.Host().Grants("c"))

	searches := 0
	for _, statement := range spy.statements {
		for _, step := range f.planOf(statement) {
			if strings.HasPrefix(step, "SCAN") {
				t.Errorf("%s: %s", step, statement)
			}
			searches += strings.Count(step, "SEARCH")
		}
	}
	if searches < 31 {
		t.Errorf("only %d searches were seen", searches)
	}
}

func (f fixture) planOf(statement string) (steps []string) {
	const mostArguments = 20
	rows := must(f.db.Query("EXPLAIN QUERY PLAN "+statement, make([]any, mostArguments)...))
	defer rows.Close()
	for rows.Next() {
		var step string
		check(f.t, rows.Scan(new(int), new(int), new(int), &step))
		steps = append(steps, step)
	}
	check(f.t, rows.Err())
	return steps
}

// pending returns those rows of a queue that can be read.
func pending[T any](queue Queue[T]) ([]Queued[T], error) {
	entries, err := queue.After(0)
	var rows []Queued[T]

	for _, entry := range entries {
		if payload, unreadable := queue.Payload(entry.Seq); unreadable == nil {
			rows = append(rows, Queued[T]{Payload: *payload})
		}
	}
	return rows, err
}

func TestReadsThatScanTheirOwnRowNameDamageToo(t *testing.T) {
	dir := t.TempDir()
	s := must(Open(dir))
	schemaPages := must(queryValues[int](s.db, `SELECT pageno FROM dbstat WHERE name = 'sqlite_schema'`))
	pageSize := must(queryValue[int](s.db, `PRAGMA page_size`))
	check(t, s.Close())
	path := filepath.Join(dir, FileName)
	content := must(os.ReadFile(path))
	for page := 1; page <= len(content)/pageSize; page++ {
		if !slices.Contains(schemaPages, page) {
			clear(content[(page-1)*pageSize : page*pageSize])
		}
	}
	check(t, os.WriteFile(path, content, 0o600))

	s = must(OpenBeside(dir))
	_, backlogErr := s.Front().Backlog()
	_, expiryErr := s.Expiry(time.Now(), time.Hour)
	_, sessionErr := s.Host().SessionLeftAt("session", "c1")
	spanErr := s.Front().Update(func(tx *FrontTx) error {
		_, err := tx.Inbox().SpanOf("c1")
		return err
	})
	check(t, s.Close())
	for read, err := range map[string]error{"Backlog": backlogErr, "Expiry": expiryErr, "SessionLeftAt": sessionErr, "SpanOf": spanErr} {
		if !errors.Is(err, ErrDamaged) {
			t.Errorf("%s: %v", read, err)
		}
	}
}
