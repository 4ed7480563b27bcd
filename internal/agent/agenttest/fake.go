// Package agenttest has the contract that every agent must pass, and a fake agent that passes it.
package agenttest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/support/wakeup"
)

// Fake is an agent in memory, with a clock of the test's. Nothing happens in it
// by itself: the test plays the part of each process. It is safe for concurrent use.
type Fake struct {
	now    func() time.Time
	traits agent.Traits
	// idPrefix keeps its ids apart from another fake's.
	idPrefix string

	mu        sync.Mutex
	lastID    int
	sessions  map[agent.SessionID][]record
	timers    map[agent.SessionID][]agent.Timer // those that a session's next process has
	processes []*Process
	launched  map[chat.ConversationID]*Process
	wakeups   map[chat.ConversationID]wakeup.Signal
}

// record is one entry of a session's history.
type record struct {
	event agent.Event
	at    time.Time
	// startsTurn is set on the first record of a turn.
	startsTurn bool
}

// NewFake returns a fake with no process.
func NewFake(now func() time.Time) *Fake {
	return &Fake{
		now:      now,
		traits:   agent.Traits{Modes: chat.ChatModes, UsualModels: []string{"default", "opus", "sonnet", "haiku", "opusplan"}},
		sessions: map[agent.SessionID][]record{},
		timers:   map[agent.SessionID][]agent.Timer{},
		launched: map[chat.ConversationID]*Process{},
		wakeups:  map[chat.ConversationID]wakeup.Signal{},
	}
}

// NewOtherFake returns one that can stand beside that of NewFake. Its ids start with its name.
// Its traits are like Codex's, where those of NewFake are like Claude's.
func NewOtherFake(now func() time.Time, name chat.AgentName) *Fake {
	f := NewFake(now)
	f.idPrefix = string(name) + "-"
	f.traits = agent.Traits{
		Lacks:                       []chat.Verb{chat.VerbRewind},
		Modes:                       []chat.Mode{chat.ModePlan, chat.ModeManual, chat.ModeEdits},
		RestartsToMove:              true,
		CompactsWithoutInstructions: true,
		AdoptsWithoutTerminal:       true,
	}
	return f
}

func (f *Fake) newID(prefix string) string {
	f.lastID++
	return fmt.Sprint(f.idPrefix, prefix, f.lastID)
}

// Play calls act with the fake locked, and then wakes every driver. Processes may only be used within it.
func (f *Fake) Play(act func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	act()
	for _, changed := range f.wakeups {
		changed.Raise()
	}
}

// PlayEach is Play for each process that was launched. It wakes only the drivers of those that have acted.
func (f *Fake) PlayEach(act func(*Process) (hasActed bool)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for id, p := range f.launched {
		hasActed := act(p)
		if hasActed {
			f.wakeups[id].Raise()
		}
	}
}

// Processes returns all that were ever started, oldest first. Call it within Play.
func (f *Fake) Processes() []*Process { return f.processes }

// StartAtDesk starts a process as a person would, in a new session. Call it within Play.
func (f *Fake) StartAtDesk(address, directory string) *Process {
	p := f.start(agent.SessionID(f.newID("session")), directory)
	p.address = address
	p.state = agent.Running
	return p
}

func (f *Fake) start(session agent.SessionID, directory string) *Process {
	p := &Process{
		fake:      f,
		ID:        agent.ProcessID(f.newID("process")),
		Directory: directory,
		Session:   session,
		Mode:      chat.ModeManual,
		state:     agent.Starting,
		quietFrom: f.now(),
	}
	f.processes = append(f.processes, p)
	return p
}

// WriteAsAnother adds a turn to a session, as the process of another conversation would. Call it within Play.
func (f *Fake) WriteAsAnother(session agent.SessionID, prompt, answer string) {
	now := f.now()
	turn := &agent.Turn{
		ID: agent.TurnID(f.newID("turn")), Started: now, Ended: now, Origin: agent.ByPerson,
		OtherPrompts: []string{prompt}, Replied: true, Outcome: chat.Answered, Text: answer,
	}
	f.sessions[session] = append(f.sessions[session], record{event: agent.Event{Kind: agent.TurnEnded, Turn: turn}, at: now})
}

func (f *Fake) process(id agent.ProcessID) *Process {
	if i := slices.IndexFunc(f.processes, func(p *Process) bool { return p.ID == id }); i >= 0 {
		return f.processes[i]
	}
	return nil
}

// Traits implements agent.Agent.
func (f *Fake) Traits() agent.Traits { return f.traits }

// Open implements agent.Agent.
func (f *Fake) Open(id chat.ConversationID, from agent.Checkpoint, changed wakeup.Signal) (agent.Driver, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	d := &driver{fake: f, id: id}
	if from == "" {
		d.at.session = agent.SessionID(f.newID("session"))
	} else if err := d.at.decode(from); err != nil {
		return nil, err
	}
	d.read = d.at.offset
	f.wakeups[id] = changed
	return d, nil
}

// Discover implements agent.Agent.
func (f *Fake) Discover(_ context.Context, target string) []agent.Candidate {
	f.mu.Lock()
	defer f.mu.Unlock()
	var candidates []agent.Candidate
	for _, p := range f.processes {
		if p.address != "" && p.state == agent.Running && (target == "" || target == p.address) {
			candidates = append(candidates, agent.Candidate{
				Pick: chat.Pick(p.ID), Process: p.ID, Session: p.Session, Address: p.address,
				Title: "Fake", Directory: p.Directory, Activity: p.activity(), Began: p.quietFrom, Changed: p.quietFrom,
				Hindrance: p.Hindrance,
			})
		}
	}
	return candidates
}

// Adopt implements agent.Agent.
func (f *Fake) Adopt(_ context.Context, pick chat.Pick) (agent.Adoption, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	p := f.process(agent.ProcessID(pick))
	if p == nil {
		return agent.Adoption{}, errors.New("there is no such process")
	}
	return f.adoptionAt(position{session: p.Session, offset: len(f.sessions[p.Session]), process: p.ID}), nil
}

func (f *Fake) adoptionAt(at position) agent.Adoption {
	adoption := agent.Adoption{Checkpoint: at.encode(), Session: at.session}
	for _, r := range f.sessions[at.session] {
		if r.event.Kind == agent.TurnEnded && r.event.Turn.Outcome == chat.Answered {
			adoption.LastTurn = r.event.Turn
		}
	}
	return adoption
}

// Sessions implements agent.Agent.
func (f *Fake) Sessions(_ context.Context, isWanted func(agent.SessionID) bool, limit int) []agent.Session {
	f.mu.Lock()
	defer f.mu.Unlock()
	var sessions []agent.Session
	for _, id := range slices.Sorted(maps.Keys(f.sessions)) {
		isInUse := slices.ContainsFunc(f.processes, func(p *Process) bool { return p.IsAlive() && p.Session == id })
		if records := f.sessions[id]; isWanted(id) && len(sessions) < limit {
			changed := records[len(records)-1].at
			sessions = append(sessions, agent.Session{ID: id, Title: "About " + string(id), Directory: f.directoryOf(id), Changed: changed, InUse: isInUse})
		}
	}
	return sessions
}

// directoryOf is that of the first process which has a session, or "/work" if none has.
func (f *Fake) directoryOf(session agent.SessionID) string {
	if i := slices.IndexFunc(f.processes, func(p *Process) bool { return p.Session == session }); i >= 0 {
		return f.processes[i].Directory
	}
	return "/work"
}

// Resume implements agent.Agent.
func (f *Fake) Resume(_ context.Context, session agent.SessionID) (agent.Adoption, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.adoptionAt(position{session: session, offset: len(f.sessions[session])}), nil
}

// Catalogue implements agent.Agent.
func (f *Fake) Catalogue(context.Context, agent.Checkpoint, string) (agent.Catalogue, error) {
	return agent.Catalogue{
		Skills: []agent.Skill{
			{Name: "ship", Hint: "[stage]", Description: "Ship it"},
			{Name: "deploy", Description: "Deploy it", Restricted: true},
			{Name: "plan", Description: "The team's own plan"},
			{Name: "code-review", Aliases: []string{"review"}, Description: "Review the diff", Bundled: true},
		},
		Models: []string{"default", "opus"},
	}, nil
}

// HideSecrets implements agent.Agent. The fake knows none.
func (f *Fake) HideSecrets(_ agent.Checkpoint, _, text string) string { return text }

// Screen implements agent.Agent.
func (f *Fake) Screen(_ context.Context, of agent.Checkpoint, _ string) chat.Screen {
	f.mu.Lock()
	defer f.mu.Unlock()
	var at position
	if err := at.decode(of); err != nil {
		return chat.Screen{}
	}
	p := f.process(at.process)
	if p == nil || !p.IsAlive() {
		return chat.Screen{}
	}
	text := p.Terminal().Text
	return chat.Screen{Columns: len(text), Rows: [][]chat.StyledText{{{Text: text}}}}
}

// Launched implements agent.Agent.
func (f *Fake) Launched() []chat.ConversationID {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Sorted(maps.Keys(f.launched))
}

// Discard implements agent.Agent.
func (f *Fake) Discard(_ context.Context, id chat.ConversationID) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.discard(id)
	return nil
}

func (f *Fake) discard(id chat.ConversationID) {
	if p := f.launched[id]; p != nil {
		p.Exit()
		delete(f.launched, id)
	}
}
