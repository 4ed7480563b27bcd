package convstream

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/botmux/botmux/internal/chat"
)

// storage is where a store keeps its bytes: in memory, or in SQLite.
type storage interface {
	// view calls f with a stream that does not change meanwhile.
	view(ctx context.Context, path Path, f func(stream) error) error
	// update is like view, but f may change the stream. If f fails, none of its changes are kept.
	update(ctx context.Context, path Path, f func(stream) error) error
	// putCheckpoint stores what write writes. It does not block appends while write runs,
	// and stores nothing if the stream has been deleted by then.
	putCheckpoint(ctx context.Context, path Path, write func(io.Writer) error) error
}

// stream is one stored stream, inside view or update.
type stream interface {
	meta() (Meta, error) // ErrNotFound if there is none
	setMeta(Meta) error
	batches(after, n int64) ([][]byte, error)
	addBatch(position int64, data []byte) error
	checkpoint() (io.ReadCloser, error) // fs.ErrNotExist if there is none
	drop() error
}

// rules implements Store, apart from List, on top of any storage. Both stores embed it, so they behave alike.
type rules struct {
	storage storage
	listeners
}

// storedBatch is a batch without its offset, so that a retry has the same bytes.
type storedBatch struct {
	Submission Submission `json:"submission,omitzero"`
	Records    []Record   `json:"records"`
}

// ifExists wraps f so that it is called only for a stream that exists and is in our format.
func ifExists(f func(stream, Meta) error) func(stream) error {
	return func(s stream) error {
		m, err := s.meta()
		if err != nil {
			return err
		}
		if m.Version != FormatVersion {
			return fmt.Errorf("format %d: %w", m.Version, ErrFormatVersion)
		}
		return f(s, m)
	}
}

func (r *rules) Create(ctx context.Context, path Path, conv chat.ConversationID) error {
	return r.storage.update(ctx, path, func(s stream) error {
		err := ifExists(func(_ stream, m Meta) error {
			if m.Conversation != conv {
				return ErrIdentityConflict
			}
			return nil
		})(s)
		if !errors.Is(err, ErrNotFound) {
			return err
		}
		tail := Offset{Incarnation: newIncarnation()}
		return s.setMeta(Meta{Version: FormatVersion, Conversation: conv, Claim: Claim{Tail: tail}})
	})
}

func (r *rules) Acquire(ctx context.Context, path Path, producer ProducerID) (claim Claim, err error) {
	err = r.storage.update(ctx, path, ifExists(func(s stream, m Meta) error {
		claim = Claim{Producer: producer, Epoch: m.Epoch + 1, Tail: m.Tail}
		m.Claim = claim
		return s.setMeta(m)
	}))
	return claim, err
}

func (r *rules) Append(ctx context.Context, path Path, claim Claim, sub Submission, records []Record) (Offset, error) {
	if len(records) == 0 {
		return Offset{}, ErrEmptyBatch
	}
	data, err := json.Marshal(storedBatch{sub, records})
	if err != nil {
		return Offset{}, err
	}
	var at Offset
	var retried bool
	err = r.storage.update(ctx, path, ifExists(func(s stream, m Meta) error {
		isCurrentClaim := m.Epoch != 0 && claim.Epoch == m.Epoch && claim.Producer == m.Producer
		switch {
		case claim.Tail.Incarnation != m.Tail.Incarnation:
			return ErrIncarnationMismatch
		case !isCurrentClaim:
			return ErrFenced
		case claim.Sequence < 0 || claim.Sequence > m.Sequence:
			return ErrSequenceConflict
		}
		// The batches of the current epoch are the last of the log, so a sequence gives a position.
		epochStart := m.Tail.Count - m.Sequence
		at = Offset{Incarnation: m.Tail.Incarnation, Count: epochStart + claim.Sequence + 1}
		retried = claim.Sequence < m.Sequence
		if retried {
			stored, err := readBatches(s, at.Count-1, 1)
			if err == nil && !bytes.Equal(stored[0], data) {
				return ErrSequenceConflict
			}
			return err
		}
		if err := s.addBatch(at.Count, data); err != nil {
			return err
		}
		m.Sequence++
		m.Tail = at
		return s.setMeta(m)
	}))
	if err != nil {
		return Offset{}, err
	}
	if !retried {
		r.notify(path)
	}
	return at, nil
}

func (r *rules) Read(ctx context.Context, path Path, from Offset, limit int) (Page, error) {
	var page Page
	var stored [][]byte
	err := r.storage.view(ctx, path, ifExists(func(s stream, m Meta) (err error) {
		page.Next, err = from.Within(m.Tail)
		if err != nil {
			return err
		}
		left := m.Tail.Count - page.Next.Count
		n := min(left, int64(clampLimit(limit)))
		page.UpToDate = n == left
		stored, err = readBatches(s, page.Next.Count, n)
		return err
	}))
	if err != nil {
		return Page{}, err
	}
	for _, data := range stored {
		page.Next.Count++
		var b storedBatch
		if err := json.Unmarshal(data, &b); err != nil {
			return Page{}, fmt.Errorf("%w at %s: %w", ErrCorrupt, page.Next, err)
		}
		page.Batches = append(page.Batches, Batch{Offset: page.Next, Submission: b.Submission, Records: b.Records})
	}
	return page, nil
}

func clampLimit(limit int) int {
	if limit <= 0 {
		return DefaultReadLimit
	}
	return min(limit, MaxReadLimit)
}

// readBatches reads n batches, and returns ErrCorrupt if any of them is missing.
func readBatches(s stream, after, n int64) ([][]byte, error) {
	if n == 0 {
		return nil, nil
	}
	stored, err := s.batches(after, n)
	if err == nil && int64(len(stored)) != n {
		return nil, fmt.Errorf("%w: a batch after number %d is missing", ErrCorrupt, after)
	}
	return stored, err
}

func (r *rules) Meta(ctx context.Context, path Path) (meta Meta, err error) {
	err = r.storage.view(ctx, path, ifExists(func(_ stream, m Meta) error {
		meta = m
		return nil
	}))
	return meta, err
}

// PutCheckpoint stores the label and the data in a gzip frame. That is for the checksum; nothing is compressed.
func (r *rules) PutCheckpoint(ctx context.Context, path Path, c Checkpoint, write func(io.Writer) error) error {
	return r.storage.putCheckpoint(ctx, path, func(w io.Writer) error {
		frame, err := gzip.NewWriterLevel(w, gzip.NoCompression)
		if err != nil {
			return err
		}
		if err := json.NewEncoder(frame).Encode(c); err != nil {
			return err
		}
		return errors.Join(write(frame), frame.Close())
	})
}

func (r *rules) Checkpoint(
	ctx context.Context, path Path, atOrBefore Offset, read func(Checkpoint, io.Reader) error,
) error {
	var stored io.ReadCloser
	err := r.storage.view(ctx, path, ifExists(func(s stream, _ Meta) (err error) {
		stored, err = s.checkpoint()
		return err
	}))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer stored.Close()
	frame, err := gzip.NewReader(stored)
	if err != nil {
		return err
	}
	data := bufio.NewReader(frame)
	label, err := data.ReadSlice('\n')
	if err != nil {
		return err
	}
	var c Checkpoint
	if err := json.Unmarshal(label, &c); err != nil {
		return err
	}
	if atOrBefore != Now && c.Offset.Count > atOrBefore.Count {
		return nil
	}
	if err := read(c, data); err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, data) // the checksum is at the end
	return err
}

func (r *rules) Delete(ctx context.Context, path Path) error {
	if err := r.storage.update(ctx, path, stream.drop); err != nil {
		return err
	}
	r.notify(path)
	return nil
}
