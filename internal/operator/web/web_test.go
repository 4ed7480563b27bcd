package web_test

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/convstream"
	"github.com/botmux/botmux/internal/operator/web"
	"github.com/botmux/botmux/internal/transcript"
)

const (
	token  = "s3cret+/="
	link   = "link-token"
	stream = "/v1/streams/c1"
)

var path = convstream.PathOf("c1")

// site is a server with one conversation.
type site struct {
	*testing.T
	server   *web.Server
	store    *convstream.Memory
	claim    convstream.Claim
	sick     error
	machines *machines
	// linkHasExpired is about the one link, which is to c1.
	linkHasExpired atomic.Bool
}

func newSite(t *testing.T) *site {
	s := &site{T: t, store: convstream.NewMemory(zap.NewNop())}
	s.machines = &machines{streams: s.store, listings: []chat.Listing{{ID: "c1", Title: "Checkout", State: chat.Working}}}
	s.server = web.New(web.Options{
		Token: token, Streams: s.store, Machines: s.machines,
		ReadLink: func(given string) (chat.ConversationID, bool) { return "c1", given == link && !s.linkHasExpired.Load() },
		Conversations: func() []web.Conversation {
			return []web.Conversation{{ID: "c1", State: "working", Workdir: "/home/ada/code/<b>shop</b>", Pane: "%1"}}
		},
		Health:  func() error { return s.sick },
		Metrics: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "botmux_up 1") }),
	})
	s.create()
	return s
}

func (s *site) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func equal[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func (s *site) create() {
	s.check(s.store.Create(s.Context(), path, "c1"))
	var err error
	s.claim, err = s.store.Acquire(s.Context(), path, "test")
	s.check(err)
}

func (s *site) add(records ...convstream.Record) (offset string) {
	tail, err := s.store.Append(s.Context(), path, s.claim, convstream.Submission{}, records)
	s.check(err)
	s.claim.Sequence++
	return tail.String()
}

func entry(id string, role transcript.Role, text string, tools ...transcript.Tool) convstream.Record {
	return convstream.Record{Kind: convstream.KindEntry, Entry: &transcript.Entry{ID: transcript.ID(id), Role: role, Text: text, Tools: tools}}
}

func say(id string) convstream.Record { return entry(id, transcript.RoleUser, "two\nlines") }

func rewind(to transcript.ID) convstream.Record {
	return convstream.Record{Kind: convstream.KindTruncated, Truncation: &convstream.Truncation{RewoundTo: to, NewLeaf: to, Reason: convstream.ReasonRewind}}
}

// ids gives a letter or word for each record.
func ids(records []convstream.Record) (all string) {
	for _, r := range records {
		if r.Entry != nil {
			all += string(r.Entry.ID)
		} else {
			all += "<"
		}
	}
	return all
}

func (s *site) idsIn(array string) string {
	s.Helper()
	var records []convstream.Record
	s.check(json.Unmarshal([]byte(array), &records))
	return ids(records)
}

func (s *site) do(method, target string, header ...string) *httptest.ResponseRecorder {
	r := httptest.NewRequestWithContext(s.Context(), method, target, nil)
	r.Header.Set("Authorization", "Bearer "+token)
	if header != nil {
		r.Header.Set(header[0], header[1])
	}
	w := httptest.NewRecorder()
	s.server.ServeHTTP(w, r)
	return w
}

// waiting starts a request and returns once it waits, in a synctest bubble.
func (s *site) waiting(target string) <-chan *httptest.ResponseRecorder {
	done := make(chan *httptest.ResponseRecorder, 1)
	go func() { done <- s.do("GET", target) }()
	synctest.Wait()
	return done
}

// listen serves on loopback until stop is called or the test ends.
func (s *site) listen(address string) (host string, stop func()) {
	l, err := net.Listen("tcp", address)
	s.check(err)
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error, 1)
	go func() { done <- s.server.Serve(ctx, l); close(done) }()
	stop = func() { cancel(); s.check(<-done) }
	s.Cleanup(stop)
	return l.Addr().String(), stop
}

func wantHeaders(t testing.TB, w *httptest.ResponseRecorder, status int, pairs ...string) {
	t.Helper()
	equal(t, w.Code, status)
	for i := 0; i < len(pairs); i += 2 {
		equal(t, pairs[i]+": "+w.Header().Get(pairs[i]), pairs[i]+": "+pairs[i+1])
	}
}

func TestOnlyTheTokenGetsIn(t *testing.T) {
	s := newSite(t)
	for _, target := range []string{stream, "/v1/streams/none", "/v1/conversations", "/metrics", stream + "?token=" + token, list, entries, terminal} {
		for _, authorization := range []string{"", "Bearer", "Bearer wrong", "Basic " + token, token} {
			wantHeaders(t, s.do("GET", target, "Authorization", authorization), 401, "WWW-Authenticate", "Bearer")
		}
	}
	equal(t, s.do("GET", "/metrics").Body.String(), "botmux_up 1")
	equal(t, strings.HasPrefix(s.do("GET", "/v1/conversations").Body.String(), `{"conversations":[{"id":"c1","state":"working",`), true)
	s.server = web.New(web.Options{Streams: s.store})
	equal(t, s.do("GET", stream, "Authorization", "Bearer ").Code, 401)
}

func TestHealthNeedsNoTokenAndGivesNoReason(t *testing.T) {
	s := newSite(t)
	equal(t, s.do("GET", "/healthz", "Authorization", "").Code, 200)
	s.sick = errors.New("private")
	w := s.do("GET", "/healthz", "Authorization", "")
	equal(t, w.Code, 503)
	equal(t, strings.Contains(w.Body.String(), "private"), false)
}

func TestRefusals(t *testing.T) {
	s := newSite(t)
	past := string(s.claim.Tail.Incarnation) + "_0000000000000001"
	for query, status := range map[string]int{
		"?offset=": 400, "?offset=7": 400, "?offset=-1&offset=-1": 400, "?offset=%zz": 400, "?live=sse": 400, "?offset=-1&live=yes": 400,
		"x": 404, "x?offset=-1&live=sse": 404, "x?offset=now&live=long-poll": 404,
		"?offset=" + past: 410, "?live=sse&offset=0000000000000001_0000000000000000": 410,
		"?unknown=1": 200,
	} {
		equal(t, fmt.Sprint(query, " ", s.do("GET", stream+query).Code), fmt.Sprint(query, " ", status))
	}
	for _, method := range []string{"POST", "PUT", "DELETE", "OPTIONS"} {
		equal(t, s.do(method, stream).Code, 405)
	}
}

func TestCatchUp(t *testing.T) {
	s := newSite(t)
	equal(t, s.do("GET", stream).Body.String(), "[]")
	first := s.add(say("a"), say("b"))
	var tail string
	for range 150 {
		tail = s.add(rewind("a"), say("c"))
	}
	w := s.do("GET", stream)
	equal(t, s.idsIn(w.Body.String()), "ab"+strings.Repeat("<c", 150))
	wantHeaders(t, w, 200, "Content-Type", "application/json", "Stream-Next-Offset", tail, "Stream-Up-To-Date", "true",
		"Cache-Control", "no-store", "X-Content-Type-Options", "nosniff", "Cross-Origin-Resource-Policy", "same-origin",
		"Access-Control-Allow-Origin", "", "Stream-Closed", "")
	equal(t, s.idsIn(s.do("GET", stream+"?offset="+first).Body.String()), strings.Repeat("<c", 150))
	wantHeaders(t, s.do("HEAD", stream), 200, "Content-Type", "application/json", "Stream-Next-Offset", tail, "Cache-Control", "no-store")

	now := s.do("GET", stream+"?offset=now")
	equal(t, now.Body.String(), "[]")
	wantHeaders(t, now, 200, "Stream-Next-Offset", tail, "Stream-Up-To-Date", "true", "ETag", "")

	etag := w.Header().Get("ETag")
	same := s.do("GET", stream, "If-None-Match", etag)
	equal(t, [2]int{same.Code, same.Body.Len()}, [2]int{304, 0})
	s.add(say("d"))
	equal(t, s.do("GET", stream, "If-None-Match", etag).Code, 200)
}

func TestLongPoll(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(time.Date(2024, time.October, 9, 0, 1, 0, 0, time.UTC)))
		s := newSite(t)
		s.add(say("a"))
		done := s.waiting(stream + "?live=long-poll&offset=now")
		tail := s.add(say("b"))
		w := <-done
		equal(t, s.idsIn(w.Body.String()), "b")
		wantHeaders(t, w, 200, "Stream-Next-Offset", tail, "Stream-Up-To-Date", "true", "Stream-Cursor", "3")

		start := time.Now()
		w = s.do("GET", stream+"?live=long-poll&cursor=900&offset="+tail)
		equal(t, time.Since(start), 30*time.Second)
		wantHeaders(t, w, 204, "Stream-Next-Offset", tail, "Stream-Up-To-Date", "true")
		cursor, _ := strconv.Atoi(w.Header().Get("Stream-Cursor"))
		equal(t, cursor > 900 && cursor <= 1080, true)

		done = s.waiting(stream + "?live=long-poll&offset=" + tail)
		s.check(s.store.Delete(t.Context(), path))
		equal(t, (<-done).Code, 404)
		s.create()
		equal(t, s.do("GET", stream+"?offset="+tail).Code, 410)
	})
}

func TestServerSentEvents(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(time.Date(2024, time.October, 9, 0, 1, 0, 0, time.UTC)))
		s := newSite(t)
		const control = "event: control\ndata:{\"streamNextOffset\":%q,\"streamCursor\":\"3\",\"upToDate\":true}\n\n"
		start := time.Now()
		done := s.waiting(stream + "?live=sse&offset=-1")
		tail := s.add(say("a"))
		w := <-done
		equal(t, time.Since(start), time.Minute)
		wantHeaders(t, w, 200, "Content-Type", "text/event-stream", "Cache-Control", "no-cache, no-store", "Content-Length", "")
		equal(t, w.Body.String(), fmt.Sprintf(control+"event: data\ndata:[%s]\n\n"+control,
			s.claim.Tail, `{"kind":"entry","entry":{"id":"a","role":"user","text":"two\nlines"}}`, tail))

		for range 50 {
			s.add(say("b"))
		}
		body := s.do("GET", stream+"?live=sse&offset=-1").Body.String()
		equal(t, strings.Count(body, "event: control") > 1, true)
		equal(t, strings.Count(body, "upToDate"), 1)
		equal(t, strings.HasSuffix(body, "\"upToDate\":true}\n\n"), true)
	})
}

// pipes is a listener whose connections have no buffer, so a reader that stops blocks the server at once.
type pipes chan net.Conn

func (p pipes) Addr() net.Addr { return &net.TCPAddr{} }
func (p pipes) Close() error   { close(p); return nil }
func (p pipes) Accept() (net.Conn, error) {
	if conn, ok := <-p; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func TestStalledReadersAreDroppedAndWaitingOnesSentAway(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t)
		ctx, stop := context.WithCancel(t.Context())
		l, done := make(pipes), make(chan error)
		go func() { done <- s.server.Serve(ctx, l) }()
		request := func(query string) io.Reader {
			client, server := net.Pipe()
			l <- server
			fmt.Fprintf(client, "GET %s%s HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer %s\r\n\r\n", stream, query, token)
			synctest.Wait()
			return client
		}
		stalled, start := request("?offset=-1&live=sse"), time.Now()
		for range 100 {
			s.add(say("a"))
		}
		equal(t, time.Since(start), 0)
		time.Sleep(31 * time.Second)
		_, err := stalled.Read(make([]byte, 1))
		equal(t, err, io.EOF)

		waiting := request("?offset=now&live=long-poll")
		stop()
		response, err := http.ReadResponse(bufio.NewReader(waiting), nil)
		s.check(err)
		s.check(response.Body.Close())
		equal(t, response.Status+" "+response.Header.Get("Retry-After"), "503 Service Unavailable 1")
		s.check(<-done)
	})
}
