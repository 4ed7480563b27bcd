package convstream

import (
	"cmp"
	"context"
	"slices"

	"github.com/botmux/botmux/internal/transcript"
)

// writeDifference appends the difference between the stream and the path: a truncation, if the
// stream has entries that the path lacks, and then the entries that the stream lacks.
func (p *projector) writeDifference(ctx context.Context, endsInHalfLine bool) error {
	path := p.reading.path
	mayBeIncomplete := path.Leaf() == transcript.Root && p.reading.branchedAt.IsZero()
	if mayBeIncomplete {
		return nil
	}
	lastShared, streamHasMore := p.compare()
	batch := draft{tip: p.tip}
	if streamHasMore || p.outline != nil {
		sharedTip, err := p.tipAt(ctx, lastShared)
		if err != nil {
			return err
		}
		batch.tip = sharedTip
	}
	if streamHasMore {
		truncation, err := p.truncation(ctx, batch.tip, endsInHalfLine)
		if err != nil || truncation == nil {
			return err
		}
		batch.records = []Record{{Kind: KindTruncated, Session: p.reading.src.Session, Truncation: truncation}}
	} else {
		p.outline = nil
		p.tip = batch.tip
	}
	return p.writeEntries(ctx, batch, path.Next(lastShared))
}

// compare returns the last entry that stream and path share, and whether the stream has entries after it.
func (p *projector) compare() (lastShared transcript.Node, streamHasMore bool) {
	path := p.reading.path
	if p.outline == nil {
		lastShared = path.LastShared(p.tip.node)
		return lastShared, lastShared != p.tip.node
	}
	for _, key := range p.outline.keys {
		n := path.Next(lastShared)
		if n == transcript.Root || path.Key(n) != key {
			return lastShared, true
		}
		lastShared = n
	}
	return lastShared, false
}

// truncation describes cutting the stream back to shared. It returns nil if the file may
// only be incomplete, since missing lines are no evidence of a rewind.
func (p *projector) truncation(ctx context.Context, shared tip, endsInHalfLine bool) (*Truncation, error) {
	leaf, err := p.reading.record(ctx, p.reading.path.Leaf())
	if err != nil {
		return nil, err
	}
	t := &Truncation{RewoundTo: shared.id, NewLeaf: leaf.ID, Reason: ReasonRewind}
	if p.outline == nil {
		return t, nil // the rewind was seen as it happened
	}
	if p.outline.session == p.reading.src.Session {
		hasNewerRecord := leaf.Time.After(p.outline.latest) || p.reading.branchedAt.After(p.outline.latest)
		startsAnew := shared.id == "" && leaf.ID != ""
		fileLostItsEnd := !p.sawOutlineLeaf && !startsAnew && !hasNewerRecord
		if fileLostItsEnd {
			return nil, nil
		}
		return t, nil
	}
	// A fork starts with a copy of the history, which may not be complete yet.
	stillCopyingHistory := endsInHalfLine && leaf.ID == shared.id
	if stillCopyingHistory {
		return nil, nil
	}
	t.Reason, err = p.rotationReason(ctx, shared)
	if err != nil {
		return nil, err
	}
	return t, nil
}

// rotationReason says why the conversation has moved to the current session.
func (p *projector) rotationReason(ctx context.Context, shared tip) (Reason, error) {
	first, err := p.reading.record(ctx, p.reading.path.Next(transcript.Root))
	if err != nil {
		return "", err
	}
	if p.reading.src.Reason != "" {
		return p.reading.src.Reason, nil
	}
	startsWithClear := first.IsClear() || !p.reading.branchedAt.IsZero()
	began := cmp.Or(first.Time, p.reading.branchedAt)
	// A resumed session may have begun with /clear too, but earlier.
	existedBefore := shared.id != "" ||
		began.Before(p.outline.latest) ||
		slices.Contains(p.earlierSessions, p.reading.src.Session)
	if startsWithClear && !existedBefore {
		return ReasonClear, nil
	}
	return ReasonResume, nil
}
