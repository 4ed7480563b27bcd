package store

import (
	"time"

	"github.com/botmux/botmux/internal/chat"
)

// Listing is the overview of a conversation that may be closed, with the person who sent its first input.
type Listing struct {
	Overview
	Closed  time.Time
	Starter chat.Principal
}

// selectListings leaves out the conversations that never opened, which have no home.
const selectListings = `SELECT ` + overviewColumns + `, closed, coalesce((
		SELECT iif(json_valid(content), content -> 'from', NULL) FROM inputs
		WHERE seq = (SELECT min(seq) FROM inputs WHERE conversation = conversations.id)), '{}')
	FROM conversations WHERE home_chat != '' `

func (l *Listing) columns() []any {
	return append(l.Overview.columns(), millis{&l.Closed}, asJSON(&l.Starter))
}

// Listings returns the given conversations, the open ones that were used last and the ones that were
// closed last. Of each of the latter two it returns as many as limit says, or all if that is negative.
func (h Host) Listings(ids []chat.ConversationID, limit int) ([]Listing, error) {
	return queryRows(h.db, failOnUnreadable[Listing], selectListings+`AND rowid IN (
		SELECT conversations.rowid FROM json_each(?1) CROSS JOIN conversations ON conversations.id = value
		UNION ALL SELECT * FROM (SELECT rowid FROM conversations WHERE closed = 0 AND home_chat != '' ORDER BY active DESC LIMIT ?2)
		UNION ALL SELECT * FROM (SELECT rowid FROM conversations WHERE closed != 0 AND home_chat != '' ORDER BY closed DESC LIMIT ?2))`,
		asJSON(&ids), limit)
}
