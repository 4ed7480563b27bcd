//go:build linux

package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/larksim"
	"github.com/botmux/botmux/internal/sandbox/model"
	"github.com/botmux/botmux/internal/sandbox/rig"
)

// liveWords measures how soon a thread sees an answer that takes 20 s to write, and how many calls that costs.
func (b bench) liveWords(ctx context.Context) error {
	const turns, lines, firstLine = 3, 20, "The first line."
	const soonEnough, fewEnough = 3000, 10
	text := firstLine + "\n" + strings.Repeat("One more line.\n", lines-1) + "The end."
	var delays millis
	var calls []int
	err := b.within(ctx, b.claude, func(w *world) error {
		if _, err := w.open(ctx, 1); err != nil {
			return err
		}
		w.mu.Lock()
		w.fixedReply = &model.Reply{Text: text, LinePause: time.Second}
		w.mu.Unlock()
		for range turns {
			time.Sleep(time.Second) // the last turn's reaction is taken away meanwhile
			earlierCalls, pushed := w.Sim.Count(), time.Now()
			id := w.Sim.Say(larksim.Say{From: rig.Owner, Group: "oc_0", Thread: w.threads[0], Text: words(0, messageSize)})
			progress, err := w.replyWith(ctx, id, firstLine)
			if err != nil {
				return err
			}
			if _, err := w.replyWith(ctx, id, "Worked for"); err != nil {
				return err
			}
			time.Sleep(time.Second)
			delays.add(progress.Arrived.Sub(pushed))
			calls = append(calls, w.Sim.Count()-earlierCalls)
		}
		return nil
	})
	if err != nil {
		return err
	}
	slowest, most := percentile(delays, 100), percentile(calls, 100)
	what := fmt.Sprintf("Event pushed to the first line of a 20 s answer in Lark, slowest of %d, real Claude", turns)
	row{what: what, target: "3 s", met: slowest <= soonEnough}.print("%.2f s", slowest/1000)
	row{what: "… all calls to Lark for that turn", target: fmt.Sprint(fewEnough), met: most <= fewEnough}.print("%d", most)
	return nil
}

func (w *world) replyWith(ctx context.Context, to chat.MessageID, text string) (larksim.Message, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return w.Sim.WaitPost(ctx, func(post larksim.Message) bool { return post.ReplyTo == to && strings.Contains(post.Text, text) })
}
