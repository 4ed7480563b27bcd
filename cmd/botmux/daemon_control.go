package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/botmux/botmux/internal/agent/claude"
	"github.com/botmux/botmux/internal/agent/claude/hook"
	"github.com/botmux/botmux/internal/agent/tmux"
	"github.com/botmux/botmux/internal/bridge"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/operator/control"
)

// Status implements control.Daemon.
func (d *daemon) Status() (control.Status, error) { return d.statusWith(chat.ListQuery{}) }

// BriefStatus implements control.Daemon.
func (d *daemon) BriefStatus() (control.Status, error) { return d.statusWith(chat.ListQuery{Page: 1}) }

func (d *daemon) statusWith(query chat.ListQuery) (control.Status, error) {
	conversations, more, err := d.host.bridge.StatusPage(query)
	if err != nil {
		return control.Status{}, err
	}
	status := control.Status{
		PID:             os.Getpid(),
		Version:         ownVersion(),
		Reloads:         d.reloader.outcome(),
		Conversations:   make([]control.Conversation, 0, len(conversations)),
		Unlisted:        more,
		UnreadableLines: d.host.claude.UnreadableLines() + d.host.codex.UnreadableLines(),
	}
	for _, problem := range slices.Concat(d.storage.Failures(), d.store.UnreadableRows()) {
		status.Problems = append(status.Problems, firstLine(problem))
	}
	for _, c := range conversations {
		status.Conversations = append(status.Conversations, d.describeOwn(c))
	}
	err = d.upstream.describe(&status, query)
	return status, err
}

func (d *daemon) describeOwn(c bridge.Status) control.Conversation {
	described := describeSummary(c.Summary, "")
	if fleet := d.config.Fleet; fleet.HasHosts() || fleet.IsHost() {
		described.Machine = fleet.Name
	}
	described.Session = c.Session
	described.Pane = tmux.PaneID(c.Process.Pane)
	described.Socket = tmux.Server(c.Process.Socket)
	described.PID = c.Process.PID
	described.Problem = firstLine(c.Problem)
	return described
}

func describeSummary(s chat.Summary, machine string) control.Conversation {
	return control.Conversation{
		ID:      s.ID,
		Agent:   cmp.Or(s.Agent, chat.Claude),
		State:   s.State,
		Workdir: s.Workdir,
		Active:  s.Active,
		Adopted: s.Adopted,
		Machine: machine,
	}
}

// firstLine leaves out the stack of a panic, which is in the log.
func firstLine(err error) string {
	if err == nil {
		return ""
	}
	line, _, _ := strings.Cut(err.Error(), "\n")
	return line
}

// Wake implements control.Daemon.
func (d *daemon) Wake(id chat.ConversationID) error {
	if machine := machineElsewhere(d.store.Front(), id); machine != nil {
		return fmt.Errorf("%s is on the machine %s: run this there", id, machine.Name)
	}
	return d.host.bridge.Wake(id)
}

// Send implements control.Daemon.
func (d *daemon) Send(caller int, note control.Note) error {
	err := d.host.bridge.Send(d.host.agentAbove(caller), note.Text, note.Images, note.Files)
	if errors.Is(err, bridge.ErrNoConversation) {
		return errors.New("botmux send works only from within a Claude that has a conversation, or a Codex that botmux has started")
	}
	return err
}

// TestLark implements control.Daemon. A conversation's agent may not have the bot write to an owner in this way.
func (d *daemon) TestLark(ctx context.Context, caller int, test control.LarkTest, onFinding func(control.Finding)) error {
	f, err := d.frontFor(caller)
	if err != nil {
		return err
	}
	return f.tester.Run(ctx, f.front, test, onFinding)
}

// Hook implements control.Daemon. For a Claude that has no conversation, it returns at once with no decision.
func (d *daemon) Hook(ctx context.Context, caller int, encoded json.RawMessage) (json.RawMessage, error) {
	var call hook.Call
	if err := json.Unmarshal(encoded, &call); err != nil {
		return nil, err
	}
	id, err := d.host.bridge.ConversationOf(claude.ProcessAbove(caller))
	if err != nil {
		return nil, err
	}
	var decision hook.Decision
	if id != "" {
		decision = d.host.claude.Hook(ctx, id, caller, call)
	}
	return json.Marshal(decision)
}
