package bridge

import (
	"cmp"
	"context"
	"errors"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/conversation"
	"github.com/botmux/botmux/internal/store"
)

// This file finds out which conversation holds a session or a process.

// useOfSession says whether a conversation other than the asker holds a session, or else when one last left it.
func (b *Bridge) useOfSession(session agent.SessionID, asker chat.ConversationID) (conversation.SessionUse, error) {
	holder, err := b.store.ConversationInSession(string(session))
	if err != nil {
		return conversation.SessionUse{}, err
	}
	if holder != nil && holder.ID != asker {
		return conversation.SessionUse{Holder: holder.ID}, nil
	}
	leftAt, err := b.store.SessionLeftAt(string(session), asker)
	return conversation.SessionUse{LeftAt: leftAt}, err
}

// findClosed returns a closed conversation for reopening. It is nil if that conversation is not closed.
func (b *Bridge) findClosed(id chat.ConversationID) (*conversation.ClosedConversation, error) {
	state, err := loadState(b.store, id)
	if err != nil || state.Record.Process.Phase != conversation.Closed {
		return nil, err
	}
	use, err := b.useOfSession(state.Record.Session, id)
	return &conversation.ClosedConversation{Record: state.Record, Grants: state.Grants, Successor: use.Holder}, err
}

// findCandidates lists the agents that people have started, each with the conversation that has adopted it, if any.
func (b *Bridge) findCandidates(ctx context.Context, target string) ([]conversation.Candidate, error) {
	var candidates []conversation.Candidate
	for _, name := range b.agents.names() {
		for _, found := range b.agents[name].Discover(ctx, target) {
			holder, err := b.holderOf(found)
			if err != nil {
				return nil, err
			}
			candidates = append(candidates, conversation.Candidate{Agent: found, Kind: name, Holder: holder})
		}
	}
	return candidates, nil
}

// holderOf returns the open conversation that has a candidate's process or its session, or "".
func (b *Bridge) holderOf(candidate agent.Candidate) (chat.ConversationID, error) {
	byProcess, processErr := b.store.ConversationOfProcess(string(candidate.Process))
	bySession, sessionErr := b.store.ConversationInSession(string(candidate.Session))
	holder := cmp.Or(byProcess, bySession, &store.Overview{})
	return holder.ID, errors.Join(processErr, sessionErr)
}

// ConversationOf returns the open conversation that has a process, or "".
func (b *Bridge) ConversationOf(process agent.ProcessID) (chat.ConversationID, error) {
	open, err := b.store.ConversationOfProcess(string(process))
	if open == nil {
		return "", err
	}
	return open.ID, nil
}
