package claude

import (
	"context"
	"slices"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/claude/hook"
	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/agent/proc"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/support/wakeup"
	"github.com/botmux/botmux/internal/transcript"
)

// mailbox holds what the hooks of one conversation's Claude have sent. It
// outlives a driver, so that a hook goes on waiting while its driver is replaced.
type mailbox struct {
	// changed wakes the conversation. It is nil while no driver is open.
	changed wakeup.Signal
	calls   []*waitingCall
	// cleared is the session that the last /clear began.
	cleared transcript.SessionID
	// live are the latest messages that the display hook has reported.
	live liveMessages
	// given are the inputs that a prompt's hook may ask about.
	given []agent.Input
}

// waitingCall is a hook process that waits for a decision.
type waitingCall struct {
	request  hook.Call
	caller   proc.Process
	decision chan hook.Decision // buffered, so that giving the decision never blocks
}

func (m *mailbox) wake() {
	if m.changed != nil {
		m.changed.Raise()
	}
}

func (m *mailbox) remove(call *waitingCall) {
	m.calls = slices.DeleteFunc(m.calls, func(other *waitingCall) bool { return other == call })
}

// end gives a call its decision, unless it has had one or has hung up.
func (m *mailbox) end(call *waitingCall, decision hook.Decision) {
	if slices.Contains(m.calls, call) {
		m.remove(call)
		call.decision <- decision
	}
}

// withMailbox calls use with the conversation's mailbox locked.
func (a *Agent) withMailbox(id chat.ConversationID, use func(*mailbox)) {
	a.mu.Lock()
	defer a.mu.Unlock()
	box := a.mailboxes[id]
	if box == nil {
		box = &mailbox{}
		a.mailboxes[id] = box
	}
	use(box)
	if box.changed == nil && len(box.calls) == 0 && box.cleared == "" {
		delete(a.mailboxes, id)
	}
}

func (a *Agent) clearedSession(id chat.ConversationID) (session transcript.SessionID) {
	a.withMailbox(id, func(box *mailbox) { session = box.cleared })
	return session
}

// ProcessAbove returns the nearest Claude at or above the process pid, or "".
func ProcessAbove(pid int) agent.ProcessID {
	instance, found := terminal.Nearest(pid)
	if !found {
		return ""
	}
	return instance.ID()
}

// Hook takes a call from the hook process pid, which runs below the Claude of a
// conversation. For a permission request it waits until there is a decision, or
// until none will come. The zero decision leaves the request to Claude's own dialog.
func (a *Agent) Hook(ctx context.Context, id chat.ConversationID, pid int, call hook.Call) hook.Decision {
	if call.AwaitsContext() {
		var given []agent.Input
		a.withMailbox(id, func(box *mailbox) { given = box.given })
		return hook.Decision{Context: noteFor(call, given)}
	}
	if call.Cleared() {
		a.withMailbox(id, func(box *mailbox) {
			box.cleared = call.Session
			box.wake()
		})
	}
	if call.Event == hook.MessageDisplay && call.Subagent == "" {
		a.withMailbox(id, func(box *mailbox) {
			box.live = box.live.with(call)
			box.wake()
		})
	}
	caller, alive := proc.Identify(pid)
	if call.Event != hook.PermissionRequest || !alive {
		return hook.Decision{}
	}

	waiting := &waitingCall{request: call, caller: caller, decision: make(chan hook.Decision, 1)}
	a.withMailbox(id, func(box *mailbox) {
		box.calls = append(box.calls, waiting)
		box.wake()
	})
	select {
	case decision := <-waiting.decision:
		return decision
	case <-ctx.Done():
		a.withMailbox(id, func(box *mailbox) {
			box.remove(waiting)
			box.wake()
		})
		return hook.Decision{}
	}
}
