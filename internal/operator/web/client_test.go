package web_test

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/convstream"
	"github.com/botmux/botmux/internal/transcript"
)

// node starts a program in e2e/js.
func node(s *site, args ...string) io.Reader {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	cmd := exec.CommandContext(ctx, "node", args...)
	cmd.Dir, cmd.Env, cmd.Stderr = "../../../e2e/js", append(os.Environ(), "BOTMUX_TOKEN="+token), s.Output()
	stdout, err := cmd.StdoutPipe()
	s.check(err)
	s.check(cmd.Start())
	s.Cleanup(func() { cancel(); _ = cmd.Wait() })
	return stdout
}

// stockClient runs the npm client. Each call of read returns the ids of the next n records, and their offset.
func stockClient(s *site, host, mode, offset string) (read func(n int) (got, offset string)) {
	lines := json.NewDecoder(node(s, "read.mjs", "http://"+host+stream, mode, offset))
	return func(n int) (got, offset string) {
		for len(got) < n {
			var delivery struct {
				Offset  string
				Records []convstream.Record
			}
			if err := lines.Decode(&delivery); err != nil {
				s.Fatalf("the client ended after %q (npm ci --prefix e2e/js installs it): %v", got, err)
			}
			got, offset = got+ids(delivery.Records), delivery.Offset
		}
		return got, offset
	}
}

func TestStockClient(t *testing.T) {
	for _, mode := range []string{"catch-up", "long-poll", "sse"} {
		t.Run(mode, func(t *testing.T) {
			s := newSite(t)
			host, stop := s.listen("127.0.0.1:0")
			read := stockClientAfter(s, host, mode)
			want := func(ids, tail string) {
				t.Helper()
				got, offset := read(len(ids))
				equal(t, got+" "+offset, ids+" "+tail)
			}
			var tail string
			for _, records := range [][]convstream.Record{{say("b")}, {rewind("a"), say("c")}} {
				tail = s.add(records...)
				want(ids(records), tail)
			}
			stop()
			tail = s.add(say("d"))
			s.listen(host)
			want("d", tail)
		})
	}
}

// stockClientAfter fills the stream beyond one page and has the client read that.
// A live client then goes on; for catch-up, each read starts one at the last offset.
func stockClientAfter(s *site, host, mode string) (read func(n int) (got, offset string)) {
	for range 150 {
		s.add(say("a"))
	}
	read = stockClient(s, host, mode, "-1")
	got, at := read(150)
	equal(s, got, strings.Repeat("a", 150))
	if mode != "catch-up" {
		return read
	}
	return func(n int) (string, string) {
		got, at = stockClient(s, host, mode, at)(n)
		return got, at
	}
}

func TestTheReaderInTheDocs(t *testing.T) {
	page, err := os.ReadFile("../../../docs/stream.md")
	s := newSite(t)
	s.check(err)
	_, program, _ := strings.Cut(string(page), "```js\n")
	program, _, _ = strings.Cut(program, "```")
	s.add(entry("a", transcript.RoleUser, "kept"), say("b"))
	tail := s.add(rewind("a"))
	host, _ := s.listen("127.0.0.1:0")
	line, err := bufio.NewReader(node(s, "--input-type=module", "--eval", program, "reader.mjs", "http://"+host+stream)).ReadString('\n')
	s.check(err)
	equal(t, line, tail+" kept\n")
}
