//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/rig"
)

// link makes turns with the stand-in, by turns on the front's own machine and on a host, and compares the two.
func (b bench) link(ctx context.Context) error {
	const onFront, onHost = 0, 1 // the numbers of the conversations
	prepare := func(r *rig.Rig) error {
		r.Config["projects"] = `[{name = "far", machine = "far", chats = ` + rig.List(groupOf(onHost)) + `}]`
		return r.OpenFleet()
	}
	return b.withinPrepared(ctx, b.standin, prepare, func(w *world) (err error) {
		token, err := w.Invite("--name", "far")
		if err != nil {
			return err
		}
		host, err := w.NewHost()
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, host.Close()) }()
		host.Config["projects"] = `[{name = "far", dir = "work"}]`
		if err := host.Join(token); err != nil {
			return err
		}
		if err := host.Start(ctx); err != nil {
			return err
		}
		if err := w.open(ctx, 2); err != nil {
			return err
		}
		var trips [2]millis
		for i := range 400 {
			time.Sleep(100 * time.Millisecond) // keeps each chat under the pace at which the daemon posts there
			conversation := i % len(trips)
			made, err := w.talk(ctx, conversation, 1)
			if err != nil {
				return err
			}
			trips[conversation].add(made.roundTrip())
		}
		added := trips[onHost].median() - trips[onFront].median()
		printRow("What the link adds to a turn, median, on loopback", "%.1f ms: %s on a host, and %s on the front", added, trips[onHost], trips[onFront])

		memory, cpu := w.idle(10 * time.Second)
		printRow("Idle memory (PSS) and CPU of a front with one host; memory of that host", "%.0f MB, %.2f %%; %.0f MB", memory, cpu, pss(host.PID()))
		return w.wantOnePostEach()
	})
}

func groupOf(conversation int) chat.ChatID { return chat.ChatID(fmt.Sprint("oc_", conversation)) }
