package convstream

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/support/retry"
)

// Reader is the reading half of a Store.
type Reader interface {
	Meta(ctx context.Context, path Path) (Meta, error)
	Read(ctx context.Context, path Path, from Offset, limit int) (Page, error)
}

// ErrUnreachable is what a Remote fails with if the other machine does not answer.
var ErrUnreachable = errors.New("the stream is on another machine, which cannot be reached just now")

// remoteRead asks for a stream's Meta, or with a Limit for a page of it.
type remoteRead struct {
	Conversation chat.ConversationID `json:"conversation"`
	From         Offset              `json:"from"`
	Limit        int                 `json:"limit,omitempty"`
}

type remoteResult struct {
	Meta     Meta    `json:"meta,omitzero"`
	Batches  []Batch `json:"batches,omitempty"`
	Next     Offset  `json:"next"`
	UpToDate bool    `json:"up_to_date,omitempty"`
	// Refusal is the name of one of the refusals.
	Refusal string `json:"refusal,omitempty"`
}

// refusals are the errors that keep their identity on the way to another machine.
var refusals = map[string]error{
	"not_found":      ErrNotFound,
	"no_transcript":  ErrNoTranscript,
	"offset_gone":    ErrOffsetGone,
	"format_version": ErrFormatVersion,
	"corrupt":        ErrCorrupt,
}

// ServeRemote carries out a read that a Remote has made.
func ServeRemote(ctx context.Context, streams Reader, request json.RawMessage) (json.RawMessage, error) {
	var read remoteRead
	err := json.Unmarshal(request, &read)
	if err != nil {
		return nil, err
	}
	var result remoteResult
	if path := PathOf(read.Conversation); read.Limit == 0 {
		result.Meta, err = streams.Meta(ctx, path)
	} else {
		var page Page
		page, err = streams.Read(ctx, path, read.From, read.Limit)
		result = remoteResult{Batches: page.Batches, Next: page.Next, UpToDate: page.UpToDate}
	}
	for name, refusal := range refusals {
		if errors.Is(err, refusal) {
			return json.Marshal(remoteResult{Refusal: name})
		}
	}
	if err != nil {
		return nil, err
	}
	return json.Marshal(result)
}

// Remote is a Reader of the streams on another machine. It has ServeRemote called there, and returns the result.
type Remote func(ctx context.Context, conv chat.ConversationID, request json.RawMessage) (json.RawMessage, error)

// Meta implements Reader.
func (r Remote) Meta(ctx context.Context, path Path) (Meta, error) {
	result, err := r.call(ctx, path, remoteRead{})
	return result.Meta, err
}

// Read implements Reader. Its pages are short, since each is held in memory on both machines.
func (r Remote) Read(ctx context.Context, path Path, from Offset, limit int) (Page, error) {
	result, err := r.call(ctx, path, remoteRead{From: from, Limit: min(clampLimit(limit), replayPage)})
	return Page{Batches: result.Batches, Next: result.Next, UpToDate: result.UpToDate}, err
}

func (r Remote) call(ctx context.Context, path Path, read remoteRead) (result remoteResult, err error) {
	read.Conversation, err = ConversationOf(path)
	if err != nil {
		return result, err
	}
	request, err := json.Marshal(read)
	if err != nil {
		return result, err
	}
	response, err := r(ctx, read.Conversation, request)
	if err != nil {
		return result, err
	}
	if err := json.Unmarshal(response, &result); err != nil {
		return result, err
	}
	return result, refusals[result.Refusal]
}

// remotePoll is how often a live reader looks for more on another machine.
const remotePoll = 300 * time.Millisecond

// Subscribe calls listener every now and then, since the other machine does not say when a stream has grown.
func (r Remote) Subscribe(_ Path, listener func()) (unsubscribe func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var polling sync.WaitGroup
	polling.Go(func() {
		for retry.Sleep(ctx, remotePoll) == nil {
			listener()
		}
	})
	return func() {
		cancel()
		polling.Wait()
	}
}

// Load folds a whole stream on another machine, from its first batch.
func (r Remote) Load(ctx context.Context, path Path) (Fold, error) {
	return fold(func(from Offset) (Page, error) { return r.Read(ctx, path, from, DefaultReadLimit) })
}
