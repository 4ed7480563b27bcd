package store

import "github.com/botmux/botmux/internal/chat"

// GuestsTx is the part of a transaction that is about the people who were let in with /allow.
type GuestsTx struct{ *transaction }

// Guests returns that part.
func (t *FrontTx) Guests() GuestsTx { return GuestsTx{t.transaction} }

// Has reports whether a person was let in with /allow.
func (t GuestsTx) Has(id chat.UserID) (bool, error) {
	return queryValue[bool](t.tx, `SELECT 1 FROM guests WHERE id = ?`, id)
}

// Add lets a person in.
func (t GuestsTx) Add(id chat.UserID) error {
	return t.exec(`INSERT OR IGNORE INTO guests VALUES (?)`, id)
}

// Remove undoes Add.
func (t GuestsTx) Remove(id chat.UserID) error {
	return t.exec(`DELETE FROM guests WHERE id = ?`, id)
}
