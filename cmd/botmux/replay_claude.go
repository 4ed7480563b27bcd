package main

import (
	"cmp"
	"io"
	"time"

	"github.com/botmux/botmux/internal/agent/claude/usagelimit"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/transcript"
	"github.com/botmux/botmux/internal/transcript/follow"
	"github.com/botmux/botmux/internal/turnqueue"
)

// claude replays a transcript of Claude Code's.
func (r replay) claude(lines io.Reader) (lineCounts, error) {
	if r.wantsPath {
		var entries transcript.Entries
		counts, err := scanTranscript(lines, entries.Add)
		r.printer.printPath(entries.Active())
		return counts, err
	}

	var firings transcript.Firings
	var queue turnqueue.Queue
	counts, err := scanTranscript(lines, func(record transcript.Record) bool {
		for _, event := range queue.Step(firings.Mark(record)) {
			r.printClaudeTurn(event.Turn) // with no messages expected, the only events are ends
		}
		return true
	})
	if turn := queue.Open(); turn != nil {
		r.printClaudeTurn(turn)
	}
	return counts, err
}

func scanTranscript(lines io.Reader, visit follow.Visit) (lineCounts, error) {
	var counts lineCounts
	progress, err := follow.ScanAhead(lines, func(record transcript.Record) bool {
		counts.readable++
		size := len(record.Text)
		for _, call := range record.Calls {
			size += len(call.Input)
		}
		collectOftenIfLong(size)
		return visit(record)
	})
	counts.unreadable = progress.Unreadable
	return counts, err
}

func (r replay) printClaudeTurn(t *turnqueue.Turn) {
	line := replayed{Prompts: []string{}, Origin: t.Origin, Outcome: cmp.Or(t.Outcome, stillOpen), ErrorCode: t.Failure.Code}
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
		line.Outcome = chat.RateLimited
		line.ErrorCode = transcript.CodeRateLimited
		line.ResetsAt = limit.ResetsAt
	}
	r.printer.printTurn(line, t.Text)
}
