//go:build linux

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/botmux/botmux/internal/sandbox/larksim"
	"github.com/botmux/botmux/internal/sandbox/model"
	"github.com/botmux/botmux/internal/sandbox/rig"
)

// longPost measures by how much a long text that is posted whole raises the daemon's peak memory.
func (b bench) longPost(ctx context.Context) error {
	const line = "The quick fox checks the file again, and finds it as it was.\n"
	for _, megabytes := range []int{4, 20} {
		text := strings.Repeat(line, megabytes*megabyte/len(line))
		input, _ := json.Marshal(map[string]string{"file_path": "long.txt", "content": text}) // strings always encode
		for _, kind := range []struct {
			what  string
			reply model.Reply
		}{
			{"an answer", model.Reply{Text: text}},
			{"a tool's input that a card asks about", model.Use("Write", string(input))},
		} {
			var added float64
			err := b.within(ctx, b.claude, func(w *world) (err error) {
				added, err = w.postAsFile(ctx, kind.reply)
				return err
			})
			if err != nil {
				return fmt.Errorf("%s: %w", kind.what, err)
			}
			what := fmt.Sprintf("Peak memory that a post of %d MB adds: %s", megabytes, kind.what)
			printRow(what, "%.0f MB", added)
		}
	}
	return nil
}

// postAsFile has the model give a reply that is too long for cards, and waits until the chat has its file.
func (w *world) postAsFile(ctx context.Context, reply model.Reply) (added float64, err error) {
	if err := w.open(ctx, 1); err != nil {
		return 0, err
	}
	time.Sleep(time.Second)
	before := peakRSS(w.PID())
	w.mu.Lock()
	w.fixedReply = &reply
	w.mu.Unlock()

	w.Sim.Say(larksim.Say{From: rig.Owner, Group: "oc_0", Thread: w.threads[0], Text: words(0, messageSize)})
	ctx, cancel := context.WithTimeout(ctx, 4*patience)
	defer cancel()
	_, err = w.Sim.WaitPost(ctx, func(post larksim.Message) bool { return len(post.Files) > 0 })
	time.Sleep(5 * time.Second) // an open question is looked at again meanwhile
	return peakRSS(w.PID()) - before, err
}
