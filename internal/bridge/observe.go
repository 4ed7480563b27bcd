package bridge

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/conversation"
	"github.com/botmux/botmux/internal/store"
	"github.com/botmux/botmux/internal/workspace"
)

// maxNeighbours is how many of the conversations that were used last are searched for one in the same checkout.
const maxNeighbours = 200

// observe gathers what the next step needs, after loading the conversation if need be.
func (l *loop) observe(ctx context.Context, now time.Time) (conversation.Observation, error) {
	b, look := l.bridge, l.plan.Look
	mail := b.takeMail(l)
	seen := conversation.Observation{Settings: b.settings, Seed: rand.Text(), WakeRequested: mail.wakeRequested, Asked: look}
	seen.Findings = l.errands.done() // first, so that all else is seen as they have left it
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

func settingsOf(cfg config.Config, dirs directories, installed agents) conversation.Settings {
	return conversation.Settings{
		Agents:       installed.traits(),
		DefaultAgent: cmp.Or(chat.AgentName(cfg.Agent), installed.preferred()),
		Workdir:      cfg.Claude.Workdir,
		Roots:        cfg.Claude.Roots,
		Projects:     dirs.projects,
		WorktreeDir:  dirs.worktrees,
		Machine:      cfg.Fleet.Name,
		MaxAge:       cfg.Limits.MaxAge.Duration,
		MaxWaiting:   cfg.Limits.MaxWaiting,
		Progress:     conversation.ProgressStyle(cfg.Progress),
		IdleTimeout:  cmp.Or(cfg.Claude.IdleTimeout.Duration, cfg.Limits.Retention.Duration), // only one that is asleep closes itself
	}
}

// observeDirectories checks the one that the agent has gone to, and those that the last plan asked for.
func (b *Bridge) observeDirectories(record conversation.Record, seen *conversation.Observation) error {
	look, dirs := seen.Asked, b.directories.of(record)
	if directory := seen.Agent.Process.Directory; directory != "" && directory != record.Workdir {
		seen.NewWorkdir = dirs.check("", directory)
	}
	if look.Workdir != "" {
		seen.ChosenDir = dirs.check("", look.ChosenDir)
		seen.Workdir = dirs.check("", look.Workdir)
	}
	if look.Namesake.Path != "" {
		seen.Namesake = dirs.lookUp(look.Namesake)
	}
	var startErr, pathErr, recentErr error
	if look.Start != "" {
		seen.Start, startErr = b.withCheckout(dirs.check("", look.Start), record.ID)
	}
	if look.Path.Path != "" {
		seen.Path, pathErr = b.withCheckout(dirs.lookUp(look.Path), record.ID)
	}
	if look.RecentIn != "" {
		var recent []string
		recent, recentErr = b.store.RecentDirectories(look.RecentIn)
		seen.Recent = dirs.allowedAmong(recent)
	}
	return errors.Join(startErr, pathErr, recentErr)
}

// withCheckout adds a directory's checkout, and whether a conversation other than the asker works in that.
func (b *Bridge) withCheckout(found conversation.Directory, asker chat.ConversationID) (conversation.Directory, error) {
	if found.Problem != "" {
		return found, nil
	}
	found.Checkout = workspace.CheckoutOf(found.Path)
	if found.Checkout == "" {
		return found, nil
	}
	others, err := b.store.LastUsed("", []chat.ConversationID{asker}, 0, maxNeighbours)
	found.IsShared = slices.ContainsFunc(others, func(other store.Overview) bool {
		return strings.HasPrefix(other.Workdir, found.Checkout) && workspace.CheckoutOf(other.Workdir) == found.Checkout
	})
	return found, err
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

func (b *Bridge) findClosed(id chat.ConversationID) (*conversation.ClosedConversation, error) {
	state, err := loadState(b.store, id)
	if err != nil || state.Record.Process.Phase != conversation.Closed {
		return nil, err
	}
	use, err := b.useOfSession(state.Record.Session, id)
	return &conversation.ClosedConversation{Record: state.Record, Grants: state.Grants, Successor: use.Holder}, err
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
