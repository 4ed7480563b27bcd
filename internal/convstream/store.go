// Package convstream keeps each conversation's active path as an append-only
// log that anyone can tail by offset.
//
// The agent's transcript is the source, and the stream is derived from it, which is
// called projecting. A stream is a list of batches of records. Each record adds
// an entry to the path or cuts the path back. Applying them in order is called
// folding, and gives the active path, whatever crashed in between.
//
// What lies at an offset never changes, so a reader that resumes misses and repeats
// nothing. A stream has one writer at a time. Each claim of the stream opens a new
// epoch and fences out the earlier writers: their appends are refused.
//
// Answers reach the chat without this package, so a failure here does not affect them.
package convstream

import (
	"context"
	"errors"
	"io"
	"net/url"
	"strings"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/transcript"
)

// FormatVersion is the layout of streams, checkpoints and snapshots. Any other is refused.
const FormatVersion = 1

// The number of batches in one read.
const (
	DefaultReadLimit = 100
	MaxReadLimit     = 1000
)

// The ways in which a store refuses. A refused call changes nothing.
var (
	ErrNotFound            = errors.New("no such stream")
	ErrFenced              = errors.New("another producer has claimed the stream")
	ErrIncarnationMismatch = errors.New("the stream was deleted and created again")
	ErrSequenceConflict    = errors.New("the batch is neither the next one nor an exact retry")
	ErrIdentityConflict    = errors.New("the stream belongs to another conversation")
	ErrEmptyBatch          = errors.New("a batch needs a record")
	ErrBadOffset           = errors.New("malformed offset: use -1, now, or an offset that the stream gave you")
	ErrOffsetGone          = errors.New("the offset is not in this stream: read again from -1")
	ErrFormatVersion       = errors.New("the stream was written by another release of botmux: use that release")
	ErrCorrupt             = errors.New("the stream is damaged")
	ErrReplaced            = errors.New("the file of the streams was removed or replaced")
	ErrNoTranscript        = errors.New("the stream is lost, and there is no transcript to rebuild it from")
)

type (
	// Path is a stream's name in a store.
	Path string
	// ProducerID names a writer.
	ProducerID string
	// Kind says what a record is.
	Kind string
	// Reason says why a path was cut.
	Reason string
)

const pathPrefix = "conversations/"

// PathOf names a conversation's stream. Its shape is part of the format.
func PathOf(conv chat.ConversationID) Path {
	return Path(pathPrefix + url.PathEscape(string(conv)))
}

// ConversationOf is the inverse of PathOf.
func ConversationOf(path Path) (chat.ConversationID, error) {
	id, err := url.PathUnescape(strings.TrimPrefix(string(path), pathPrefix))
	return chat.ConversationID(id), err
}

// The kinds of record.
const (
	KindEntry     Kind = "entry"
	KindTruncated Kind = "truncated"
)

// The reasons that the projector finds by itself. A Source may give others.
const (
	ReasonRewind Reason = "rewind"
	ReasonClear  Reason = "clear"
	ReasonResume Reason = "resume"
)

// Record either adds an entry to the path or cuts the path back.
type Record struct {
	Kind Kind `json:"kind"`
	// Session is the transcript that the path stands for from this record on.
	Session transcript.SessionID `json:"session,omitempty"`
	Entry   *transcript.Entry    `json:"entry,omitempty"`
	*Truncation
}

// Truncation tells readers to drop every entry after RewoundTo, or all if it is empty.
type Truncation struct {
	RewoundTo transcript.ID `json:"rewoundTo"`
	// NewLeaf ends the new path. It may arrive in a later batch.
	NewLeaf transcript.ID `json:"newLeafId"`
	Reason  Reason        `json:"reason"`
}

// Submission names the chat message that owns a batch's turn, and the prompt that carried it.
type Submission struct {
	Message chat.MessageID `json:"submissionId"`
	Attempt transcript.ID  `json:"attemptId"`
}

// Batch is the unit of the log: its records are stored together or not at all.
type Batch struct {
	// Offset is the position just behind the batch.
	Offset     Offset     `json:"offset"`
	Submission Submission `json:"submission,omitzero"`
	Records    []Record   `json:"records"`
}

// Page is the result of one read.
type Page struct {
	Batches []Batch
	// Next is where the following read starts.
	Next     Offset
	UpToDate bool
}

// Claim is the right to append, at one place in one epoch.
type Claim struct {
	Producer ProducerID `json:"producerId"`
	Epoch    int64      `json:"producerEpoch"`
	// Sequence numbers the next batch within the epoch.
	Sequence int64 `json:"nextProducerSequence"`
	// Tail is the end of the stream, and names its incarnation.
	Tail Offset `json:"nextOffset"`
}

// Meta describes a stream and its latest claim, which is empty at first.
type Meta struct {
	Version      int                 `json:"formatVersion"`
	Conversation chat.ConversationID `json:"identity"`
	Claim
}

// Checkpoint labels a disposable copy of the fold at an offset. Its data can be
// as big as the conversation, so it is written and read as a stream of bytes.
type Checkpoint struct {
	Offset  Offset `json:"offset"`
	Version int    `json:"formatVersion"`
}

// Store holds streams. It is safe for concurrent use, and keeps its own copy of everything.
type Store interface {
	// Create makes sure that the stream exists.
	Create(ctx context.Context, path Path, conv chat.ConversationID) error
	// Acquire opens a new epoch, which fences out every earlier claim.
	Acquire(ctx context.Context, path Path, producer ProducerID) (Claim, error)
	// Append commits one batch at the claim's sequence and returns its offset.
	// An exact retry within the epoch returns the same offset and writes nothing.
	Append(ctx context.Context, path Path, claim Claim, sub Submission, records []Record) (Offset, error)
	// Read returns up to limit batches that lie after from.
	Read(ctx context.Context, path Path, from Offset, limit int) (Page, error)
	// Meta describes the stream, or returns ErrNotFound.
	Meta(ctx context.Context, path Path) (Meta, error)
	// List names the conversations that have a stream, sorted.
	List(ctx context.Context) ([]chat.ConversationID, error)
	// PutCheckpoint replaces the stream's one checkpoint, unless write fails.
	PutCheckpoint(ctx context.Context, path Path, c Checkpoint, write func(io.Writer) error) error
	// Checkpoint calls read if there is one at or before the offset, which may be Now.
	// If the data is damaged it returns an error, and the caller must discard what read has seen.
	Checkpoint(ctx context.Context, path Path, atOrBefore Offset, read func(Checkpoint, io.Reader) error) error
	// Delete removes all of the stream, if there is one.
	Delete(ctx context.Context, path Path) error
	// Subscribe calls listener after every append to, and deletion of, the stream
	// by this process. The listener runs on the writer's goroutine and must not block.
	Subscribe(path Path, listener func()) (unsubscribe func())
}
