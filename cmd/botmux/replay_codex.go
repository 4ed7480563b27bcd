package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/botmux/botmux/internal/agent/codex/rollout"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/transcript"
)

// codex replays a rollout of Codex's.
func (r replay) codex(lines io.Reader) (lineCounts, error) {
	if r.wantsPath {
		return r.codexPath(lines)
	}

	var bounds rollout.Bounds
	var turns rollout.Turns
	counts, err := scanRollout(lines, func(record rollout.Record) bool {
		for _, next := range append(bounds.Before(record, turns.Open()), record) {
			r.printCodexTurn(turns.Step(next))
		}
		return true
	})
	r.printCodexTurn(turns.Open())
	return counts, err
}

// codexPath begins with what a rewind or a fork has left of the earlier files.
func (r replay) codexPath(lines io.Reader) (lineCounts, error) {
	var entries transcript.Entries
	var baseErr error
	counts, err := scanRollout(lines, func(record rollout.Record) bool {
		if record.Base.End > 0 {
			baseErr = r.addBase(record.Base, &entries)
		}
		return baseErr == nil && record.Translate(0, entries.Add)
	})
	r.printer.printPath(entries.Active())
	return counts, errors.Join(err, baseErr)
}

func (r replay) addBase(base rollout.Base, entries *transcript.Entries) error {
	found, err := rollout.SkimBase(base, r.file, entries.Add)
	if err == nil && !found {
		fmt.Fprintf(r.notes, "botmux: the path lacks its start, which is in the rollout whose name ends in %q: put that beside this one\n", base.File+".jsonl")
	}
	return err
}

func scanRollout(lines io.Reader, visit rollout.Visit) (lineCounts, error) {
	var counts lineCounts
	progress, err := rollout.Scan(lines, 0, func(record rollout.Record) bool {
		counts.readable++
		collectOftenIfLong(len(record.Text))
		return visit(record)
	})
	counts.unreadable = progress.Unreadable
	return counts, err
}

// printCodexTurn prints nothing for nil.
func (r replay) printCodexTurn(t *rollout.Turn) {
	if t == nil || t.IsLocal() {
		return
	}
	line := replayed{Prompts: []string{}, Origin: transcript.OriginAuto, Outcome: cmp.Or(t.Outcome, stillOpen), ErrorCode: t.ProviderCode()}
	for _, prompt := range t.Prompts {
		line.Origin = transcript.OriginHuman
		line.Prompts = append(line.Prompts, prompt.Text)
	}
	switch t.Outcome {
	case chat.Answered:
		line.Answer = t.Text
	case "":
		line.Answer = t.AnswerSoFar()
	default:
	}
	if t.Limit != nil {
		line.ResetsAt = t.Limit.ResetsAt.UTC()
	}
	r.printer.printTurn(line, t.Text)
}
