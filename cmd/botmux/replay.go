package main

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/botmux/botmux/internal/agent/claude/usagelimit"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/transcript"
	"github.com/botmux/botmux/internal/transcript/follow"
	"github.com/botmux/botmux/internal/turnqueue"
)

func replayCommand() *cobra.Command {
	var asJSON, path bool
	cmd := &cobra.Command{
		Use: "replay FILE", Short: "Print what the bridge makes of a Claude Code transcript", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			file, err := os.Open(args[0])
			if err != nil {
				return fmt.Errorf("%w: name a .jsonl file, as under ~/.claude/projects", err)
			}
			defer file.Close()
			debug.SetGCPercent(400) // nearly all that is read is garbage at once
			out := bufio.NewWriter(cmd.OutOrStdout())
			r := replay{out: out, json: asJSON}
			visit, finish := r.step, r.finishTurns
			if path {
				visit, finish = r.entries.Add, r.finishPath
			}
			records := 0
			progress, err := follow.ScanAhead(withLastNewline(file), func(record transcript.Record) bool {
				records++
				collectOftenIfLong(record)
				return visit(record)
			})
			finish()
			switch {
			case records == 0 && progress.Unreadable > 0:
				err = fmt.Errorf("%s has no readable line: a transcript is UTF-8 text with one JSON record on each", args[0])
			case progress.Unreadable > 0:
				fmt.Fprintf(cmd.ErrOrStderr(), "botmux: skipped %d unreadable lines\n", progress.Unreadable)
			}
			return errors.Join(err, out.Flush())
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a line of JSON for each turn or entry")
	cmd.Flags().BoolVar(&path, "path", false, "print the active path instead of the turns")
	return cmd
}

// longText is the size from which the garbage that may pile up beside a text would be a multiple of it.
const longText = 1 << 20

func collectOftenIfLong(record transcript.Record) {
	size := len(record.Text)
	for _, call := range record.Calls {
		size += len(call.Input)
	}
	if size >= longText {
		debug.SetGCPercent(gcPercent)
	}
}

// withLastNewline adds the newline that a file may lack once it is no longer written to.
func withLastNewline(file *os.File) io.Reader {
	lines := io.MultiReader(file, strings.NewReader("\n"))
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return lines
	}
	return struct {
		io.Reader
		io.ReaderAt // so that a long line need not be kept in memory
	}{lines, file}
}

// replay prints through a bufio.Writer, which keeps the first error for Flush.
type replay struct {
	out     *bufio.Writer
	json    bool
	firings transcript.Firings
	queue   turnqueue.Queue
	entries transcript.Entries
}

func (r *replay) step(record transcript.Record) bool {
	for _, event := range r.queue.Step(r.firings.Mark(record)) {
		r.printTurn(event.Turn) // with no messages expected, the only events are ends
	}
	return true
}

func (r *replay) finishTurns() {
	if turn := r.queue.Open(); turn != nil {
		r.printTurn(turn)
	}
}

func (r *replay) finishPath() {
	printer := newLogPrinter(r.out)
	for _, entry := range r.entries.Active() {
		if r.json {
			_ = json.NewEncoder(r.out).Encode(entry)
		} else {
			printer.printEntry(&entry)
		}
	}
}

func (r *replay) printTurn(t *turnqueue.Turn) {
	line := replayed{Prompts: []string{}, Origin: t.Origin, Outcome: cmp.Or(t.Outcome, "open"), ErrorCode: t.Failure.Code}
	for _, p := range t.Prompts {
		line.Prompts = append(line.Prompts, p.Text)
	}
	switch t.Outcome {
	case chat.Answered:
		line.Answer = t.Text
	case "": // older versions close no turn with a record
		line.Answer = t.Answer()
	default:
	}
	if limit, ok := usagelimit.Parse(t.Failure, t.Text, t.Ended, time.Local); ok {
		line.Outcome, line.ErrorCode, line.ResetsAt = chat.RateLimited, transcript.CodeRateLimited, limit.ResetsAt
	}
	if r.json {
		line.writeJSON(r.out)
		return
	}
	printLogLine(r.out, string(t.Origin), strings.Join(line.Prompts, "\n"))
	printLogLine(r.out, "  ->", strings.TrimSpace(fmt.Sprintf("%s %s\n", line.Outcome, line.ErrorCode)+cmp.Or(line.Answer, t.Text)))
}
