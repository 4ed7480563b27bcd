package convstream

import (
	"time"

	"github.com/botmux/botmux/internal/transcript"
)

// outline is a fold without the entries' contents. It keeps only a four-byte key for each.
type outline struct {
	keys    []transcript.Key
	session transcript.SessionID
	leaf    transcript.ID // the last entry of the fold
	latest  time.Time     // the time of the last entry that was added
}

func (o *outline) add(r Record) (err error) {
	if r.Entry != nil {
		o.leaf = r.Entry.ID
		o.latest = r.Entry.Time
	} else if r.Truncation != nil {
		o.leaf = r.RewoundTo
	}
	o.session = r.Session
	leaf := o.leaf.Key()
	o.keys, err = apply(o.keys, r, leaf, func(k transcript.Key) bool { return k == leaf })
	return err
}
