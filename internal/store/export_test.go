package store

import (
	"testing"

	"modernc.org/sqlite"
)

// PagesVisited counts the pages that the store's queries have looked at so far, whether cached or not.
func (s *Store) PagesVisited(t *testing.T) int {
	conn := must(s.db.Conn(t.Context()))
	defer func() { check(t, conn.Close()) }()
	var hits, misses int
	check(t, conn.Raw(func(raw any) error {
		counters := raw.(sqlite.DBStatus)
		hits, _, _ = counters.Status(sqlite.DBStatusCacheHit, false)
		misses, _, _ = counters.Status(sqlite.DBStatusCacheMiss, false)
		return nil
	}))
	return hits + misses
}
