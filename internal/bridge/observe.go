package bridge

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/botmux/botmux/internal/conversation"
)

// observe gathers what the next step needs, after loading the conversation if need be.
func (l *loop) observe(ctx context.Context, now time.Time) (conversation.Observation, error) {
	b, look := l.bridge, l.plan.Look
	mail := b.loops.takeMail(l)
	seen := conversation.Observation{Settings: b.settings, Seed: rand.Text(), WakeRequested: mail.wakeRequested, Asked: look}
	seen.Findings = l.errands.done() // read first, so that the rest of the observation is no older than these findings
	var err error
	if l.state == nil {
		mail.inputsSince = cmp.Or(mail.inputsSince, now)
		l.state, err = loadState(b.store, l.id)
		if err != nil {
			return seen, err
		}
	}
	if mail.hasInputs() {
		seen.ArrivalsWaited = now.Sub(mail.inputsSince)
		seen.Arrivals, err = loadArrivals(b.store, l.id)
		if err != nil {
			return seen, err
		}
	}
	if l.driver == nil && l.state.HasAgent() {
		l.driver, err = b.agents.open(l.state.Record, l.changed)
		if err != nil {
			return seen, err
		}
	}
	if l.driver != nil {
		seen.Agent = l.driver.Observe(ctx, now, l.state.Query(look))
	}
	if seen.Agent.MovedTo != "" {
		seen.Destination, err = b.useOfSession(seen.Agent.MovedTo, l.id)
		if err != nil {
			return seen, err
		}
	}
	seen.SlotWanted = b.slots.tellIfWanted(l.id)
	if look.Slot {
		seen.Slot = b.slots.claim(slotRequest{id: l.id, since: cmp.Or(look.NeededSince, now), changed: l.changed})
	}
	err = errors.Join(b.observeDirectories(l.state.Record, &seen), b.observeOthers(ctx, &seen))
	return seen, err
}

// observeOthers adds the facts about other agents and conversations that the last plan asked for.
func (b *Bridge) observeOthers(ctx context.Context, seen *conversation.Observation) (err error) {
	look := seen.Asked
	if look.Adopt != "" {
		adoption, problem := b.agents[look.AdoptKind].Adopt(ctx, look.Adopt)
		seen.Adoption = adoption
		if problem != nil {
			seen.AdoptionProblem = problem.Error()
		}
	}
	switch {
	case look.Candidates:
		seen.Candidates, err = b.findCandidates(ctx, look.Target)
	case look.Reopen != "":
		seen.Closed, err = b.findClosed(look.Reopen)
	}
	return err
}
