package store

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/chat"
)

// fixture is a store whose every error ends the test.
type fixture struct {
	*Store
	t *testing.T
}

func newFixture(t *testing.T) fixture { return openFixture(t, t.TempDir()) }

func openFixture(t *testing.T, dir string) fixture {
	t.Helper()
	s, err := Open(dir)
	check(t, err)
	t.Cleanup(func() { check(t, s.Close()) })
	return fixture{s, t}
}

func check(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func (f fixture) updateFront(change func(*FrontTx) error) {
	f.t.Helper()
	check(f.t, f.Front().Update(change))
}

func (f fixture) updateHost(change func(*HostTx) error) {
	f.t.Helper()
	check(f.t, f.Host().Update(change))
}

// ask runs a query that needs a transaction.
func ask[T any](f fixture, query func(*FrontTx) (T, error)) (answer T) {
	f.t.Helper()
	f.updateFront(func(tx *FrontTx) (err error) {
		answer, err = query(tx)
		return err
	})
	return answer
}

// must returns the result of a query that cannot fail in a test.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func expect[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

// names joins a name for each row.
func names[Row any, Name ~string](rows []Row, nameOf func(Row) Name) string {
	var all []string
	for _, row := range rows {
		all = append(all, string(nameOf(row)))
	}
	return strings.Join(all, " ")
}

func itself(id chat.ConversationID) chat.ConversationID { return id }

func at(minute int) time.Time { return time.UnixMilli(1798200000005 + 60_000*int64(minute)) }

// execIn runs SQL in a database that no store has open.
func execIn(dir, script string) error {
	db, err := connect(dir, "")
	if err != nil {
		return err
	}
	_, err = db.Exec(script)
	return errors.Join(err, db.Close())
}
