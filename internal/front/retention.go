package front

import (
	"os"
	"time"

	"github.com/botmux/botmux/internal/front/missed"
	"github.com/botmux/botmux/internal/store"
)

// Sweep deletes what the front has of conversations that ended longer ago than
// limits.retention, and what Lark can no longer deliver a second time.
func (f *Front) Sweep() error {
	now := time.Now()
	expiry, err := f.store.Expiry(now, f.options.Config.Limits.Retention.Duration)
	if err != nil {
		return err
	}
	expired, err := f.store.ExpiredBindings(expiry)
	if err != nil {
		return err
	}
	for _, id := range expired {
		// What was fetched for another machine, and never taken there.
		if err := os.RemoveAll(f.options.Config.AttachmentDir(string(id))); err != nil {
			return err
		}
		if err := f.store.Update(func(tx *store.FrontTx) error { return tx.Bindings().Delete(id) }); err != nil {
			return err
		}
	}
	outOfReach := expiry.OlderThan(now.Add(-missed.Reach - day))
	return f.store.Update(func(tx *store.FrontTx) error { return tx.PruneFront(outOfReach) })
}
