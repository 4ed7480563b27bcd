//go:build linux

package main

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/larksim"
	"github.com/botmux/botmux/internal/sandbox/model"
	"github.com/botmux/botmux/internal/sandbox/rig"
)

// The first and the last line of the slow answer.
const firstLine, lastLine = "The first line.", "The end."

// slowAnswers is what became of answers that took 20 s to write.
type slowAnswers struct {
	// delays are the times from each event to the first line in Lark.
	delays millis
	// calls counts the calls to Lark for each turn.
	calls []float64
}

// liveWords measures how soon a thread sees an answer that takes 20 s to write, and how many calls that costs.
func (b bench) liveWords(ctx context.Context) error {
	return b.sideBySide(ctx, b.claude, func(r rivals) error {
		if _, err := r.open(ctx, 1); err != nil {
			return err
		}
		answers, err := tryEach(r.worlds, func(w *world) (slowAnswers, error) { return w.answerSlowly(ctx) })
		if err != nil {
			return err
		}
		slowest := each(answers, func(a slowAnswers) float64 { return slices.Max(a.delays) / 1000 })
		mostCalls := each(answers, func(a slowAnswers) float64 { return slices.Max(a.calls) })
		printComparison("Real Claude: event to the first line of a 20 s answer in Lark, slowest", "%.2f s", slowest)
		printComparison("… all calls to Lark for that turn", "%.0f", mostCalls)
		return nil
	})
}

func (w *world) answerSlowly(ctx context.Context) (answers slowAnswers, err error) {
	const turns, lines = 3, 20
	text := firstLine + "\n" + strings.Repeat("One more line.\n", lines-1) + lastLine
	w.mu.Lock()
	w.fixedReply = &model.Reply{Text: text, LinePause: time.Second}
	w.mu.Unlock()
	for range turns {
		time.Sleep(time.Second) // the last turn's reaction is taken away meanwhile
		earlierCalls, pushed := w.Sim.Count(), time.Now()
		id := w.Sim.Say(larksim.Say{From: rig.Owner, Group: groupOf(0), Thread: w.threads[0], Text: words(0, messageSize)})
		first, err := w.replyWith(ctx, id, firstLine)
		if err != nil {
			return answers, err
		}
		if _, err := w.replyWith(ctx, id, lastLine); err != nil {
			return answers, err
		}
		time.Sleep(2 * time.Second) // for the calls that follow the answer
		answers.delays.add(first.Arrived.Sub(pushed))
		answers.calls = append(answers.calls, float64(w.Sim.Count()-earlierCalls))
	}
	return answers, nil
}

func (w *world) replyWith(ctx context.Context, to chat.MessageID, text string) (larksim.Message, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return w.Sim.WaitPost(ctx, func(post larksim.Message) bool { return post.ReplyTo == to && strings.Contains(post.Text, text) })
}
