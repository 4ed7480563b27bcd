package bridge

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/botmux/botmux/internal/conversation"
	"github.com/botmux/botmux/internal/support/wakeup"
)

// errands runs the errands of one conversation in the background, and keeps their findings while they are wanted.
// An errand is work that is too slow for a pass, such as a diff or a new worktree.
type errands struct {
	changed wakeup.Signal
	running sync.WaitGroup

	mu       sync.Mutex
	started  map[conversation.Errand]bool
	findings map[conversation.Errand]conversation.Finding
}

func newErrands(changed wakeup.Signal) *errands {
	return &errands{changed: changed, started: map[conversation.Errand]bool{}, findings: map[conversation.Errand]conversation.Finding{}}
}

// forgetAllBut drops the findings of the errands that are not wanted. One that runs is left to end.
func (e *errands) forgetAllBut(wanted []conversation.Errand) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for errand := range e.findings {
		if !slices.Contains(wanted, errand) {
			delete(e.findings, errand)
			delete(e.started, errand)
		}
	}
}

// keep starts the wanted errands that are new, and forgets all others.
func (e *errands) keep(ctx context.Context, wanted []conversation.Errand, run func(context.Context, conversation.Errand) conversation.Finding) {
	e.forgetAllBut(wanted)
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, errand := range wanted {
		if !e.started[errand] {
			e.started[errand] = true
			e.running.Go(func() { e.finish(ctx, errand, run(ctx, errand)) })
		}
	}
}

func (e *errands) finish(ctx context.Context, errand conversation.Errand, found conversation.Finding) {
	if ctx.Err() != nil {
		return // what a shutdown has cut short has not failed
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.findings[errand] = found
	e.changed.Raise()
}

func (e *errands) done() map[conversation.Errand]conversation.Finding {
	e.mu.Lock()
	defer e.mu.Unlock()
	if len(e.findings) == 0 {
		return nil
	}
	return maps.Clone(e.findings)
}
