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
	return thread, setMode(ctx, o.client, thread, o.choices.Mode, started.Settings)
}

// resume loads a thread that an earlier process had.
func (o opener) resume(ctx context.Context, thread rollout.ThreadID) error {
	overrides, err := o.overrides(ctx)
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
	return setMode(ctx, o.client, thread, o.choices.Mode, resumed.Settings)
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

// joining is what it takes to make a link.
type joining struct {
	server server
	thread rollout.ThreadID
	self   string
	inbox  *inbox
}

// join connects to the server and subscribes to the thread, which a server that is starting has to open first.
func (j joining) join(ctx context.Context) (*link, error) {
	client, err := appserver.Dial(ctx, j.server.Socket, j.inbox.put)
	if err != nil {
		return nil, err
	}
	joined, err := j.joinWith(ctx, client)
	if err != nil {
		client.Close()
	}
	return joined, err
}

func (j joining) joinWith(ctx context.Context, client *appserver.Client) (*link, error) {
	joined := &link{client: client, inbox: j.inbox}
	thread := j.thread
	if chosen := j.server.Starting; chosen != nil {
		var err error
		thread, err = opener{client: client, self: j.self, directory: j.server.Directory, choices: *chosen}.open(ctx, j.thread)
		if err != nil {
			return nil, err
		}
		joined.lostHistory = j.thread != "" && thread != j.thread
	}

	root, err := subscribe(ctx, client, thread)
	if err != nil {
		return nil, err
	}
	joined.picture = newPicture(root)
	return joined, subscribeToSubagents(ctx, client, joined.picture)
}

// subscribe is for a thread that the server has loaded. One that a person has just begun has no rollout, which a subscription needs.
func subscribe(ctx context.Context, client *appserver.Client, thread rollout.ThreadID) (appserver.Subscription, error) {
	subscription, err := client.ResumeThread(ctx, thread, appserver.Overrides{})
	if !appserver.LacksRollout(err) {
		return subscription, err
	}
	if err := client.NameThread(ctx, thread, threadName); err != nil {
		return subscription, err
	}
	return client.ResumeThread(ctx, thread, appserver.Overrides{})
}

// subscribeToSubagents has their open requests sent again. The server itself subscribes us to those that start later.
func subscribeToSubagents(ctx context.Context, client *appserver.Client, into *picture) error {
	loaded, err := client.LoadedThreads(ctx)
	if err != nil {
		return err
	}
	for _, thread := range loaded {
		if !thread.WorksFor(into.root) {
			continue
		}
		subscription, err := client.ResumeThread(ctx, thread.ID, appserver.Overrides{})
		if appserver.IsRefusal(err) {
			continue // it has just been closed
		} else if err != nil {
			return err
		}
		into.subscribe(subscription)
	}
	return nil
}
