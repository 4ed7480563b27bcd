//go:build linux

package main

import (
	"context"
	"time"

	"github.com/botmux/botmux/internal/chat"
)

// watchConnection notes the times in which Lark has no live connection, as when the daemon is down.
func (w *world) watchConnection(ctx context.Context) {
	for ctx.Err() == nil {
		connects := w.Sim.Connects()
		_ = w.Sim.Wait(ctx, func() bool { return w.Sim.Connections() == 0 || w.Sim.Connects() > connects }) // or the run is over
		end := w.begin(cutOff, "")
		_ = w.Sim.Wait(ctx, func() bool { return w.Sim.Connections() > 0 })
		end()
	}
}

// watchPosts notes each version of each post, since a patch replaces what a card said.
func (w *world) watchPosts(ctx context.Context) {
	versionsSeen := map[chat.MessageID]int{}
	for sleep(ctx, 100*time.Millisecond) {
		for _, post := range w.Sim.Posts() {
			seen, versions := versionsSeen[post.ID], len(post.Earlier)+1
			if seen == versions {
				continue
			}
			if seen > 0 {
				post.Arrived = time.Now()
			}
			versionsSeen[post.ID] = versions
			w.note(func(e *evidence) { e.versions = append(e.versions, post) })
		}
	}
}
