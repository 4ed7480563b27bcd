package codex

import (
	"cmp"
	"context"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/codex/appserver"
	"github.com/botmux/botmux/internal/agent/codex/rollout"
	"github.com/botmux/botmux/internal/chat"
)

const (
	// maxSessionAge is how long ago a thread may have been used, and still be listed.
	maxSessionAge = 30 * 24 * time.Hour
	// maxThreads is how many of the latest threads are looked at.
	maxThreads = 100
)

// askAboutThreads is askTemporaryServer for what does not depend on a directory.
func (a *Agent) askAboutThreads(ctx context.Context, ask func(context.Context, *appserver.Client) error) error {
	return a.options.Launcher.askTemporaryServer(ctx, string(a.home()), ask)
}

// Sessions implements agent.Agent. If Codex cannot be asked, it has none.
func (a *Agent) Sessions(ctx context.Context, isWanted func(agent.SessionID) bool, limit int) []agent.Session {
	var threads []appserver.Thread
	_ = a.askAboutThreads(ctx, func(ctx context.Context, client *appserver.Client) (err error) {
		threads, err = client.RecentThreads(ctx, maxThreads)
		return err
	})

	mask := a.Mask()
	var sessions []agent.Session
	for _, thread := range threads {
		id := agent.SessionID(thread.ID)
		isRecent := time.Since(thread.Updated()) < maxSessionAge
		if len(sessions) == limit || !isRecent || !thread.IsForPeople() || !isWanted(id) {
			continue
		}
		sessions = append(sessions, agent.Session{
			ID:        id,
			Title:     mask.Text(titleOf(thread)),
			Directory: thread.Cwd,
			Changed:   thread.Updated(),
			InUse:     a.home().isInUse(thread.ID),
		})
	}
	return sessions
}

func titleOf(thread appserver.Thread) string {
	if thread.Name == threadName {
		return cmp.Or(thread.Preview, thread.Name)
	}
	return cmp.Or(thread.Name, thread.Preview)
}

// Resume implements agent.Agent.
func (a *Agent) Resume(ctx context.Context, session agent.SessionID) (agent.Adoption, error) {
	var thread appserver.Thread
	err := a.askAboutThreads(ctx, func(ctx context.Context, client *appserver.Client) (err error) {
		thread, err = client.ReadThread(ctx, rollout.ThreadID(session))
		return err
	})
	if err != nil {
		return agent.Adoption{}, err
	}
	return a.adoptionOf(thread, server{})
}

// adoptionOf finds a thread's last answered turn, and sets the cursor behind all but a turn that is running.
func (a *Agent) adoptionOf(thread appserver.Thread, on server) (agent.Adoption, error) {
	var turns rollout.Turns
	var last *agent.Turn
	progress, err := rollout.Read(thread.Path, 0, func(record rollout.Record) bool {
		ended := turns.Step(record)
		if ended != nil && ended.Outcome == chat.Answered {
			last = givenInputs{}.describe(ended)
		}
		return true
	})
	if !thread.Status.IsActive() {
		turns.Drop()
	}
	a.Mask().HideInTurn(last)
	saved := checkpoint{Server: on, Cursor: cursor{Thread: thread.ID, Path: thread.Path, Offset: turns.Cursor(progress.End)}}
	return agent.Adoption{Checkpoint: saved.encode(), Session: agent.SessionID(thread.ID), LastTurn: last}, err
}
