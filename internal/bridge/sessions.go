package bridge

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/conversation"
	"github.com/botmux/botmux/internal/store"
)

// maxSessionsRead is how many sessions of each agent are described for one list.
const maxSessionsRead = 30

// listSessions is the errand of /resume. If its prefix picks exactly one session
// that is not in use, it also returns what a conversation needs to go on with that.
func (r errandRunner) listSessions(ctx context.Context, errand conversation.ListSessions) ([]conversation.PastSession, agent.Adoption, error) {
	sessions, err := r.findPastSessions(ctx, errand)
	if err != nil {
		return nil, agent.Adoption{}, err
	}
	picksOne := errand.Prefix != "" && len(sessions) == 1
	if !picksOne || sessions[0].Session.InUse {
		return sessions, agent.Adoption{}, nil
	}
	adoption, err := r.bridge.agents[sessions[0].Agent].Resume(ctx, sessions[0].Session.ID)
	return sessions, adoption, err
}

// findPastSessions returns the sessions that the errand's chat may resume, newest first.
func (r errandRunner) findPastSessions(ctx context.Context, errand conversation.ListSessions) ([]conversation.PastSession, error) {
	b := r.bridge
	var failures error
	uses := map[agent.SessionID]*store.PastUse{}
	isWanted := func(id agent.SessionID) bool {
		if !strings.HasPrefix(string(id), errand.Prefix) {
			return false
		}
		holder, holderErr := b.store.ConversationInSession(string(id))
		use, useErr := b.store.PastUseOf(string(id))
		failures = errors.Join(failures, holderErr, useErr)
		uses[id] = use
		beganInThisChat := !beganAtTerminal(use) && use.Chat == errand.Chat
		mayBeListed := beganInThisChat || errand.WithDesk && beganAtTerminal(use)
		return holder == nil && mayBeListed
	}
	var sessions []conversation.PastSession
	for _, name := range b.agents.names() {
		for _, session := range b.agents[name].Sessions(ctx, isWanted, maxSessionsRead) {
			use := uses[session.ID]
			if use != nil && use.Title != "" {
				session.Title = use.Title
			}
			directory := b.directories.of(r.record).check("", session.Directory)
			sessions = append(sessions, conversation.PastSession{Session: session, Agent: name, Directory: directory, IsDesks: beganAtTerminal(use)})
		}
	}
	slices.SortStableFunc(sessions, func(x, y conversation.PastSession) int { return y.Session.Changed.Compare(x.Session.Changed) })
	return sessions, failures
}

// beganAtTerminal reports whether a person started a session: either no conversation has had it, or one has adopted it.
func beganAtTerminal(use *store.PastUse) bool { return use == nil || use.Adopted }
