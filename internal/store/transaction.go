package store

import (
	"database/sql"
	"fmt"
)

// FrontTx is a transaction on the front's tables. The larger subjects each have a part of
// their own, as in tx.Inbox().Add(message). All parts are committed together.
type FrontTx struct{ *transaction }

// HostTx is a transaction on the host's tables.
type HostTx struct{ *transaction }

// Update stores all that change does to the front's tables, or nothing if it fails.
// There is one connection, so change must not call the store's own methods.
func (f Front) Update(change func(*FrontTx) error) error {
	return f.update(func(t *transaction) error { return change(&FrontTx{t}) })
}

// Update is Front.Update for the host's tables.
func (h Host) Update(change func(*HostTx) error) error {
	return h.update(func(t *transaction) error { return change(&HostTx{t}) })
}

// transaction runs statements, and remembers whom to wake once they are committed.
type transaction struct {
	database *database
	tx       *sql.Tx
	signals  []chan struct{}
}

// update runs change in one transaction, and commits it unless change fails.
func (d *database) update(change func(*transaction) error) error {
	t := &transaction{database: d}
	err := t.run(change)
	if isStorageFailure(err) {
		d.troubles.noteFailure(err)
	}
	if err != nil {
		return err
	}
	for _, signal := range t.signals {
		select {
		case signal <- struct{}{}:
		default:
		}
	}
	return nil
}

func (t *transaction) run(change func(*transaction) error) error {
	tx, err := t.database.db.Begin()
	if err != nil {
		return fmt.Errorf("use the database: %w", err)
	}
	defer tx.Rollback() //nolint:errcheck // it does nothing after a commit
	t.tx = tx
	if err := change(t); err != nil {
		return err
	}
	if err := tx.Commit(); err != nil {
		return fmt.Errorf("commit to the database: %w", err)
	}
	return nil
}

func (t *transaction) signalAfterCommit(signal chan struct{}) { t.signals = append(t.signals, signal) }

func (t *transaction) exec(statement string, args ...any) error {
	_, err := t.tx.Exec(statement, args...)
	return err
}

// execChanges runs a statement, and reports whether it changed a row.
func (t *transaction) execChanges(statement string, args ...any) (bool, error) {
	result, err := t.tx.Exec(statement, args...)
	if err != nil {
		return false, err
	}
	changed, err := result.RowsAffected()
	return changed > 0, err
}
