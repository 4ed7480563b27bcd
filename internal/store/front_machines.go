package store

import (
	"time"

	"github.com/botmux/botmux/internal/chat"
)

// Machine is the front's row for one of the other machines.
type Machine struct {
	chat.Machine
	SealingKey string
}

const machineColumns = `id, name, person, presence, since, profile, sealing_key`

func (m *Machine) columns() []any {
	return []any{&m.ID, &m.Name, &m.Person, &m.Presence, millis{&m.Since}, asJSON(&m.Profile), &m.SealingKey}
}

// Invitation is what a token allows: one machine may join with it, until it expires.
type Invitation struct {
	Digest string
	// Name is empty if the machine may choose its own, and Person if the machine is to be shared.
	Name    string
	Person  chat.UserID
	Expires time.Time
	UsedBy  chat.MachineID
}

func (i *Invitation) columns() []any {
	return []any{&i.Digest, &i.Name, &i.Person, millis{&i.Expires}, &i.UsedBy}
}

// FleetReader reads the front's rows about its machines.
type FleetReader struct{ db querier }

// Fleet reads outside a transaction.
func (f Front) Fleet() FleetReader { return FleetReader{f.db} }

// Machine returns one by its id, or nil. It may have been removed.
func (r FleetReader) Machine(id chat.MachineID) (*Machine, error) {
	return queryRow[Machine](r.db, `SELECT `+machineColumns+` FROM machines WHERE id = ?`, id)
}

// Members returns the machines that are in the fleet, in the order in which they joined.
func (r FleetReader) Members() ([]chat.Machine, error) {
	rows, err := queryRows(r.db, failOnUnreadable[Machine], `SELECT `+machineColumns+` FROM machines
		WHERE presence NOT IN (?, ?) ORDER BY rowid`, chat.Leaving, chat.Removed)
	var members []chat.Machine
	for _, row := range rows {
		members = append(members, row.Machine)
	}
	return members, err
}

// WithPresence returns the ids of the machines that have a presence.
func (r FleetReader) WithPresence(presence chat.Presence) ([]chat.MachineID, error) {
	return queryValues[chat.MachineID](r.db, `SELECT id FROM machines WHERE presence = ?`, presence)
}

// MachineOf returns the machine that a conversation is on. For an unknown one, that is the front's.
func (r FleetReader) MachineOf(id chat.ConversationID) (chat.MachineID, error) {
	return queryValue[chat.MachineID](r.db, `SELECT machine FROM bindings WHERE conversation = ?`, id)
}

// CountOpen counts the open conversations of a machine in one chat, or in all if that is empty.
func (r FleetReader) CountOpen(on chat.MachineID, in chat.ChatID) (int, error) {
	return queryValue[int](r.db, `SELECT count(*) FROM bindings WHERE ending = '' AND machine = ?1 AND ?2 IN ('', chat)`, on, in)
}

// OpenOn returns the open conversations of a machine.
func (r FleetReader) OpenOn(machine chat.MachineID) ([]chat.ConversationID, error) {
	return queryValues[chat.ConversationID](r.db, `SELECT conversation FROM bindings WHERE ending = '' AND machine = ?`, machine)
}

// Invitation returns the one whose secret has a digest, or nil.
func (r FleetReader) Invitation(digest string) (*Invitation, error) {
	return queryRow[Invitation](r.db, `SELECT digest, name, person, expires, used_by FROM invitations WHERE digest = ?`, digest)
}

// HasApplied reports whether the front has applied an update.
func (r FleetReader) HasApplied(key chat.UpdateKey) (bool, error) {
	return queryValue[bool](r.db, `SELECT 1 FROM applied_updates WHERE key = ?`, key)
}

// FleetTx is the part of a transaction of the front's that is about its machines.
type FleetTx struct {
	FleetReader
	t *transaction
}

// Fleet returns that part.
func (t *FrontTx) Fleet() FleetTx { return FleetTx{FleetReader{t.tx}, t.transaction} }

// AddInvitation stores a new one.
func (f FleetTx) AddInvitation(i Invitation) error {
	return f.t.exec(`INSERT INTO invitations VALUES (?, ?, ?, ?, ?)`, i.columns()...)
}

// ExpireInvitations ends the unused ones of a person.
func (f FleetTx) ExpireInvitations(person chat.UserID, at time.Time) error {
	return f.t.exec(`UPDATE invitations SET expires = min(expires, ?) WHERE person = ?`, at.UnixMilli(), person)
}

// AddMachine stores a machine, and spends the invitation with which it has joined.
func (f FleetTx) AddMachine(m Machine, invitation string) error {
	if err := f.t.exec(`UPDATE invitations SET used_by = ? WHERE digest = ?`, m.ID, invitation); err != nil {
		return err
	}
	return f.t.exec(`INSERT INTO machines (`+machineColumns+`) VALUES (?, ?, ?, ?, ?, ?, ?)`, m.columns()...)
}

// SetPresence changes a machine's presence, and reports whether it did. One that has left never comes back.
func (f FleetTx) SetPresence(id chat.MachineID, presence chat.Presence, at time.Time) (changed bool, err error) {
	before, err := queryValue[chat.Presence](f.db, `SELECT presence FROM machines WHERE id = ?`, id)
	finishesRemoval := before == chat.Leaving && presence == chat.Removed
	mayChange := before.IsMember() || finishesRemoval
	if err != nil || before == presence || !mayChange {
		return false, err
	}
	return f.t.execChanges(`UPDATE machines SET presence = ?, since = ? WHERE id = ?`, presence, at.UnixMilli(), id)
}

// MarkOnline stores what a machine says of itself. From now on it may have any of the inputs that wait for it.
func (f FleetTx) MarkOnline(id chat.MachineID, profile chat.Profile, at time.Time) error {
	if _, err := f.SetPresence(id, chat.Online, at); err != nil {
		return err
	}
	return f.t.exec(`
		UPDATE machines SET profile = ?2 WHERE id = ?1;
		UPDATE downlink SET unsent = 0 WHERE machine = ?1 AND unsent`, id, asJSON(&profile))
}

// UnsentInputs returns the inputs of a conversation that its machine is certain not to have, in order.
func (f FleetTx) UnsentInputs(id chat.ConversationID) ([]Queued[chat.Input], error) {
	return queryRows(f.db, failOnUnreadable[Queued[chat.Input]], `SELECT seq, conversation, payload FROM downlink
		WHERE unsent AND conversation = ? ORDER BY seq`, id)
}

// WithUnsentBefore returns the conversations that have an unsent message which was written before a time.
func (r FleetReader) WithUnsentBefore(written time.Time) ([]chat.ConversationID, error) {
	return queryValues[chat.ConversationID](r.db, `SELECT DISTINCT downlink.conversation FROM downlink
		CROSS JOIN inbox ON inbox.key = iif(json_valid(payload), payload ->> 'key', '') WHERE unsent AND created < ?`, written.UnixMilli())
}

// DropInput takes an input out of the downlink.
func (f FleetTx) DropInput(seq int64) error {
	return f.t.exec(`DELETE FROM downlink WHERE seq = ?`, seq)
}

// DropInputsFor empties a machine's part of the downlink.
func (f FleetTx) DropInputsFor(machine chat.MachineID) error {
	return f.t.exec(`DELETE FROM downlink WHERE machine = ?`, machine)
}

// OpenMessagesIn returns the messages that were sent to a conversation and are not settled, oldest first.
func (r FleetReader) OpenMessagesIn(id chat.ConversationID) ([]Message, error) {
	return queryRows(r.db, failOnUnreadable[Message], `SELECT `+messageColumns+` FROM inbox
		WHERE conversation = ? AND outcome = '' AND state IN (?, ?) ORDER BY created, seq`, id, Sent, Fetching)
}

// OpenMessagesOn is OpenMessagesIn for all conversations of a machine, open or not.
func (r FleetReader) OpenMessagesOn(machine chat.MachineID) ([]Message, error) {
	return queryRows(r.db, failOnUnreadable[Message], `SELECT `+messageColumns+` FROM inbox INDEXED BY inbox_open
		WHERE state != 'settled' AND state IN (?, ?) AND (SELECT machine FROM bindings WHERE bindings.conversation = inbox.conversation) = ?
		ORDER BY created, seq`, Sent, Fetching, machine)
}

// HasSentFrom reports whether a conversation was sent a message that has this target,
// or that is in the thread which the target is the start of.
func (r FleetReader) HasSentFrom(id chat.ConversationID, to chat.Target) (bool, error) {
	return queryValue[bool](r.db, `SELECT 1 FROM inbox WHERE conversation = ?1
		AND target ->> 'chat' = ?2 AND coalesce(target ->> 'direct', 0) = ?3 AND coalesce(target ->> 'root', '') = ?4
		AND ?5 IN (?4, target ->> 'reply_to') LIMIT 1`, id, to.Chat, to.Direct, to.Root, to.ReplyTo)
}
