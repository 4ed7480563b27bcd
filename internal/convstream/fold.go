package convstream

import (
	"context"
	"fmt"
	"slices"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/transcript"
)

// Fold is the path that a stream describes at an offset. The zero value is its start.
type Fold struct {
	Offset  Offset
	Session transcript.SessionID
	Entries []*transcript.Entry
}

// Apply moves the fold past one batch. After an error the fold must be discarded.
func (f *Fold) Apply(b Batch) (err error) {
	f.Entries = slices.Grow(f.Entries, len(b.Records))
	for _, r := range b.Records {
		f.Entries, err = apply(f.Entries, r, r.Entry, func(e *transcript.Entry) bool { return e.ID == r.RewoundTo })
		if err != nil {
			return fmt.Errorf("at %s: %w", b.Offset, err)
		}
		f.Session = r.Session
	}
	f.Offset = b.Offset
	return nil
}

// apply applies one record to a path, and returns the new path. T is whatever the caller keeps of an entry.
// An entry record appends entry. A truncation cuts the path back to the last element for which isTarget holds.
func apply[T any](path []T, r Record, entry T, isTarget func(T) bool) ([]T, error) {
	switch {
	case r.Kind == KindEntry && r.Entry != nil:
		return append(path, entry), nil
	case r.Kind != KindTruncated || r.Truncation == nil:
		return nil, fmt.Errorf("%w: unreadable record of kind %q", ErrCorrupt, r.Kind)
	case r.RewoundTo == "":
		return nil, nil
	}
	for i := len(path) - 1; i >= 0; i-- {
		if isTarget(path[i]) {
			return path[:i+1], nil
		}
	}
	return nil, fmt.Errorf("%w: rewound to %q, which is not on the path", ErrCorrupt, r.RewoundTo)
}

// ReadFromFold is Store.Read, but from Start it takes a short cut if there is a
// sound checkpoint: the first batch is then made up of the entries that survive
// at the checkpoint's offset.
func ReadFromFold(ctx context.Context, s Store, log *zap.Logger, path Path, from Offset, limit int) (Page, error) {
	if from != Start {
		return s.Read(ctx, path, from, limit)
	}
	meta, err := s.Meta(ctx, path)
	if err != nil {
		return Page{}, err
	}
	var first Batch
	first.Offset = readCheckpoint(ctx, s, log, path, meta.Tail, func(r Record) {
		if len(first.Records) == cap(first.Records) {
			// Double the capacity. append grows a long slice in smaller steps, and copies it too often.
			first.Records = slices.Grow(first.Records, len(first.Records))
		}
		first.Records = append(first.Records, r)
	})
	if first.Offset == Start {
		return s.Read(ctx, path, Start, limit)
	}
	limit = clampLimit(limit)
	if limit == 1 {
		return Page{Batches: []Batch{first}, Next: first.Offset, UpToDate: first.Offset == meta.Tail}, nil
	}
	page, err := s.Read(ctx, path, first.Offset, limit-1)
	if err != nil {
		return Page{}, err
	}
	page.Batches = append([]Batch{first}, page.Batches...)
	return page, nil
}

// Load folds a whole stream, by way of its checkpoint.
func Load(ctx context.Context, s Store, log *zap.Logger, path Path) (Fold, error) {
	return fold(func(from Offset) (Page, error) { return ReadFromFold(ctx, s, log, path, from, DefaultReadLimit) })
}

func fold(read func(from Offset) (Page, error)) (Fold, error) {
	var f Fold
	for {
		page, err := read(f.Offset)
		if err != nil {
			return Fold{}, err
		}
		for _, b := range page.Batches {
			if err := f.Apply(b); err != nil {
				return Fold{}, err
			}
		}
		f.Offset = page.Next
		if page.UpToDate {
			return f, nil
		}
	}
}

// replayPage is how many batches replay reads at once. It is small to keep the daemon's memory low.
const replayPage = 8

// replay visits the records of the log between two offsets.
func replay(ctx context.Context, s Store, path Path, from, to Offset, visit func(Record) error) error {
	for from.Count < to.Count {
		page, err := s.Read(ctx, path, from, int(min(replayPage, to.Count-from.Count)))
		if err != nil {
			return err
		}
		if page.Next.Incarnation != to.Incarnation {
			return ErrOffsetGone
		}
		for _, b := range page.Batches {
			for _, r := range b.Records {
				if err := visit(r); err != nil {
					return err
				}
			}
		}
		from = page.Next
	}
	return nil
}
