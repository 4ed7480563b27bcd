package main

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/botmux/botmux/internal/agent/claude"
	"github.com/botmux/botmux/internal/agent/claude/hook"
	"github.com/botmux/botmux/internal/agent/tmux"
	"github.com/botmux/botmux/internal/bridge"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/operator/control"
	"github.com/botmux/botmux/internal/operator/quota"
)

// Status implements control.Daemon.
func (d *daemon) Status() (control.Status, error) {
	all, err := d.bridge.Status()
	if err != nil {
		return control.Status{}, err
	}
	return d.statusWith(all)
}

// BriefStatus implements control.Daemon.
func (d *daemon) BriefStatus() (control.Status, error) {
	page, more, err := d.bridge.StatusPage(chat.ListQuery{Page: 1})
	if err != nil {
		return control.Status{}, err
	}
	status, err := d.statusWith(page)
	status.Unlisted = more
	return status, err
}

func (d *daemon) statusWith(conversations []bridge.Status) (control.Status, error) {
	backlog, backlogErr := d.store.Backlog()
	status := control.Status{
		PID:             os.Getpid(),
		Version:         ownVersion(),
		Reloads:         d.reloader.outcome(),
		Connection:      control.Connection(d.lark.Link()),
		Backlog:         control.Backlog(backlog),
		Conversations:   make([]control.Conversation, 0, len(conversations)),
		UnreadableLines: d.claude.UnreadableLines(),
	}
	month, calls := d.calls.ThisMonth()
	status.LarkCalls = control.LarkCalls{Month: string(month), Count: calls, Free: quota.FreeCalls}
	for _, problem := range slices.Concat(d.storage.Failures(), d.store.UnreadableRows()) {
		status.Problems = append(status.Problems, firstLine(problem))
	}
	for _, c := range conversations {
		status.Conversations = append(status.Conversations, control.Conversation{
			ID:      c.Summary.ID,
			State:   c.Summary.State,
			Workdir: c.Summary.Workdir,
			Active:  c.Summary.Active,
			Adopted: c.Adopted,
			Session: c.Session,
			Pane:    tmux.PaneID(c.Process.Pane),
			Socket:  tmux.Server(c.Process.Socket),
			PID:     c.Process.PID,
			Problem: firstLine(c.Problem),
		})
	}
	return status, backlogErr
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
func (d *daemon) Wake(id chat.ConversationID) error { return d.bridge.Wake(id) }

// Send implements control.Daemon.
func (d *daemon) Send(caller int, note control.Note) error {
	err := d.bridge.Send(claude.ProcessAbove(caller), note.Text, note.Images, note.Files)
	if errors.Is(err, bridge.ErrNoConversation) {
		return errors.New("botmux send works only from within a Claude that has a conversation")
	}
	return err
}

// TestLark implements control.Daemon. A conversation's Claude may not have the bot write to an owner in this way.
func (d *daemon) TestLark(ctx context.Context, caller int, test control.LarkTest, onFinding func(control.Finding)) error {
	id, err := d.bridge.ConversationOf(claude.ProcessAbove(caller))
	if err != nil {
		return err
	}
	if id != "" {
		return errors.New("the self-test cannot be started from within a conversation: run it in a terminal of your own")
	}
	return d.tester.Run(ctx, d.front, test, onFinding)
}

// Hook implements control.Daemon. For a Claude that has no conversation, it returns at once with no decision.
func (d *daemon) Hook(ctx context.Context, caller int, encoded json.RawMessage) (json.RawMessage, error) {
	var call hook.Call
	if err := json.Unmarshal(encoded, &call); err != nil {
		return nil, err
	}
	id, err := d.bridge.ConversationOf(claude.ProcessAbove(caller))
	if err != nil {
		return nil, err
	}
	var decision hook.Decision
	if id != "" {
		decision = d.claude.Hook(ctx, id, caller, call)
	}
	return json.Marshal(decision)
}
