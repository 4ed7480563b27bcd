package store

import "time"

// Month names a calendar month, as in "2026-01".
type Month string

// MonthOf returns the month that a time lies in, in its own time zone.
func MonthOf(t time.Time) Month { return Month(t.Format("2006-01")) }

// LarkCalls returns how many calls to Lark were saved for a month.
func (f Front) LarkCalls(month Month) (int, error) {
	return queryValue[int](f.db, `SELECT calls FROM lark_calls WHERE month = ?`, month)
}

// SaveLarkCalls replaces a month's count.
func (t *FrontTx) SaveLarkCalls(month Month, calls int) error {
	return t.exec(`INSERT OR REPLACE INTO lark_calls VALUES (?, ?)`, month, calls)
}
