package bridge

import (
	"context"
	"slices"
	"time"

	"github.com/botmux/botmux/internal/agent/claude/hook"
	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/approval"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/notice"
	"github.com/botmux/botmux/internal/store"
)

// settling is how far apart a hook call, its dialog and Claude's status may be.
const settling = 2 * time.Second

// hookCall is a hook process that waits for a decision.
type hookCall struct {
	hook.Call
	caller terminal.Process
	gone   <-chan struct{}
	answer chan hook.Decision // has room for the one
	over   bool
}

func (c *hookCall) end(d hook.Decision) {
	if c != nil && !c.over {
		c.over = true
		c.answer <- d
	}
}

// Hook takes a call from one of Claude's hooks. For a process that no conversation is bound to, it returns at once.
func (b *Bridge) Hook(ctx context.Context, pid int, h hook.Call) (hook.Decision, error) {
	conv, err := b.callerConversation(pid)
	caller, alive := terminal.Identify(pid)
	switch {
	case conv == nil, !alive:
	case h.Cleared():
		b.wake(conv.ID, func(m *mail) { m.hooked = h.Session })
	case h.Event == hook.PermissionRequest:
		call := &hookCall{Call: h, caller: caller, gone: ctx.Done(), answer: make(chan hook.Decision, 1)}
		b.wake(conv.ID, func(m *mail) { m.calls = append(m.calls, call) })
		select {
		case decision := <-call.answer:
			return decision, nil
		case <-ctx.Done():
			b.wake(conv.ID, nil)
		}
	}
	return hook.Decision{}, err
}

// callerConversation is that of the nearest Claude above a process, or nil.
func (b *Bridge) callerConversation(pid int) (*store.Conversation, error) {
	instance, ok := terminal.Nearest(pid)
	if !ok {
		return nil, nil
	}
	return b.Store.ConversationOf(instance.Process)
}

// tendHooks gives each request a card, and each card's click to its request. Claude
// shows its dialog meanwhile and does not end the hook if that is answered first:
// only its status tells.
func (w *worker) tendHooks() {
	w.calls = slices.DeleteFunc(w.calls, func(c *hookCall) bool {
		select {
		case <-c.gone:
			return true
		default:
			return false
		}
	})
	for _, card := range w.cardsOf(store.HookCard) {
		var call *hookCall
		if i := slices.IndexFunc(w.calls, func(c *hookCall) bool { return c.caller == card.Caller }); i >= 0 {
			call = w.calls[i]
		}
		w.tendHookCard(card, call)
	}
	waiting := w.status.State == terminal.Waiting
	for _, call := range w.calls {
		switch {
		case call.over, slices.ContainsFunc(w.cards, func(c *store.Card) bool { return c.Caller == call.caller }):
		case slices.Contains(w.conv.Grants, approval.Grant(call.Call)):
			w.decided = w.now
			call.end(hook.Decision{Behavior: hook.Allow})
		case waiting && w.status.Changed.Before(call.Called.Add(settling)):
			reply, need := approval.Card(call.Call)
			card := w.watch(store.HookCard, chat.PostKey{Conversation: w.id}, w.target(w.queue.Open()), need, reply)
			card.Hook, card.Caller, card.Asked = call.Call, call.caller, w.status.Changed
		case w.due(call.Called.Add(settling)): // its dialog is over, or waits for the hook to end
			call.end(hook.Decision{})
		}
	}
	w.calls = slices.DeleteFunc(w.calls, func(c *hookCall) bool { return c.over })
}

func (w *worker) tendHookCard(card *store.Card, call *hookCall) {
	waiting := w.status.State == terminal.Waiting
	same := waiting && w.status.Changed.Equal(card.Asked)
	switch {
	case !card.Caller.Alive(): // if it was clicked, the hook has its answer, and we went down before storing that
		w.spend(card, chat.SayElsewhere)
	case same && card.Click != nil && call != nil:
		decision, words := approval.Decide(card.Hook, *card.Click)
		if card.Click.Choice == approval.Always {
			w.conv.Grants = append(slices.Clip(w.conv.Grants), approval.Grant(card.Hook))
		}
		last := notice.Spent(card.Reply, notice.Chosen(card.Reply, *card.Click))
		if words != "" {
			last.Blocks = slices.Insert(last.Blocks, 1, chat.Block{Phrase: chat.Verbatim(words)})
		}
		w.retire(card, last)
		w.decided = w.now
		call.end(decision)
	case same:
	case !w.due(w.decided.Add(settling)): // our own answer to another request moved the status
		if waiting {
			card.Asked = w.status.Changed
			w.Cards = append(w.Cards, card)
			w.again()
		}
	default:
		w.void(card, chat.SayElsewhere)
		call.end(hook.Decision{})
	}
}
