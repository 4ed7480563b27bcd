package store

import "time"

// Period holds the times after After and before Before. A zero After sets no limit.
type Period struct{ After, Before time.Time }

// Holds reports whether t lies in the period.
func (p Period) Holds(t time.Time) bool { return t.After(p.After) && t.Before(p.Before) }

// Expiry returns the period whose rows have outlived the retention. For one
// retention after the upgrade that brought expiry, it spares all that is from before.
func (d *database) Expiry(now time.Time, retention time.Duration) (Period, error) {
	var upgraded time.Time
	err := d.db.QueryRow(`SELECT coalesce(max(at), 0) FROM upgrade`).Scan(millis{&upgraded})
	expiry := Period{Before: now.Add(-retention)}
	if !upgraded.Before(expiry.Before) {
		expiry.After = upgraded
	}
	return expiry, withAdvice(err)
}

// OlderThan returns the period for rows that are kept for another time than the retention. It spares what p spares.
func (p Period) OlderThan(t time.Time) Period { return Period{After: p.After, Before: t} }

// bounds are the arguments ?1 and ?2 of a query.
func (p Period) bounds() []any { return []any{p.After.UnixMilli(), p.Before.UnixMilli()} }
