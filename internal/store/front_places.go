package store

import (
	"time"

	"github.com/botmux/botmux/internal/chat"
)

// Place is a chat or a thread whose history catch-up lists.
type Place struct {
	Place chat.Place
	// ListedUntil is the time up to which all of its messages have been admitted.
	ListedUntil time.Time
}

func (p *Place) columns() []any {
	return []any{&p.Place.Chat, &p.Place.Thread, &p.Place.Direct, millis{&p.ListedUntil}}
}

// UpsertPlace adds a place that is to be listed from the given time on, or notes that it is still in use.
func (t *FrontTx) UpsertPlace(p chat.Place, at time.Time) error {
	return t.exec(`INSERT INTO places (chat, thread, direct, watermark, active) VALUES (?1, ?2, ?3, ?4, ?4)
		ON CONFLICT DO UPDATE SET active = max(active, ?4)`, p.Chat, p.Thread, p.Direct, at.UnixMilli())
}

// MarkListed notes that all of a place's history up to the given time has been admitted.
func (t *FrontTx) MarkListed(p chat.Place, until time.Time) error {
	return t.exec(`UPDATE places SET watermark = ? WHERE chat = ? AND thread = ?`, until.UnixMilli(), p.Chat, p.Thread)
}

// Places returns the chats, and the threads that were in use after activeAfter. Those in use after busyAfter
// come first. Otherwise the longest unlisted do, so that a catch-up which is cut short goes on where it was.
func (s *Store) Places(activeAfter, busyAfter time.Time) ([]Place, error) {
	skip := func(p Place, err error) error { return s.skipUnreadable("the chat "+string(p.Place.Chat), err) }
	return queryRows(s.db, skip, `SELECT chat, thread, direct, watermark FROM places
		WHERE thread = '' OR active > ? ORDER BY active > ? DESC, watermark`, activeAfter.UnixMilli(), busyAfter.UnixMilli())
}

// HistoryStart is when this database began to keep track of messages. Of an
// earlier message it cannot tell whether it has run.
func (s *Store) HistoryStart() (time.Time, error) {
	at, err := queryValue[int64](s.db, `SELECT at FROM history_start`)
	return time.UnixMilli(at), err
}
