package convstream

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/support/panics"
	"github.com/botmux/botmux/internal/transcript"
)

// checkpointHead starts a checkpoint's data. The entries of the fold follow it, in blocks. All of it is in gob.
type checkpointHead struct {
	Offset  Offset
	Session transcript.SessionID
	Entries int
}

// A checkpoint is due when the stream has grown by minCheckpointGap batches and by an eighth.
// Checkpoints so become rarer as they become bigger, and their cost per batch stays level.
const (
	minCheckpointGap     = 64
	checkpointGapDivisor = 8
)

func checkpointDue(last, tail int64) bool {
	return tail-last >= max(minCheckpointGap, last/checkpointGapDivisor)
}

// span is a run of consecutive records of the log that are all entries of the fold.
type span struct {
	// from is the number of the first record, counted from 0, and to is one more than that of the last.
	from, to int
	last     transcript.ID
}

// rewindTargets returns the entries that any truncation goes back to, and the session at tail.
func rewindTargets(
	ctx context.Context, s Store, path Path, tail Offset,
) (targets map[transcript.ID]bool, session transcript.SessionID, err error) {
	targets = map[transcript.ID]bool{}
	err = replay(ctx, s, path, Start, tail, func(r Record) error {
		session = r.Session
		if r.Truncation != nil {
			targets[r.RewoundTo] = true
		}
		return nil
	})
	return targets, session, err
}

// survivingSpans finds the records that are entries of the fold at tail. A span ends at each of
// targets, so that a truncation only ever drops whole spans. There are about as many spans as rewinds.
func survivingSpans(
	ctx context.Context, s Store, path Path, tail Offset, targets map[transcript.ID]bool,
) ([]span, error) {
	var spans []span
	number := -1
	err := replay(ctx, s, path, Start, tail, func(r Record) (err error) {
		number++
		next := span{from: number, to: number + 1}
		if r.Entry != nil {
			next.last = r.Entry.ID
			newest := len(spans) - 1
			extendsNewest := newest >= 0 && spans[newest].to == number && !targets[spans[newest].last]
			if extendsNewest {
				next.from = spans[newest].from
				spans = spans[:newest]
			}
		}
		spans, err = apply(spans, r, next, func(s span) bool { return s.last == r.RewoundTo })
		return err
	})
	return spans, err
}

// writeCheckpoint copies the surviving entries out of the log, and never holds them all in memory.
func writeCheckpoint(ctx context.Context, s Store, path Path) error {
	meta, err := s.Meta(ctx, path)
	if err != nil {
		return err
	}
	targets, session, err := rewindTargets(ctx, s, path, meta.Tail)
	if err != nil {
		return err
	}
	spans, err := survivingSpans(ctx, s, path, meta.Tail, targets)
	if err != nil {
		return err
	}
	if len(spans) == 0 {
		return nil // readers get a checkpoint as a batch, and a batch cannot be empty
	}
	head := checkpointHead{Offset: meta.Tail, Session: session}
	for _, s := range spans {
		head.Entries += s.to - s.from
	}
	label := Checkpoint{Offset: meta.Tail, Version: FormatVersion}
	return s.PutCheckpoint(ctx, path, label, func(w io.Writer) error {
		out := gob.NewEncoder(w)
		if err := out.Encode(head); err != nil {
			return err
		}
		return encodeSpans(ctx, s, path, meta.Tail, spans, out)
	})
}

// encodeSpans writes the entries in spans to out, in blocks of about batchBytes.
func encodeSpans(ctx context.Context, s Store, path Path, tail Offset, spans []span, out *gob.Encoder) error {
	var block []transcript.Entry
	size := 0
	number := -1
	return replay(ctx, s, path, Start, tail, func(r Record) error {
		number++
		if len(spans) == 0 || number < spans[0].from {
			return nil
		}
		if number+1 == spans[0].to {
			spans = spans[1:]
		}
		block = append(block, *r.Entry)
		size += sizeOf(*r.Entry)
		isLastEntry := len(spans) == 0
		if size < batchBytes && !isLastEntry {
			return nil
		}
		err := out.Encode(block)
		block = block[:0]
		size = 0
		return err
	})
}

// readCheckpoint visits the entries of the stream's checkpoint and returns its offset. If there
// is no usable checkpoint it returns Start, and the caller must discard whatever was visited.
func readCheckpoint(ctx context.Context, s Store, log *zap.Logger, path Path, tail Offset, visit func(Record)) Offset {
	var head checkpointHead
	err := s.Checkpoint(ctx, path, tail, func(c Checkpoint, data io.Reader) error {
		switch {
		case c.Version != FormatVersion:
			return fmt.Errorf("it has format %d", c.Version)
		case c.Offset.Incarnation != tail.Incarnation:
			return errors.New("it is of an earlier stream")
		}
		in := gob.NewDecoder(data)
		if err := in.Decode(&head); err != nil {
			return err
		}
		if head.Offset != c.Offset {
			return errors.New("its data is of another offset")
		}
		for left := head.Entries; left > 0; {
			var block []transcript.Entry
			if err := errors.Join(ctx.Err(), in.Decode(&block)); err != nil {
				return err
			}
			for i := range block {
				visit(Record{Kind: KindEntry, Session: head.Session, Entry: &block[i]})
			}
			left -= len(block)
		}
		return nil
	})
	if err == nil {
		return head.Offset
	}
	if ctx.Err() == nil {
		log.Warn("replaying a stream from its start: its checkpoint is unusable",
			zap.String("stream", string(path)), zap.Error(err))
	}
	return Start
}

// queueCheckpointIfDue never blocks.
func (p *Projections) queueCheckpointIfDue(w *writer) {
	if !checkpointDue(w.checkpointed, w.claim.Tail.Count) {
		return
	}
	select {
	case p.checkpoints <- w.path:
		w.checkpointed = w.claim.Tail.Count
	default: // the queue is full, and the checkpoint will still be due next time
	}
}

// writeCheckpoints writes the queued checkpoints, one at a time, until ctx ends.
func (p *Projections) writeCheckpoints(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case path := <-p.checkpoints:
			err := panics.AsError(func() error { return writeCheckpoint(ctx, p.store, path) })
			noLongerNeeded := ctx.Err() != nil || errors.Is(err, ErrNotFound)
			if err != nil && !noLongerNeeded {
				p.log.Warn("no checkpoint: the stream will be slower to open",
					zap.String("stream", string(path)), zap.Error(err))
			}
		}
	}
}
