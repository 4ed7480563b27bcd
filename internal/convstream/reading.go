package convstream

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"time"

	"github.com/botmux/botmux/internal/transcript"
)

// reading is how far one history has been read. It keeps the active path, but none of its texts.
type reading struct {
	src Source
	// history is src's, or nil if that has not been opened yet.
	history transcript.History
	// path is the active path of src, as read up to the offset readTo. It is nil until begin is called.
	path   *transcript.Path
	readTo int64
	// branchedAt is the time of the path's last transcript.KindBranch, or zero.
	branchedAt time.Time
	// schedule keeps the turns of other sessions' scheduled tasks off the path.
	schedule transcript.Schedule
}

// setSource keeps what has been read. If the file is in a new place, it is opened again there.
func (rd *reading) setSource(src Source) {
	if src.Path != rd.src.Path {
		rd.history = nil
	}
	rd.src = src
}

func (rd *reading) hasBegun() bool { return rd.path != nil }

// begin prepares to read the history from its start.
func (rd *reading) begin() {
	*rd = reading{src: rd.src, history: rd.history, path: new(transcript.Path)}
}

// discard forgets what has been read, and has the history opened again.
func (rd *reading) discard() { *rd = reading{src: rd.src} }

// backlog is the number of bytes that are left to read of src.
func (rd *reading) backlog(src Source) int64 {
	goesOn := rd.hasBegun() && src.continues(rd.src)
	history := rd.history
	if !goesOn || history == nil {
		opened, err := src.Format.Open(src.Path)
		if err != nil {
			return 0 // the projection will meet the same error, and report it
		}
		history = opened
	}
	size, _ := history.Size(src.End) // the same goes for this error
	if goesOn {
		return size - rd.readTo
	}
	return size
}

// size opens the history if need be, and returns where the conversation's part of it ends.
func (rd *reading) size() (int64, error) {
	if rd.history == nil {
		history, err := rd.src.Format.Open(rd.src.Path)
		if err != nil {
			return 0, err
		}
		rd.history = history
	}
	return rd.history.Size(rd.src.End)
}

// extend adds the new records to the path, and calls added after each.
// It stops at size, because what is written later may come from another process.
func (rd *reading) extend(ctx context.Context, size int64, isOurs func(transcript.Record) bool, added func(transcript.Record)) error {
	isAtEnd := rd.src.End > 0 && rd.readTo >= size
	if isAtEnd {
		return nil
	}
	end, err := rd.history.Skim(rd.readTo, func(r transcript.Record) bool {
		if r.Kind == transcript.KindBranch {
			rd.branchedAt = r.Time
		}
		rd.path.Add(rd.schedule.Sift(r), isOurs(r))
		added(r)
		wantsNextLine := r.End < size && ctx.Err() == nil
		return wantsNextLine || !r.EndsLine()
	})
	rd.readTo = end
	return cmp.Or(err, ctx.Err())
}

// record reads one entry's record from the file again.
func (rd *reading) record(ctx context.Context, n transcript.Node) (transcript.Record, error) {
	var found transcript.Record
	err := rd.walk(ctx, n, n, func(_ transcript.Node, r transcript.Record) error {
		found = r
		return nil
	})
	return found, err
}

// walk reads the entries of the path from first to last from the file again, since the path keeps no texts.
// It returns transcript.ErrRewritten if they are no longer where they were.
func (rd *reading) walk(
	ctx context.Context,
	first, last transcript.Node,
	visit func(transcript.Node, transcript.Record) error,
) error {
	if first == transcript.Root {
		return nil
	}
	n := first
	reachedLast := false
	var visitErr error
	_, readErr := rd.history.Skim(rd.path.Offset(first), func(r transcript.Record) bool {
		if r.Offset < rd.path.Offset(n) {
			return true // this record is not an entry of the path
		}
		if r.ID.Key() != rd.path.Key(n) {
			return !r.EndsLine() // the entry may be another record of this line
		}
		visitErr = cmp.Or(visit(n, r), ctx.Err())
		reachedLast = n == last
		if visitErr != nil || reachedLast {
			return false
		}
		n = rd.path.Next(n)
		return true
	})
	if err := cmp.Or(readErr, visitErr); err != nil {
		return err
	}
	if !reachedLast {
		return transcript.ErrRewritten
	}
	return nil
}

// isFileError reports whether err comes from reading the transcript.
func isFileError(err error) bool {
	return errors.As(err, new(*fs.PathError)) || errors.Is(err, transcript.ErrRewritten)
}
