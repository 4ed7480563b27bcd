package claude

import (
	"context"
	"slices"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/transcript"
	"github.com/botmux/botmux/internal/transcript/follow"
	"github.com/botmux/botmux/internal/turnqueue"
)

// recentSessions is how long ago a session may have been written to, and still be listed.
const recentSessions = 30 * 24 * time.Hour

func (a *Agent) ownInstance() terminal.Instance {
	return terminal.Instance{ConfigDir: terminal.ConfigDir(a.options.Launcher.Env)}
}

// Sessions implements agent.Agent.
func (a *Agent) Sessions(ctx context.Context, isWanted func(agent.SessionID) bool, limit int) []agent.Session {
	own := a.ownInstance()
	files, inUse := follow.Changed(own.ConfigDir, time.Now().Add(-recentSessions)), own.OtherSessions()
	slices.SortFunc(files, func(x, y follow.File) int { return y.Modified.Compare(x.Modified) })
	var sessions []agent.Session
	for _, file := range files {
		id := agent.SessionID(file.Session)
		if len(sessions) == limit || ctx.Err() != nil {
			break
		}
		if !file.Session.Valid() || slices.Contains(inUse, file.Session) || !isWanted(id) {
			continue
		}
		title, directory := follow.Describe(file)
		if title == "" || directory == "" {
			continue // nothing was said in it
		}
		_, title = turnqueue.CutTag(title)
		title = maskFor(own, directory, a.options.Launcher.Env).Text(title)
		sessions = append(sessions, agent.Session{ID: id, Title: title, Directory: directory, Changed: file.Modified})
	}
	return sessions
}

// Resume implements agent.Agent. It reads only the end of the transcript.
func (a *Agent) Resume(_ context.Context, session agent.SessionID) (agent.Adoption, error) {
	own := a.ownInstance()
	saved := checkpoint{Terminal: terminal.Terminal{Instance: own}}
	last, err := joinSession(&saved, terminal.Status{Session: transcript.SessionID(session), State: terminal.Idle})
	if err != nil {
		return agent.Adoption{}, err
	}
	maskFor(own, "", a.options.Launcher.Env).HideInTurn(last)
	return agent.Adoption{Checkpoint: checkpoint{Cursor: saved.Cursor}.encode(), Session: session, LastTurn: last}, nil
}
