package e2e

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/convstream"
	"github.com/botmux/botmux/internal/sandbox/larksim"
	"github.com/botmux/botmux/internal/transcript"
	"github.com/botmux/botmux/internal/transcript/follow"
)

// streamReader keeps its offset, as a client of the HTTP API would.
type streamReader struct {
	*world
	id     chat.ConversationID
	offset string
	seen   []string
}

var httpAddress = regexp.MustCompile(`serving HTTP.*(127\.0\.0\.1:\d+)`)

// site waits until a daemon has said where it serves HTTP, and returns the latest address.
func (w *world) site() string {
	w.t.Helper()
	w.wait("the daemon to serve HTTP", func() bool { return httpAddress.MatchString(w.Log()) })
	addresses := httpAddress.FindAllStringSubmatch(w.Log(), -1)
	return "http://" + addresses[len(addresses)-1][1]
}

func (r *streamReader) readUntil(text string) {
	r.t.Helper()
	r.wait(text+" in the stream", func() bool {
		request, err := http.NewRequest(http.MethodGet, fmt.Sprintf("%s/v1/streams/%s?offset=%s", r.site(), r.id, r.offset), nil)
		r.check(err)
		request.Header.Set("Authorization", "Bearer stream-token")
		response, err := http.DefaultClient.Do(request)
		r.check(err)
		defer response.Body.Close()
		var records []convstream.Record
		r.check(json.NewDecoder(response.Body).Decode(&records))
		r.offset = response.Header.Get("Stream-Next-Offset")
		for _, record := range records {
			if record.Truncation != nil {
				r.seen = append(r.seen, "cut: "+string(record.Reason))
			} else if record.Entry.Role != transcript.RoleSystem {
				r.seen = append(r.seen, bare(record.Entry.Text))
			}
		}
		return slices.Contains(r.seen, text)
	})
}

func TestTheStreamFollowsRewindAndClear(t *testing.T) {
	w := newWorld(t, larksim.Options{})
	w.Config["http.listen"], w.Config["http.token"] = `"127.0.0.1:0"`, `"stream-token"`
	w.start()
	first := w.say("one")
	w.reply(first, "re: one")
	w.talk("", "two")
	reader := streamReader{world: w, id: w.conversation(chat.Idle).ID, offset: "-1"}
	reader.readUntil("re: two")

	d := w.attach(chat.Idle)
	d.submit("/rewind")
	d.sees("(current)")
	d.choose("two")
	d.choose("Restore conversation")
	w.wait("the prompt to come back", func() bool { return d.screen().Box != "" })
	d.key(terminal.KeyClear)
	w.wait("an empty box", func() bool { return d.screen().Box == "" })
	w.talk("", "redone")
	w.kill()
	d.turn("while down")
	w.start()
	reader.readUntil("re: while down")

	w.reply(w.say("/clear"), "cleared")
	w.talk("", "afresh")
	w.crash()
	w.talk("", "last")
	reader.readUntil("re: last")
	want := []string{"one", "re: one", "two", "re: two", "cut: rewind", "redone", "re: redone", "while down", "re: while down", "cut: clear", "afresh", "re: afresh", "last", "re: last"}
	if !slices.Equal(reader.seen, want) {
		t.Errorf("the reader saw\n%q, want\n%q", reader.seen, want)
	}

	w.kill()
	if log := w.cli("log", string(reader.id)); !strings.Contains(log, "re: last") || strings.Contains(log, "redone") {
		t.Errorf("botmux log:\n%s", log)
	}
	if log := w.cli("log", string(reader.id), "--json"); !strings.Contains(log, string(first)) {
		t.Errorf("no batch names the message %s:\n%s", first, log)
	}
}

func TestTheStreamKeepsTheTurnsThatASummaryLeaves(t *testing.T) {
	w := newWorld(t, larksim.Options{})
	w.Config["http.listen"], w.Config["http.token"] = `"127.0.0.1:0"`, `"stream-token"`
	w.start()
	w.talk("", "one")
	w.talk("", "two")
	reader := streamReader{world: w, id: w.conversation(chat.Idle).ID, offset: "-1"}

	d := w.attach(chat.Idle)
	d.submit("/rewind")
	d.sees("(current)")
	d.choose("two")
	d.sees("Summarize up to here")
	d.key("\x1b[B")
	d.sees("❯ 2.")
	d.key("\x1b[B")
	d.sees("❯ 3. Summarize up to here")
	d.key(terminal.KeyEnter)
	w.wait("the summary to be made", func() bool { return d.pidFile().State.AtRest() && d.screen().HasBox })
	w.talk("", "three")

	if history := w.asked("three").History; len(history) != 2 || bare(history[1]) != "two" {
		t.Fatalf("the model got %.60q, want a summary and the second prompt", history)
	}
	reader.readUntil("re: three")
	if want := []string{"one", "re: one", "two", "re: two", "three", "re: three"}; !slices.Equal(reader.seen, want) {
		t.Errorf("the reader saw\n%q, want\n%q", reader.seen, want)
	}
}

func TestClosedConversationsAreForgotten(t *testing.T) {
	w := newWorld(t, larksim.Options{})
	w.Config["limits.retention"] = `"1s"`
	w.start()
	id := w.Sim.Say(larksim.Say{From: owner, Text: "confidential", Files: []larksim.File{{Name: "a.txt", Data: []byte("x")}}})
	w.reply(id, "re: ")
	closed := w.conversation(chat.Idle).ID
	w.reply(w.say("/close"), "closed")
	w.talk("", "kept")
	w.wait("its stream and files to go", func() bool {
		_, err := os.Stat(filepath.Join(w.StateDir, "attachments", string(closed)))
		return err != nil && w.Command("log", string(closed)).Run() != nil
	})
	w.crash()
	w.Sim.Push(id)
	w.barrier("")
	if replies, log := w.replies(id), w.cli("log", string(w.conversation(chat.Idle).ID)); len(replies) != 1 || !strings.Contains(log, "re: kept") {
		t.Errorf("%d replies to the forgotten message; the open conversation has\n%s", len(replies), log)
	}
}

func TestAdoptingAHugeTranscript(t *testing.T) {
	w := start(t)
	d := w.sitDown("work", newClaude)
	d.turn("first")
	file, _ := follow.Find(d.ConfigDir, d.pidFile().Session)
	out, err := os.OpenFile(file.Path, os.O_APPEND|os.O_WRONLY, 0)
	w.check(err)
	padding, buffered := strings.Repeat("x", 1<<20), bufio.NewWriter(out)
	for i := range 400 {
		fmt.Fprintf(buffered, `{"type":"user","uuid":"u%d","timestamp":"2026-01-01T00:00:00Z","message":{"content":"history"}}`+"\n"+
			`{"type":"assistant","uuid":"a%[1]d","parentUuid":"u%[1]d","timestamp":"2026-01-01T00:00:01Z","message":{"content":"history"}}`+"\n"+
			`{"type":"api-request-blob","data":"%s"}`+"\n", i, padding)
	}
	w.check(errors.Join(buffered.Flush(), out.Close()))
	d.turn("latest")

	thread := d.adopt()
	w.crash()
	w.barrier(thread)
	w.wantPosts(1, "Adopted", "re: latest")
	w.wantPosts(0, "history", "re: first")
}
