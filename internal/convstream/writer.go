package convstream

import (
	"context"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
)

// writer is the one producer of a stream.
type writer struct {
	store Store
	log   *zap.Logger
	path  Path
	claim Claim
	// renewed says that an epoch was opened for a truncation that has not been written yet.
	renewed bool
	// checkpointed is the count of batches at the last checkpoint.
	checkpointed int64
}

// newWriter creates the stream if need be, and claims it. Any earlier writer can no longer append.
func newWriter(ctx context.Context, store Store, log *zap.Logger, conv chat.ConversationID, producer ProducerID) (*writer, error) {
	path := PathOf(conv)
	if err := store.Create(ctx, path, conv); err != nil {
		return nil, err
	}
	claim, err := store.Acquire(ctx, path, producer)
	if err != nil {
		return nil, err
	}
	return &writer{store: store, log: log, path: path, claim: claim}, nil
}

// outline folds the stream up to the tail of our claim.
func (w *writer) outline(ctx context.Context) (*outline, error) {
	o := new(outline)
	from := readCheckpoint(ctx, w.store, w.log, w.path, w.claim.Tail, func(r Record) {
		_ = o.add(r) // a checkpoint holds only entries, and adding an entry cannot fail
	})
	if from == Start {
		*o = outline{} // the checkpoint may have turned out to be damaged halfway
	}
	w.checkpointed = from.Count
	return o, replay(ctx, w.store, w.path, from, w.claim.Tail, o.add)
}

// write appends a batch, in a new epoch if it starts with a truncation.
// After an error it must be given the same batch again.
func (w *writer) write(ctx context.Context, sub Submission, records []Record) error {
	if records[0].Kind == KindTruncated && !w.renewed {
		if err := w.claimAs(ctx, w.claim.Producer); err != nil {
			return err
		}
		w.renewed = true
	}
	tail, err := w.store.Append(ctx, w.path, w.claim, sub, records)
	if err != nil {
		return err
	}
	w.claim.Sequence++
	w.claim.Tail = tail
	w.renewed = false
	return nil
}

// claimAs opens the next epoch under a producer's id. Acquire always succeeds, so claimAs has to
// check for itself that no other writer has claimed the stream, both before and after.
func (w *writer) claimAs(ctx context.Context, producer ProducerID) error {
	meta, err := w.store.Meta(ctx, w.path)
	switch {
	case err != nil:
		return err
	case meta.Tail.Incarnation != w.claim.Tail.Incarnation:
		return ErrIncarnationMismatch
	case meta.Producer != w.claim.Producer:
		return ErrFenced
	}
	claim, err := w.store.Acquire(ctx, w.path, producer)
	if err != nil {
		return err
	}
	if claim.Epoch != meta.Epoch+1 || claim.Tail != w.claim.Tail {
		return ErrFenced
	}
	w.claim = claim
	return nil
}
