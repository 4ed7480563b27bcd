package codex

import (
	"context"
	"fmt"
	"slices"

	"github.com/botmux/botmux/internal/agent/codex/appserver"
	"github.com/botmux/botmux/internal/agent/codex/rollout"
)

// joiner makes one connection. It has a copy of the checkpoint, since it runs beside the driver.
type joiner struct {
	saved checkpoint
	// self is the botmux executable.
	self  string
	inbox *inbox
}

// join connects to the server, and subscribes to all that the conversation has there.
func (j joiner) join(ctx context.Context) (*connection, error) {
	client, err := appserver.Dial(ctx, j.saved.Server.Socket, j.inbox.put)
	if err != nil {
		return nil, err
	}
	joined := &connection{client: client, inbox: j.inbox}
	root, err := j.prepareThread(ctx, client)
	if err == nil {
		joined.view = newServerView(root, j.saved.earlierThreads())
		err = subscribeToRelatedThreads(ctx, client, joined.view)
	}
	if err != nil {
		client.Close()
		return nil, err
	}
	return joined, nil
}

// prepareThread subscribes to the conversation's thread. A server that is starting has
// to open the thread first, and a thread that the conversation has just moved to has to be set up.
func (j joiner) prepareThread(ctx context.Context, client *appserver.Client) (appserver.Subscription, error) {
	server, thread := j.saved.Server, j.saved.Cursor.Thread
	var err error
	switch {
	case server.Starting != nil:
		thread, err = opener{client: client, self: j.self, directory: server.Directory, choices: *server.Starting}.open(ctx, thread)
	case server.Moving != nil:
		err = j.finishMove(ctx, client)
	}
	if err != nil {
		return appserver.Subscription{}, err
	}
	return subscribe(ctx, client, thread)
}

func (j joiner) finishMove(ctx context.Context, client *appserver.Client) error {
	move, thread := j.saved.Server.Moving, j.saved.Cursor.Thread
	found, err := subscribe(ctx, client, thread)
	if err != nil {
		return err
	}
	if err := client.SetPermissions(ctx, thread, move.Permissions, found.Settings); err != nil {
		return err
	}
	if !move.NeedsBriefing {
		return nil
	}
	return client.Instruct(ctx, thread, fmt.Sprintf(briefing, j.self))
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

// subscribeToRelatedThreads is for the subagents, whose open requests then come again, and for earlier threads that still have tasks.
// The server itself subscribes us to the subagents that start later.
func subscribeToRelatedThreads(ctx context.Context, client *appserver.Client, into *serverView) error {
	loaded, err := client.LoadedThreads(ctx)
	if err != nil {
		return err
	}
	for _, thread := range loaded {
		if !into.isSubagent(thread) && !slices.Contains(into.earlier, thread.ID) {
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
