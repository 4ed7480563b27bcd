package store

import (
	"time"

	"github.com/botmux/botmux/internal/chat"
)

// MarkApplied notes an update's key, and reports whether that is new.
func (t *FrontTx) MarkApplied(key chat.UpdateKey, at time.Time) (isNew bool, err error) {
	return t.execChanges(`INSERT OR IGNORE INTO applied_updates VALUES (?, ?)`, key, at.UnixMilli())
}
