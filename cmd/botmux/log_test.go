package main

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"strings"
	"testing"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/convstream"
	"github.com/botmux/botmux/internal/transcript"
)

func TestLog(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	ctx, dir, path := t.Context(), t.TempDir(), convstream.PathOf("c1")
	run := func(ctx context.Context, w io.Writer, args ...string) error {
		cmd := logCommand(func() (config.Config, error) { return config.Config{StateDir: dir}, nil })
		cmd.SilenceUsage, cmd.SilenceErrors = true, true
		cmd.SetOut(w)
		cmd.SetArgs(args)
		return cmd.ExecuteContext(ctx)
	}
	output := func(args ...string) string {
		var out strings.Builder
		if err := run(ctx, &out, args...); err != nil {
			return err.Error()
		}
		return out.String()
	}
	if got := output("c1"); !strings.Contains(got, "holds none yet") {
		t.Errorf("before any daemon: %s", got)
	}

	streams, err := convstream.OpenSQLite(ctx, dir, zap.NewNop())
	check(err)
	check(streams.Create(ctx, path, "c1"))
	claim, err := streams.Acquire(ctx, path, "test")
	check(err)
	add := func(r convstream.Record) string {
		at, err := streams.Append(ctx, path, claim, convstream.Submission{Message: "om_1", Attempt: "a"}, []convstream.Record{r})
		check(err)
		claim.Sequence++
		return at.String()
	}
	entry := func(id transcript.ID, role transcript.Role, text string, tools ...transcript.Tool) string {
		return add(convstream.Record{Kind: convstream.KindEntry, Entry: &transcript.Entry{ID: id, Role: role, Text: text, Tools: tools}})
	}
	entry("a", transcript.RoleUser, "two\r\nlines\x1b[2J")
	dropped := entry("b", transcript.RoleAssistant, "dropped")
	cut := add(convstream.Record{Kind: convstream.KindTruncated, Truncation: &convstream.Truncation{RewoundTo: "a", Reason: convstream.ReasonRewind}})

	following, stop := context.WithCancel(ctx)
	defer stop()
	pipe, into := io.Pipe()
	go func() { into.CloseWithError(run(following, into, "c1", "--follow", "--json", "--offset", dropped)) }()
	lines := bufio.NewScanner(pipe)
	next := func(offset string) {
		t.Helper()
		var batch convstream.Batch
		if !lines.Scan() || json.Unmarshal(lines.Bytes(), &batch) != nil || batch.Offset.String() != offset || batch.Submission.Message != "om_1" {
			t.Fatalf("followed %q, %v; want the batch at %s", lines.Text(), lines.Err(), offset)
		}
	}
	next(cut)
	next(entry("c", transcript.RoleAssistant, "", transcript.Tool{Name: "Bash", Input: "ls"}))
	if stop(); lines.Scan() || lines.Err() != nil {
		t.Errorf("after the end: %q, %v", lines.Text(), lines.Err())
	}

	check(streams.Close())
	for args, want := range map[string]string{
		"c1":                     "user      two\n          lines[2J\ncall      Bash ls\n",
		"c1 --offset " + dropped: "--        rewind: back to entry a\ncall      Bash ls\n",
		"c1 --offset now":        "",
		"c1 --offset 3":          convstream.ErrBadOffset.Error(),
		"c1 --offset " + cut[:17] + "0000000000000009": convstream.ErrOffsetGone.Error(),
		"c2": `no conversation "c2": choose from ["c1"]`,
	} {
		if got := output(strings.Fields(args)...); got != want {
			t.Errorf("log %s:\n got %q\nwant %q", args, got, want)
		}
	}
}

func TestLogNamesTheCallOfEachResultAndMarksACut(t *testing.T) {
	var out strings.Builder
	printer := newLogPrinter(&out)
	printer.printEntry(&transcript.Entry{Role: transcript.RoleAssistant, Tools: []transcript.Tool{
		{ID: "slow", Name: "Bash", Input: `{"command":"seq 1000"}`},
		{ID: "quick", Name: "Bash", Input: `{"command":"echo \"hi\""}`},
	}})
	printer.printEntry(&transcript.Entry{Role: transcript.RoleTool, Tools: []transcript.Tool{
		{ID: "quick", Output: "hi\n"},
		{ID: "slow", Output: strings.Repeat("123\n", 100)},
		{ID: "earlier", Output: "no" + transcript.CutMark, Error: true},
	}})
	want := `call      Bash seq 1000
call      Bash echo "hi"
result    Bash echo "hi"
          → hi
result    Bash seq 1000
          → ` + strings.Repeat("123 ", 30) + `… [cut]
failed    earlier
          → no… [cut]
`
	if out.String() != want {
		t.Errorf("got\n%s\nwant\n%s", out.String(), want)
	}
}
