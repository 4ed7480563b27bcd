package convstream

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/transcript"
)

// An excerpt ends with the batch that brings it to so many entries, or to so many bytes of text.
const (
	excerptEntries = 200
	excerptBytes   = 256 << 10
)

func fillsExcerpt(entries []*transcript.Entry) bool {
	size := 0
	for _, entry := range entries {
		size += len(entry.Text)
	}
	return len(entries) >= excerptEntries || size >= excerptBytes
}

// ReadExcerpt returns a run of a path's entries, at a cost that does not grow with the stream.
// An offset of a stream that was lost gets the end of the new one, and a missing stream has no entries.
func ReadExcerpt(ctx context.Context, streams Reader, query chat.ExcerptQuery) ([]*transcript.Entry, chat.Position, error) {
	reader := excerptReader{streams: streams, path: PathOf(query.Conversation)}
	found, err := reader.read(ctx, query)
	if errors.Is(err, ErrOffsetGone) {
		found, err = reader.latest(ctx)
	}
	if errors.Is(err, ErrNotFound) || errors.Is(err, ErrNoTranscript) {
		return nil, chat.Position{Fresh: true}, nil
	}
	return found.entries, found.position, err
}

type excerpt struct {
	entries  []*transcript.Entry
	position chat.Position
}

type excerptReader struct {
	streams Reader
	path    Path
}

func (r excerptReader) read(ctx context.Context, query chat.ExcerptQuery) (excerpt, error) {
	if query.After == "" && query.Before == "" {
		return r.latest(ctx)
	}
	offset, err := ParseOffset(string(cmp.Or(query.Before, query.After)))
	if err != nil {
		return excerpt{}, err
	}
	if query.Before != "" {
		return r.before(ctx, offset)
	}
	return r.after(ctx, offset)
}

func (r excerptReader) latest(ctx context.Context) (excerpt, error) {
	meta, err := r.streams.Meta(ctx, r.path)
	if err != nil {
		return excerpt{}, err
	}
	found, err := r.before(ctx, meta.Tail)
	found.position.Fresh = true
	found.position.Next = chat.StreamOffset(meta.Tail.String())
	return found, err
}

// before returns the end of the path as that was at an offset. It reads the log backwards from there.
func (r excerptReader) before(ctx context.Context, at Offset) (excerpt, error) {
	var walk backwardWalk
	for at.Count > 0 {
		from := Offset{Incarnation: at.Incarnation, Count: max(0, at.Count-replayPage)}
		page, err := r.streams.Read(ctx, r.path, from, int(at.Count-from.Count))
		if err != nil {
			return excerpt{}, err
		}
		if page.Next != at {
			return excerpt{}, ErrOffsetGone
		}
		for _, batch := range slices.Backward(page.Batches) {
			if walk.rewoundTo == "" && fillsExcerpt(walk.entries) {
				return walk.excerpt(chat.StreamOffset(batch.Offset.String())), nil
			}
			walk.pass(batch)
			if walk.isAtRoot {
				return walk.excerpt(""), nil
			}
		}
		at = from
	}
	return walk.excerpt(""), nil
}

// after returns what the batches behind an offset do to the path, taken together.
func (r excerptReader) after(ctx context.Context, from Offset) (excerpt, error) {
	found := excerpt{position: chat.Position{Behind: true}}
	for found.position.Behind && !fillsExcerpt(found.entries) {
		page, err := r.streams.Read(ctx, r.path, from, replayPage)
		if err != nil {
			return excerpt{}, err
		}
		for _, batch := range page.Batches {
			found.add(batch)
		}
		from = page.Next
		found.position.Next = chat.StreamOffset(from.String())
		found.position.Behind = !page.UpToDate
	}
	return found, nil
}

func (e *excerpt) add(batch Batch) {
	for _, record := range batch.Records {
		switch {
		case record.Entry != nil:
			e.entries = append(e.entries, record.Entry)
		case record.Truncation != nil:
			e.cut(record.RewoundTo)
		}
	}
}

// cut drops what follows an entry. If that is not in the excerpt, the reader has to drop some of its own too.
func (e *excerpt) cut(rewoundTo transcript.ID) {
	lastKept := slices.IndexFunc(e.entries, func(entry *transcript.Entry) bool { return entry.ID == rewoundTo })
	e.entries = e.entries[:lastKept+1]
	if lastKept < 0 {
		e.position.RewoundTo = chat.EntryID(rewoundTo)
		e.position.Fresh = rewoundTo == ""
	}
}

// backwardWalk finds a path from its leaf to its root.
type backwardWalk struct {
	// entries are the latest first.
	entries []*transcript.Entry
	// rewoundTo is set while the walk is among entries that a later record has dropped.
	rewoundTo transcript.ID
	isAtRoot  bool
}

func (w *backwardWalk) pass(batch Batch) {
	for _, record := range slices.Backward(batch.Records) {
		isOnPath := record.Entry != nil && (w.rewoundTo == "" || w.rewoundTo == record.Entry.ID)
		cutsPath := record.Truncation != nil && w.rewoundTo == ""
		switch {
		case isOnPath:
			w.entries = append(w.entries, record.Entry)
			w.rewoundTo = ""
		case cutsPath && record.RewoundTo == "":
			w.isAtRoot = true
			return
		case cutsPath:
			w.rewoundTo = record.RewoundTo
		}
	}
}

func (w *backwardWalk) excerpt(earlier chat.StreamOffset) excerpt {
	slices.Reverse(w.entries)
	return excerpt{entries: w.entries, position: chat.Position{Earlier: earlier}}
}
