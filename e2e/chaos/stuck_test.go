//go:build linux

package main

import (
	"context"
	"errors"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/conversation"
	"github.com/botmux/botmux/internal/sandbox/larksim"
	"github.com/botmux/botmux/internal/sandbox/model"
	"github.com/botmux/botmux/internal/sandbox/rig"
	"github.com/botmux/botmux/internal/store"
)

// The daemon dies between storing that Enter is due and pressing it, and then Claude has
// a question, which waits for the box to be empty. Neither may wait for the other for good.
func TestACrashBeforeEnterDoesNotBlockAQuestion(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	botmux, standin, err := rig.Build(t.TempDir())
	must(err)
	asked, crashed := make(chan struct{}), make(chan struct{})
	w := newWorld(plan{})
	w.Rig, err = rig.New(rig.Options{Botmux: botmux, Claude: standin, Script: func(r model.Request) model.Reply {
		if len(r.Results) > 0 {
			return model.Reply{Text: strings.Join(slices.Concat(r.Results, r.Prompts), " ")}
		}
		close(asked)
		select {
		case <-crashed:
		case <-r.Done:
		}
		return model.Bash("echo " + toolMark)
	}})
	must(err)
	defer func() { must(w.Close()) }()
	must(w.Start(ctx))
	w.Sim.Say(larksim.Say{From: rig.Owner, Text: "first"})
	select {
	case <-asked:
	case <-ctx.Done():
		t.Fatal("the model got no request")
	}

	// A draft holds the second message, until it can be put where that crash leaves it.
	desk := terminal.Terminal{Pane: w.panes(ctx)[0].Pane}
	paste(ctx, desk, "draft")
	second := w.Sim.Say(larksim.Say{From: rig.Owner, Text: "second"})
	must(w.Sim.Wait(ctx, func() bool { return len(w.Sim.Replies(second)) > 0 }))
	w.Stop(syscall.SIGKILL)
	st, err := store.Open(w.StateDir)
	must(err)
	open, err := st.Host().OpenConversations()
	must(err)
	waiting, err := st.Host().StoredInputs(open[0].ID)
	must(err)
	input := waiting[0]
	input.Stage = string(conversation.Submitting)
	input.Wording = "[lark:" + input.Tag + "] second "
	input.GivenAt = w.Sim.Replies(second)[0].Arrived
	must(st.Host().Update(func(tx *store.HostTx) error { return tx.SaveInput(input) }))
	must(errors.Join(st.Close(), desk.Pane.Write(ctx, killLine)))
	paste(ctx, desk, strings.TrimSpace(input.Wording))
	close(crashed)
	until(ctx, func() bool { screen, _ := desk.Look(ctx); return screen.Deferred })
	must(w.Start(ctx))

	deny := label(chat.SayDeny)
	card, err := w.Sim.WaitPost(ctx, func(m larksim.Message) bool {
		return slices.ContainsFunc(m.Buttons, func(b larksim.Button) bool { return b.Label == deny })
	})
	must(err)
	_, err = w.Sim.Press(ctx, rig.Owner, card.ID, deny, nil)
	must(err)

	// The turn goes on, and the second message joins it.
	_, err = w.Sim.WaitPost(ctx, func(m larksim.Message) bool {
		return m.ReplyTo == second && strings.HasPrefix(m.Text, "The user said no.") && strings.Contains(m.Text, "second")
	})
	must(err)
}
