package web

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/convstream"
)

const (
	longPollTimeout = 30 * time.Second
	sseLifetime     = 60 * time.Second
	// stallTimeout is how long one write may wait for its reader.
	stallTimeout = 30 * time.Second
	// pageBatches bounds what a response holds in memory.
	pageBatches = 8
)

var errBadQuery = errors.New("bad query")

type streamHandler struct {
	streams Streams
	log     *zap.Logger
}

// reading is one request for a stream.
type reading struct {
	streams Streams
	w       http.ResponseWriter
	r       *http.Request
	path    convstream.Path
	// at is how far the reader has got, and tail the end of the stream when last seen.
	at, tail convstream.Offset
	changed  chan struct{}
	// begun is set once the status has gone out.
	begun bool
}

func (h streamHandler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	rd := &reading{
		streams: h.streams, w: w, r: r,
		path:    convstream.PathOf(chat.ConversationID(r.PathValue("conversation"))),
		changed: make(chan struct{}, 1),
	}
	// Before the first look at the stream, so that no append falls between a look and a wait.
	defer h.streams.Subscribe(rd.path, func() {
		select {
		case rd.changed <- struct{}{}:
		default:
		}
	})()
	err := rd.serve()
	if err == nil {
		return
	}
	status, text := http.StatusInternalServerError, "the stream cannot be read: see the daemon's log"
	switch {
	case errors.Is(err, errBadQuery), errors.Is(err, convstream.ErrBadOffset):
		status, text = http.StatusBadRequest, err.Error()
	case errors.Is(err, convstream.ErrNotFound):
		status, text = http.StatusNotFound, "no such conversation: /v1/conversations lists them"
	case errors.Is(err, convstream.ErrOffsetGone):
		status, text = http.StatusGone, convstream.ErrOffsetGone.Error()
	case errors.Is(err, convstream.ErrFormatVersion), errors.Is(err, convstream.ErrCorrupt):
		status, text = http.StatusConflict, err.Error() // clients retry a 5xx for ever
		h.log.Warn("a stream is unreadable", zap.String("stream", string(rd.path)), zap.Error(err))
	case r.Context().Err() != nil: // the reader has left, or we are leaving
		status, text = http.StatusServiceUnavailable, "shutting down"
		w.Header().Set("Retry-After", "1")
	default:
		h.log.Warn("reading a stream failed", zap.String("stream", string(rd.path)), zap.Error(err))
	}
	if rd.begun {
		panic(http.ErrAbortHandler) // a response cut short must not look complete
	}
	rd.allowWrite()
	http.Error(w, text, status)
}

func (rd *reading) serve() error {
	from, live, err := parseQuery(rd.r.URL.RawQuery)
	if err != nil {
		return err
	}
	rd.at = from
	if err := rd.look(); err != nil {
		return err
	}
	switch {
	case rd.r.Method == http.MethodHead:
		rd.w.Header().Set("Content-Type", "application/json")
		rd.w.Header().Set("Stream-Next-Offset", rd.tail.String())
		return nil
	case live == "sse":
		return rd.sendEvents()
	case live == "long-poll":
		ctx, cancel := context.WithTimeout(rd.r.Context(), longPollTimeout)
		defer cancel()
		if err := rd.wait(ctx); err != nil {
			return err
		}
		if err := rd.r.Context().Err(); err != nil {
			return err
		}
		rd.w.Header().Set("Stream-Cursor", rd.cursor())
		if rd.at == rd.tail {
			rd.begin(http.StatusNoContent)
			return nil
		}
	}
	return rd.sendArray(from != convstream.Now)
}

func parseQuery(raw string) (from convstream.Offset, live string, err error) {
	q, err := url.ParseQuery(raw)
	if err != nil {
		return from, "", fmt.Errorf("%w: %w", errBadQuery, err)
	}
	live = q.Get("live")
	switch offsets := q["offset"]; {
	case q.Has("live") && live != "sse" && live != "long-poll":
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

// look finds the tail, and checks that the reader's position still lies in the stream.
func (rd *reading) look() error {
	if err := rd.r.Context().Err(); err != nil {
		return err
	}
	meta, err := rd.streams.Meta(rd.r.Context(), rd.path)
	if err != nil {
		return err
	}
	rd.tail = meta.Tail
	rd.at, err = rd.at.Within(meta.Tail)
	return err
}

// wait returns when there is something to read, or ctx has ended.
func (rd *reading) wait(ctx context.Context) error {
	for rd.at == rd.tail {
		select {
		case <-ctx.Done():
			return nil
		case <-rd.changed:
		}
		if err := rd.look(); err != nil {
			return err
		}
	}
	return nil
}

// next returns one page of records towards the tail as JSON, joined by commas.
func (rd *reading) next() ([]byte, error) {
	if rd.at == rd.tail {
		return nil, nil
	}
	page, err := rd.streams.Read(rd.r.Context(), rd.path, rd.at, int(min(pageBatches, rd.tail.Count-rd.at.Count)))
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
	rd.at = page.Next
	return bytes.Join(items, []byte(",")), nil
}

// sendArray sends everything up to the tail, because a client that is not live reads one response only.
func (rd *reading) sendArray(tagged bool) error {
	etag := fmt.Sprintf(`"%s:%d"`, rd.at, rd.tail.Count)
	if tagged && rd.r.Header.Get("If-None-Match") == etag {
		rd.w.Header().Set("ETag", etag)
		rd.begin(http.StatusNotModified)
		return nil
	}
	for {
		items, err := rd.next()
		if err != nil {
			return err
		}
		before, after := ",", ""
		if !rd.begun {
			if tagged {
				rd.w.Header().Set("ETag", etag)
			}
			rd.w.Header().Set("Content-Type", "application/json")
			rd.begin(http.StatusOK)
			before = "["
		}
		if rd.at == rd.tail {
			after = "]"
		}
		if !rd.send("%s%s%s", before, items, after) || rd.at == rd.tail {
			return nil
		}
	}
}

// sendEvents sends each page with its control event in one write, so that a
// connection hardly ever ends between the records and their offset.
func (rd *reading) sendEvents() error {
	ctx, cancel := context.WithTimeout(rd.r.Context(), sseLifetime)
	defer cancel()
	for {
		items, err := rd.next()
		if err != nil {
			return err
		}
		if !rd.begun {
			rd.w.Header().Set("Content-Type", "text/event-stream")
			rd.w.Header().Set("Cache-Control", "no-cache, no-store")
			rd.begun = true
		}
		var data, upToDate string
		if items != nil {
			data = fmt.Sprintf("event: data\ndata:[%s]\n\n", items)
		}
		if rd.at == rd.tail {
			upToDate = `,"upToDate":true`
		}
		if !rd.send("%sevent: control\ndata:{\"streamNextOffset\":%q,\"streamCursor\":%q%s}\n\n", data, rd.at, rd.cursor(), upToDate) {
			return nil
		}
		if err := rd.wait(ctx); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			rd.allowWrite() // for the end of the response
			return nil
		default:
		}
	}
}

// begin starts a response that reaches the tail.
func (rd *reading) begin(status int) {
	rd.w.Header().Set("Stream-Next-Offset", rd.tail.String())
	rd.w.Header().Set("Stream-Up-To-Date", "true")
	rd.allowWrite()
	rd.w.WriteHeader(status)
	rd.begun = true
}

// send reports whether the reader is still there.
func (rd *reading) send(format string, args ...any) bool {
	rd.allowWrite()
	_, err := fmt.Fprintf(rd.w, format, args...)
	return err == nil && http.NewResponseController(rd.w).Flush() == nil
}

func (rd *reading) allowWrite() {
	_ = http.NewResponseController(rd.w).SetWriteDeadline(time.Now().Add(stallTimeout)) // if this fails, so does the write
}

var cursorEpoch = time.Date(2024, time.October, 9, 0, 0, 0, 0, time.UTC)

// cursor keeps caches from answering a live read with an earlier one. It holds no position.
func (rd *reading) cursor() string {
	cursor := int64(time.Since(cursorEpoch) / (20 * time.Second))
	if theirs, err := strconv.ParseInt(rd.r.URL.Query().Get("cursor"), 10, 63); err == nil && theirs >= cursor {
		cursor = theirs + 1 + rand.Int64N(180)
	}
	return strconv.FormatInt(cursor, 10)
}
