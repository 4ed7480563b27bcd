package bridge

import (
	"fmt"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/store"
)

// stuckAfter is longer than any one pass may take.
const stuckAfter = 2 * time.Minute

// view is what a loop last published of its conversation.
type view struct {
	state   chat.State
	process agent.Process
	problem error
}

// Status describes one open conversation.
type Status struct {
	Summary chat.Summary
	Adopted bool
	Session agent.SessionID
	// Process is zero while the conversation is asleep.
	Process agent.Process
	// Problem is why the conversation is broken, or nil.
	Problem error
}

// Status describes the open conversations, oldest first.
func (b *Bridge) Status() ([]Status, error) {
	open, err := b.store.OpenConversations()
	b.mu.Lock()
	defer b.mu.Unlock()
	var all []Status
	for _, c := range open {
		seen := &view{state: chat.Asleep}
		if l := b.loops[c.ID]; l != nil {
			seen = l.view.Load()
		}
		all = append(all, Status{
			Summary: chat.Summary{ID: c.ID, Chat: c.Home.Chat, State: seen.state, Workdir: c.Workdir, Active: c.Active},
			Adopted: c.Adopted,
			Session: agent.SessionID(c.Session),
			Process: seen.process,
			Problem: seen.problem,
		})
	}
	return all, err
}

// Conversations lists the open conversations for the front.
func (b *Bridge) Conversations() ([]chat.Summary, error) {
	all, err := b.Status()
	var summaries []chat.Summary
	for _, status := range all {
		summaries = append(summaries, status.Summary)
	}
	return summaries, err
}

// ConversationOf returns the open conversation that has a process, or "".
func (b *Bridge) ConversationOf(process agent.ProcessID) (chat.ConversationID, error) {
	open, err := b.store.ConversationOfProcess(string(process))
	if open == nil {
		return "", err
	}
	return open.ID, nil
}

// MessageWithTag returns the chat message that a conversation's agent knows by a tag, or "".
func MessageWithTag(st *store.Store, id chat.ConversationID, tag string) chat.MessageID {
	input, _ := st.InputWithTag(id, tag) // a stream is complete without it
	if input == nil {
		return ""
	}
	return input.Content.To.ReplyTo
}

// CheckAlive fails if a loop is stuck in a pass.
func (b *Bridge) CheckAlive() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	for id, l := range b.loops {
		if since := l.busySince.Load(); since != nil && time.Since(*since) > stuckAfter {
			return fmt.Errorf("the loop of conversation %s is stuck", id)
		}
	}
	return nil
}
