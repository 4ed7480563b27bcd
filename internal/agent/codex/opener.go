package codex

import (
	"context"
	"fmt"
	"strings"

	"github.com/botmux/botmux/internal/agent/codex/appserver"
	"github.com/botmux/botmux/internal/agent/codex/rollout"
)

// threadName is that of a thread which botmux has to name, since only a name or a prompt makes its rollout.
const threadName = "Lark conversation"

// opener starts and resumes the threads of a managed server.
type opener struct {
	client *appserver.Client
	// self is the botmux executable.
	self, directory string
	choices         choices
}

func (o opener) overrides(ctx context.Context) (appserver.Overrides, error) {
	theirs, err := o.client.Instructions(ctx, o.directory)
	instructions := strings.TrimSpace(theirs + "\n\n" + fmt.Sprintf(briefing, o.self))
	return appserver.Overrides{Directory: o.directory, Model: o.choices.Model, Instructions: instructions}, err
}

// start begins a new thread.
func (o opener) start(ctx context.Context) (rollout.ThreadID, error) {
	overrides, err := o.overrides(ctx)
	if err != nil {
		return "", err
	}
	started, err := o.client.StartThread(ctx, overrides)
	if err != nil {
		return "", err
	}
	thread := started.Thread.ID
	if err := o.client.NameThread(ctx, thread, threadName); err != nil {
		return "", err
	}
	return thread, o.client.SetPermissions(ctx, thread, permissionsFor(o.choices.Mode, started.Settings.Permissions()), started.Settings)
}

// resume loads a thread that an earlier process had. Codex would give it the permissions that it had there, however loose.
func (o opener) resume(ctx context.Context, thread rollout.ThreadID) error {
	overrides, err := o.overrides(ctx)
	if err != nil {
		return err
	}
	configured, err := o.client.ConfiguredPermissions(ctx, o.directory)
	if err != nil {
		return err
	}
	if err := o.emptyQueue(ctx, thread); err != nil {
		return err
	}
	resumed, err := o.client.ResumeThread(ctx, thread, overrides)
	if err != nil {
		return err
	}
	return o.client.SetPermissions(ctx, thread, permissionsFor(o.choices.Mode, configured), resumed.Settings)
}

// emptyQueue removes the inputs that an earlier process left waiting. Their senders have been told
// that they were lost, and may send them again. Codex would run them as soon as it has the thread.
func (o opener) emptyQueue(ctx context.Context, thread rollout.ThreadID) error {
	queue, err := o.client.Queue(ctx, thread)
	if appserver.IsRefusal(err) {
		return nil // the resume says why
	} else if err != nil {
		return err
	}
	for _, prompt := range queue {
		if prompt.Client.Tag() == "" {
			continue
		}
		if err := o.client.DeleteQueued(ctx, thread, prompt); err != nil {
			return err
		}
	}
	return nil
}

// open resumes a thread if there is one to resume, and otherwise starts one.
func (o opener) open(ctx context.Context, earlier rollout.ThreadID) (rollout.ThreadID, error) {
	if earlier == "" {
		return o.start(ctx)
	}
	err := o.resume(ctx, earlier)
	if appserver.LacksRollout(err) {
		return o.start(ctx)
	}
	return earlier, err
}
