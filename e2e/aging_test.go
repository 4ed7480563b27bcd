package e2e

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/convstream"
	"github.com/botmux/botmux/internal/sandbox/aged"
	"github.com/botmux/botmux/internal/sandbox/larksim"
	"github.com/botmux/botmux/internal/transcript"
	"github.com/botmux/botmux/internal/transcript/follow"
)

// fetch gets a route of the running daemon's site.
func (w *world) fetch(route string) (status int, body string, header http.Header) {
	w.t.Helper()
	request, err := http.NewRequest(http.MethodGet, w.site()+route, nil)
	w.check(err)
	request.Header.Set("Authorization", "Bearer stream-token")
	response, err := http.DefaultClient.Do(request)
	w.check(err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	w.check(err)
	return response.StatusCode, string(text), response.Header
}

func (w *world) wantFetched(route string, want int, words ...string) (nextOffset string) {
	w.t.Helper()
	status, body, header := w.fetch(route)
	if status != want {
		w.t.Fatalf("%s answers %d, want %d: %s", route, status, want, body)
	}
	w.wantWords(body, words...)
	return header.Get("Stream-Next-Offset")
}

func TestLostStreamsAreRebuiltWhileTheBotGoesOn(t *testing.T) {
	w := newWorld(t, larksim.Options{})
	w.Config["http.listen"], w.Config["http.token"] = `"127.0.0.1:0"`, `"stream-token"`
	w.Config["claude.idle_timeout"] = `"1s"`
	w.start()
	first := w.say("one")
	w.reply(first, "re: one")
	sleeper := w.conversation(chat.Asleep)
	id, route := string(sleeper.ID), "/v1/streams/"+string(sleeper.ID)
	offset := w.wantFetched(route, http.StatusOK)
	// Somebody goes on with the session at a terminal. That is no part of the sleeping conversation.
	file, _ := follow.Find(filepath.Join(w.Home, ".claude"), transcript.SessionID(sleeper.Session))
	w.check(aged.LongLines[0].AppendTurn(file.Path, 100))

	w.removeDatabase(convstream.FileName)
	w.wantFetched(route, http.StatusOK, "re: one")
	w.wantFetched(route+"?offset="+offset, http.StatusGone, "read again from -1")
	w.wantFetched("/healthz", http.StatusOK)

	w.removeDatabase(convstream.FileName)
	log := w.cli("log", id, "--json")
	w.wantWords(log, "re: one", string(first), w.wantFetched(route, http.StatusOK)) // so the daemon has stored it
	if strings.Contains(log, aged.LastWords) {
		t.Errorf("it has another process's turn:\n%s", log)
	}

	w.removeDatabase(convstream.FileName)
	w.check(os.Rename(file.Path, file.Path+".away"))
	w.wantFetched(route, http.StatusNotFound, "no transcript")
	w.exits(1, w.Command("log", id), "no transcript")
	w.check(os.Rename(file.Path+".away", file.Path))

	w.Stop(syscall.SIGTERM)
	w.damage(convstream.FileName, 0)
	w.wantWords(w.cli("log", id), "re: one", "read from the transcript")

	w.start()
	w.talk("", "two")
	w.wait("both turns in the stream", func() bool {
		log := w.cli("log", id)
		return strings.Contains(log, "re: one") && strings.Contains(log, "re: two")
	})
	w.wantWords(w.Log(), "set aside", convstream.DamagedName)
}

func (w *world) bytesRead() int {
	w.t.Helper()
	counts := w.contents(fmt.Sprintf("/proc/%d/io", w.PID()))
	n, err := strconv.Atoi(regexp.MustCompile(`rchar: (\d+)`).FindStringSubmatch(counts)[1])
	w.check(err)
	return n
}

func TestAnOldStateIsNeitherReadNorListedWholeAndExpires(t *testing.T) {
	w := newWorld(t, larksim.Options{})
	w.Config["http.listen"], w.Config["http.token"] = `"127.0.0.1:0"`, `"stream-token"`
	w.Config["limits.retention"] = `"400d"`
	const conversations = 40
	w.check(aged.State{Conversations: conversations, Messages: 2, StreamBytes: 250_000}.Write(t.Context(), w.StateDir))
	w.start()
	w.reply(w.say("/list"), "And 30 more, all asleep. /list 2")
	w.reply(w.say("/list 4"), "shop · 354 d")
	w.wantWords(w.cli("status"), string(aged.ID(1)), "9 days ago", "And 30 more", "--all")
	w.wantFetched("/metrics", http.StatusOK, "botmux_outbox_depth")
	if read := w.bytesRead(); read > 3_000_000 {
		t.Errorf("with 10 MB of streams, the daemon has read %d bytes", read)
	}
	_, listed, _ := w.fetch("/v1/conversations")
	for _, all := range []string{w.cli("status", "--all"), w.cli("status", "--json"), listed} {
		if n := strings.Count(all, "asleep"); n != conversations {
			t.Errorf("%d conversations are in\n%s", n, all)
		}
	}

	// They were last used nine days apart.
	w.Config["limits.retention"] = `"30d"`
	w.crash()
	w.wait("all but the latest to close", func() bool { return len(w.status().Conversations) == 4 })
	w.wantFetched("/v1/streams/"+string(aged.ID(conversations)), http.StatusOK)
	w.reply(w.say("/list"), "shop · 27 d")
	if posts := w.Sim.Posts(); len(posts) != 3 {
		t.Errorf("there are %d posts for three lists", len(posts))
	}

	w.Config["limits.retention"] = `"1s"`
	w.crash()
	for _, n := range []int{conversations, 1} {
		w.wait("a stream to be deleted", func() bool { return w.Command("log", string(aged.ID(n))).Run() != nil })
	}
	w.crash()
	w.wantFetched("/v1/streams/"+string(aged.ID(1)), http.StatusNotFound, "no such conversation")
}
