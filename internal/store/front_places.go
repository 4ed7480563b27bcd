package store

import (
	"time"

	"github.com/botmux/botmux/internal/chat"
)

// Place is a chat or a thread whose history catch-up lists. Its times are by Lark's clock.
type Place struct {
	Place chat.Place
	// Active is when it was last used.
	Active time.Time
	// ListedUntil is the time up to which all of its messages have been admitted. It is zero until the first listing.
	ListedUntil time.Time
	// HeardUntil says that, from then until this time, the long connection was up.
	HeardUntil time.Time
}

const selectPlaces = `SELECT chat, thread, direct, active, watermark, heard_until FROM places `

func (p *Place) columns() []any {
	return []any{&p.Place.Chat, &p.Place.Thread, &p.Place.Direct, millis{&p.Active}, millis{&p.ListedUntil}, millis{&p.HeardUntil}}
}

// PlacesTx is the part of a transaction that is about the chats and threads whose history is listed.
type PlacesTx struct{ *transaction }

// Places returns that part.
func (t *FrontTx) Places() PlacesTx { return PlacesTx{t.transaction} }

// Upsert adds a place that has been in use since the given time, or notes that it still is.
func (t PlacesTx) Upsert(p chat.Place, at time.Time) error {
	return t.exec(`INSERT INTO places (chat, thread, direct, watermark, heard_until, active) VALUES (?1, ?2, ?3, 0, ?4, ?4)
		ON CONFLICT DO UPDATE SET active = max(active, ?4)`, p.Chat, p.Thread, p.Direct, at.UnixMilli())
}

// MarkListed notes that all of a place's history up to the given time has been admitted.
func (t PlacesTx) MarkListed(p chat.Place, until time.Time) error {
	return t.exec(`UPDATE places SET watermark = ? WHERE chat = ? AND thread = ?`, until.UnixMilli(), p.Chat, p.Thread)
}

// MarkHeard notes that a group has had no gap from its last listing until the given time.
func (t PlacesTx) MarkHeard(group chat.ChatID, until time.Time) error {
	return t.exec(`UPDATE places SET heard_until = ?1 WHERE chat = ?2 AND thread = '' AND heard_until < ?1`, until.UnixMilli(), group)
}

// IsDirectChat reports whether a chat is known to be a direct one.
func (t PlacesTx) IsDirectChat(id chat.ChatID) (bool, error) {
	return queryValue[bool](t.tx, `SELECT direct FROM places WHERE chat = ? AND thread = ''`, id)
}

// Place returns one place, or nil if it is none that is listed.
func (f Front) Place(p chat.Place) (*Place, error) {
	return queryRow[Place](f.db, selectPlaces+`WHERE chat = ? AND thread = ?`, p.Chat, p.Thread)
}

// Places returns the chats, and the threads that were in use after the given time.
func (f Front) Places(activeAfter time.Time) ([]Place, error) {
	skip := func(p Place, err error) error { return f.skipUnreadable("the chat "+string(p.Place.Chat), err) }
	return queryRows(f.db, skip, selectPlaces+`WHERE thread = '' OR active > ? ORDER BY chat, thread`, activeAfter.UnixMilli())
}

// HistoryStart is when this database began to keep track of messages. Of an
// earlier message it cannot tell whether it has run.
func (f Front) HistoryStart() (time.Time, error) {
	at, err := queryValue[int64](f.db, `SELECT at FROM history_start`)
	return time.UnixMilli(at), err
}

// UseLarksClock corrects, once, the times that were stored by our clock before Lark's was known.
// A watermark may be by either, so it is only ever moved back.
func (t PlacesTx) UseLarksClock(larkAhead time.Duration) error {
	return t.exec(`
		UPDATE places SET watermark = max(0, watermark + min(0, ?1)) WHERE NOT (SELECT is_by_lark FROM history_start);
		UPDATE history_start SET at = iif(at = 0, 0, at + ?1), is_by_lark = 1 WHERE NOT is_by_lark`, larkAhead.Milliseconds())
}
