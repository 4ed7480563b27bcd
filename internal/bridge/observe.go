package bridge

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/conversation"
)

// observe gathers what the next step needs, after loading the conversation if need be.
func (l *loop) observe(ctx context.Context, now time.Time) (conversation.Observation, error) {
	b, look := l.bridge, l.plan.Look
	mail := b.takeMail(l)
	seen := conversation.Observation{Settings: b.settings(), Seed: rand.Text(), WakeRequested: mail.wakeRequested, Asked: look}

	var err error
	if l.state == nil {
		mail.hasInputs = true
		l.state, err = loadState(b.store, l.id)
		if err != nil {
			return seen, err
		}
	}
	if mail.hasInputs {
		seen.Arrivals, err = loadArrivals(b.store, l.id)
		if err != nil {
			return seen, err
		}
	}
	if l.driver == nil && l.state.HasAgent() {
		l.driver, err = b.options.Agent.Open(l.id, l.state.Record.Checkpoint, l.changed)
		if err != nil {
			return seen, err
		}
	}
	if l.driver != nil {
		seen.Agent = l.driver.Observe(ctx, now, l.state.Query(look))
	}
	if directory := seen.Agent.Process.Directory; directory != "" && directory != l.state.Record.Workdir {
		seen.NewWorkdir = b.checkDirectory("", directory)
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
	err = b.observeOnRequest(ctx, &seen)
	return seen, err
}

func (b *Bridge) settings() conversation.Settings {
	cfg := b.options.Config
	return conversation.Settings{
		Workdir:     cfg.Claude.Workdir,
		Roots:       cfg.Claude.Roots,
		MaxAge:      cfg.Limits.MaxAge.Duration,
		MaxWaiting:  cfg.Limits.MaxWaiting,
		Progress:    conversation.ProgressStyle(cfg.Progress),
		IdleTimeout: cmp.Or(cfg.Claude.IdleTimeout.Duration, cfg.Limits.Retention.Duration), // only one that is asleep closes itself
	}
}

// observeOnRequest adds the facts about this machine that the last plan asked for.
func (b *Bridge) observeOnRequest(ctx context.Context, seen *conversation.Observation) (err error) {
	look := seen.Asked
	if look.Workdir != "" {
		seen.ChosenDir = b.checkDirectory("", look.ChosenDir)
		seen.Workdir = b.checkDirectory("", look.Workdir)
	}
	if look.Path.Path != "" {
		seen.Path = b.checkDirectory(look.Path.Base, look.Path.Path)
	}
	if look.Adopt != "" {
		adoption, problem := b.options.Agent.Adopt(ctx, look.Adopt)
		seen.Adoption = adoption
		if problem != nil {
			seen.AdoptionProblem = problem.Error()
		}
	}
	if look.Candidates {
		seen.Candidates, err = b.findCandidates(ctx, look.Target)
	}
	return err
}

func (b *Bridge) checkDirectory(base, path string) conversation.Directory {
	resolved, err := b.options.Config.Claude.Dir(base, path)
	switch {
	case errors.Is(err, config.ErrOutside):
		return conversation.Directory{Problem: conversation.DirectoryOutside}
	case err != nil:
		return conversation.Directory{Problem: conversation.DirectoryMissing}
	}
	return conversation.Directory{Path: resolved}
}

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

func (b *Bridge) findCandidates(ctx context.Context, target string) ([]conversation.Candidate, error) {
	var candidates []conversation.Candidate
	for _, found := range b.options.Agent.Discover(ctx, target) {
		byProcess, processErr := b.store.ConversationOfProcess(string(found.Process))
		bySession, sessionErr := b.store.ConversationInSession(string(found.Session))
		if err := errors.Join(processErr, sessionErr); err != nil {
			return nil, err
		}
		candidate := conversation.Candidate{Agent: found}
		if holder := cmp.Or(byProcess, bySession); holder != nil {
			candidate.Holder = holder.ID
		}
		candidates = append(candidates, candidate)
	}
	return candidates, nil
}
