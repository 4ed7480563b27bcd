package codex

import (
	"context"
	"errors"
	"slices"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/codex/appserver"
	"github.com/botmux/botmux/internal/agent/codex/rollout"
	"github.com/botmux/botmux/internal/chat"
)

// enqueue sends a prompt. If Codex refuses it with its pictures, as it does for one that is
// damaged, it is sent without them. The prompt's text still has their paths.
func (c *connection) enqueue(ctx context.Context, input agent.Input) error {
	name, prompt := rollout.ClientWithTag(input.Tag), promptOf(input)
	err := c.client.Enqueue(ctx, c.view.root, name, prompt)
	if !appserver.IsRefusal(err) || !slices.ContainsFunc(prompt, appserver.Part.IsPicture) {
		return err
	}
	return c.client.Enqueue(ctx, c.view.root, name, slices.DeleteFunc(prompt, appserver.Part.IsPicture))
}

// setMode reads the settings back, since the next report has to show what came of it.
func (c *connection) setMode(ctx context.Context, mode chat.Mode, directory string) error {
	configured, err := c.client.ConfiguredPermissions(ctx, directory)
	if err != nil {
		return err
	}
	if err := c.client.SetPermissions(ctx, c.view.root, permissionsFor(mode, configured), c.view.settings); err != nil {
		return err
	}
	changed, err := c.client.ResumeThread(ctx, c.view.root, appserver.Overrides{})
	if err == nil {
		c.view.settings = changed.Settings
	}
	return err
}

// answer does nothing if the question is no longer open.
func (c *connection) answer(ctx context.Context, answer agent.Answer) error {
	requests := c.view.ownRequests()
	i := slices.IndexFunc(requests, func(r appserver.Message) bool { return questionID(r) == answer.Question })
	if i < 0 {
		return nil
	}
	request := requests[i]
	c.view.dropRequest(request.ID) // if the answer does not arrive, the next connection hears the request again

	switch answer.Verdict {
	case agent.Allow:
		return c.client.Allow(ctx, request)
	case agent.Fill:
		return c.client.Fill(ctx, request, answer.Form)
	default:
	}
	// A denial has no room for a reason. Words that are sent first reach the model together with it.
	var steerErr error
	if answer.Reason != "" {
		steerErr = c.client.Steer(ctx, request.ThreadID, request.TurnID, rollout.NoteClient, answer.Reason)
	}
	return errors.Join(steerErr, c.client.Decline(context.WithoutCancel(ctx), request))
}

// interrupt ends a thread's turn, and the command that it waits for, which Codex would leave running.
func (c *connection) interrupt(ctx context.Context, thread liveThread) error {
	if thread.turn.id == "" {
		return nil
	}
	if err := c.client.Interrupt(ctx, thread.about.ID, thread.turn.id); err != nil {
		return err
	}
	return c.endShells(ctx, thread.about.ID, func(shell appserver.Shell) bool { return shell.ItemID == thread.turn.current.ID })
}

func (c *connection) stopTasks(ctx context.Context) error {
	var failures error
	for _, thread := range c.view.ownThreads() {
		failures = errors.Join(failures, c.endShells(ctx, thread, func(appserver.Shell) bool { return true }))
	}
	for _, subagent := range c.view.subagents() {
		failures = errors.Join(failures, c.interrupt(ctx, subagent))
	}
	return failures
}

func (c *connection) endShells(ctx context.Context, thread rollout.ThreadID, isToEnd func(appserver.Shell) bool) error {
	c.knowsShells = false
	shells, failures := c.client.Shells(ctx, thread)
	for _, shell := range shells {
		if isToEnd(shell) {
			failures = errors.Join(failures, c.client.EndShell(ctx, thread, shell))
		}
	}
	return failures
}
