package web

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/convstream"
	"github.com/botmux/botmux/internal/support/wakeup"
)

const (
	longPollTimeout = 30 * time.Second
	sseLifetime     = 60 * time.Second
	// stallTimeout is how long one write may wait for its reader.
	stallTimeout = 30 * time.Second
	// pageBatches is how many batches a response holds in memory at once.
	pageBatches = 8
)

var errBadQuery = errors.New("bad query")

// liveMode is how a reader waits for what is added. It is empty for one that does not wait.
type liveMode string

const (
	liveEvents   liveMode = "sse"
	liveLongPoll liveMode = "long-poll"
)

type streamHandler struct {
	streams Streams
	log     *zap.Logger
}

// streamRequest is one request to read a stream.
type streamRequest struct {
	streams Streams
	w       http.ResponseWriter
	r       *http.Request
	path    convstream.Path
	// at is how far the reader has got, and tail the end of the stream when last seen.
	at, tail convstream.Offset
	// hasOffset says that the reader came with an offset of one particular stream.
	hasOffset bool
	// changed is raised when the stream grows or is deleted.
	changed wakeup.Signal
	// statusSent says that it is too late to answer with an error.
	statusSent bool
}

func (h streamHandler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	req := &streamRequest{
		streams: h.streams,
		w:       w,
		r:       r,
		path:    convstream.PathOf(conversationOf(r)),
		changed: wakeup.New(),
	}
	// Subscribe before the first read, so that no append between a read and a wait is missed.
	unsubscribe := h.streams.Subscribe(req.path, req.changed.Raise)
	defer unsubscribe()
	err := req.serve()
	if errors.Is(err, convstream.ErrOffsetGone) && !req.statusSent && !req.hasOffset {
		err = req.serve() // the stream was rebuilt in the middle of a request that fits any stream
	}
	if err != nil {
		h.fail(req, err)
	}
}

// fail answers with the status that fits err, and logs the errors that are not the reader's.
func (h streamHandler) fail(req *streamRequest, err error) {
	status, text := http.StatusInternalServerError, "the stream cannot be read: see the daemon's log"
	switch {
	case errors.Is(err, errBadQuery), errors.Is(err, convstream.ErrBadOffset):
		status, text = http.StatusBadRequest, err.Error()
	case errors.Is(err, convstream.ErrNotFound):
		status, text = http.StatusNotFound, "no such conversation: /v1/conversations lists them"
	case errors.Is(err, convstream.ErrNoTranscript):
		status, text = http.StatusNotFound, err.Error()
	case errors.Is(err, convstream.ErrUnreachable):
		status, text = http.StatusServiceUnavailable, err.Error()
		req.w.Header().Set("Retry-After", "5")
	case errors.Is(err, convstream.ErrOffsetGone):
		status, text = http.StatusGone, convstream.ErrOffsetGone.Error()
	case errors.Is(err, convstream.ErrFormatVersion), errors.Is(err, convstream.ErrCorrupt):
		status, text = http.StatusConflict, err.Error() // not a 5xx, which clients would retry for ever
		h.log.Warn("a stream is unreadable", zap.String("stream", string(req.path)), zap.Error(err))
	case req.r.Context().Err() != nil: // the reader has left, or the daemon is stopping
		status, text = http.StatusServiceUnavailable, "shutting down"
		req.w.Header().Set("Retry-After", "1")
	default:
		h.log.Warn("reading a stream failed", zap.String("stream", string(req.path)), zap.Error(err))
	}
	if req.statusSent {
		panic(http.ErrAbortHandler) // break the connection, so that the response does not look complete
	}
	req.extendDeadline()
	http.Error(req.w, text, status)
}

func (req *streamRequest) serve() error {
	from, live, err := parseQuery(req.r.URL.RawQuery)
	if err != nil {
		return err
	}
	req.at = from
	req.hasOffset = from.Incarnation != ""
	if err := req.refreshTail(); err != nil {
		return err
	}
	switch {
	case req.r.Method == http.MethodHead:
		req.w.Header().Set("Content-Type", "application/json")
		req.w.Header().Set("Stream-Next-Offset", req.tail.String())
		req.extendDeadline() // a rebuild may have taken long
		return nil
	case live == liveEvents:
		return req.sendEvents()
	case live == liveLongPoll:
		ctx, cancel := context.WithTimeout(req.r.Context(), longPollTimeout)
		defer cancel()
		if err := req.wait(ctx); err != nil {
			return err
		}
		if err := req.r.Context().Err(); err != nil {
			return err
		}
		req.w.Header().Set("Stream-Cursor", req.cursor())
		if req.at == req.tail {
			req.begin(http.StatusNoContent)
			return nil
		}
	}
	withETag := from != convstream.Now
	return req.sendArray(withETag)
}

func parseQuery(raw string) (from convstream.Offset, live liveMode, err error) {
	q, err := url.ParseQuery(raw)
	if err != nil {
		return from, "", fmt.Errorf("%w: %w", errBadQuery, err)
	}
	live = liveMode(q.Get("live"))
	isKnownMode := live == liveEvents || live == liveLongPoll
	offsets := q["offset"]
	switch {
	case q.Has("live") && !isKnownMode:
		err = fmt.Errorf("%w: live must be sse or long-poll", errBadQuery)
	case len(offsets) > 1:
		err = fmt.Errorf("%w: give one offset", errBadQuery)
	case len(offsets) == 1:
		from, err = convstream.ParseOffset(offsets[0])
	case live != "":
		err = fmt.Errorf("%w: a live read needs an offset, such as -1 or now", errBadQuery)
	}
	return from, live, err
}

// refreshTail finds the tail, and checks that the reader's position still lies in the stream.
func (req *streamRequest) refreshTail() error {
	if err := req.r.Context().Err(); err != nil {
		return err
	}
	meta, err := req.streams.Meta(req.r.Context(), req.path)
	if err != nil {
		return err
	}
	req.tail = meta.Tail
	req.at, err = req.at.Within(meta.Tail)
	return err
}

// wait returns when there is something to read, or ctx has ended.
func (req *streamRequest) wait(ctx context.Context) error {
	for req.at == req.tail {
		select {
		case <-ctx.Done():
			return nil
		case <-req.changed:
		}
		if err := req.refreshTail(); err != nil {
			return err
		}
	}
	return nil
}

// nextPage returns one page of records towards the tail as JSON, joined by commas.
func (req *streamRequest) nextPage() ([]byte, error) {
	if req.at == req.tail {
		return nil, nil
	}
	limit := min(pageBatches, req.tail.Count-req.at.Count)
	page, err := req.streams.Read(req.r.Context(), req.path, req.at, int(limit))
	if err != nil {
		return nil, err
	}
	var items [][]byte
	for _, batch := range page.Batches {
		for _, record := range batch.Records {
			item, err := json.Marshal(record)
			if err != nil {
				return nil, err
			}
			items = append(items, item)
		}
	}
	req.at = page.Next
	return bytes.Join(items, []byte(",")), nil
}

// sendArray sends everything up to the tail, because a client that is not live reads one response only.
func (req *streamRequest) sendArray(withETag bool) error {
	etag := fmt.Sprintf(`"%s:%d"`, req.at, req.tail.Count)
	if withETag && req.r.Header.Get("If-None-Match") == etag {
		req.w.Header().Set("ETag", etag)
		req.begin(http.StatusNotModified)
		return nil
	}
	for {
		items, err := req.nextPage()
		if err != nil {
			return err
		}
		before, after := ",", ""
		if !req.statusSent {
			if withETag {
				req.w.Header().Set("ETag", etag)
			}
			req.w.Header().Set("Content-Type", "application/json")
			req.begin(http.StatusOK)
			before = "["
		}
		if req.at == req.tail {
			after = "]"
		}
		connected := req.send("%s%s%s", before, items, after)
		if !connected || req.at == req.tail {
			return nil
		}
	}
}

// sendEvents sends each page with its control event in one write, so that a
// connection hardly ever ends between the records and their offset.
func (req *streamRequest) sendEvents() error {
	ctx, cancel := context.WithTimeout(req.r.Context(), sseLifetime)
	defer cancel()
	for {
		items, err := req.nextPage()
		if err != nil {
			return err
		}
		if !req.statusSent {
			req.w.Header().Set("Content-Type", "text/event-stream")
			req.w.Header().Set("Cache-Control", "no-cache, no-store")
			req.statusSent = true
		}
		var data, upToDate string
		if items != nil {
			data = fmt.Sprintf("event: data\ndata:[%s]\n\n", items)
		}
		if req.at == req.tail {
			upToDate = `,"upToDate":true`
		}
		control := fmt.Sprintf(`{"streamNextOffset":%q,"streamCursor":%q%s}`, req.at, req.cursor(), upToDate)
		connected := req.send("%sevent: control\ndata:%s\n\n", data, control)
		if !connected {
			return nil
		}
		if err := req.wait(ctx); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			req.extendDeadline() // for the end of the response
			return nil
		default:
		}
	}
}

// begin sends the status and headers of a response that goes up to the tail.
func (req *streamRequest) begin(status int) {
	req.w.Header().Set("Stream-Next-Offset", req.tail.String())
	req.w.Header().Set("Stream-Up-To-Date", "true")
	req.extendDeadline()
	req.w.WriteHeader(status)
	req.statusSent = true
}

// send writes and flushes. It reports whether the reader is still there.
func (req *streamRequest) send(format string, args ...any) bool {
	req.extendDeadline()
	if _, err := fmt.Fprintf(req.w, format, args...); err != nil {
		return false
	}
	err := http.NewResponseController(req.w).Flush()
	return err == nil
}

// extendDeadline gives the next write stallTimeout to finish.
func (req *streamRequest) extendDeadline() {
	deadline := time.Now().Add(stallTimeout)
	_ = http.NewResponseController(req.w).SetWriteDeadline(deadline) // if this fails, so does the write
}
