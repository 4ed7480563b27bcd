//go:build linux

package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/larksim"
)

// journal is what the actors of a run write down, for each other and for the check. It is safe for concurrent use.
type journal struct {
	mu          sync.Mutex
	seen        evidence
	injected    map[fault]int
	heard       map[token]bool     // by the model
	promptsSeen map[string]bool    // by the ids that Codex gives them
	noRequests  map[placeName]bool // where the model must not ask for a permission
	endless     map[token]bool     // the messages to which the model must never reply
	broken      error              // what went wrong outside the promises
}

func newJournal() *journal {
	return &journal{
		seen:        evidence{pushes: map[chat.MessageID]larksim.PushFault{}, machines: map[placeName]machineName{}},
		injected:    map[fault]int{},
		heard:       map[token]bool{},
		endless:     map[token]bool{},
		promptsSeen: map[string]bool{},
		noRequests:  map[placeName]bool{},
	}
}

func (j *journal) note(change func(*evidence)) {
	j.mu.Lock()
	defer j.mu.Unlock()
	change(&j.seen)
}

func (j *journal) fail(err error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.broken = errors.Join(j.broken, err)
}

func (j *journal) count(f fault) {
	j.note(func(e *evidence) {
		j.injected[f]++
		e.faults = append(e.faults, happening{time.Now(), string(f)})
	})
}

func (j *journal) noteDeath(place placeName) {
	j.note(func(e *evidence) { e.deaths = append(e.deaths, death{time.Now(), place}) })
}

// begin notes that a condition holds from now until end is called.
func (j *journal) begin(c condition, place placeName) (end func()) {
	return j.beginSpell(spell{condition: c, place: place})
}

// beginOn is begin for all places of a host. What holds on the front holds everywhere.
func (j *journal) beginOn(m *machine, c condition) (end func()) {
	return j.beginSpell(spell{condition: c, machine: m.name})
}

func (j *journal) beginSpell(s spell) (end func()) {
	s.span = span{time.Now(), forever}
	var index int
	j.note(func(e *evidence) {
		index = len(e.spells)
		e.spells = append(e.spells, s)
	})
	return func() { j.note(func(e *evidence) { e.spells[index].to = time.Now() }) }
}

// forbidRequests keeps the model from asking for a permission in a place, unless it may be doing so already.
// A person's Enter would otherwise approve a command, if botmux has just emptied the box.
func (j *journal) forbidRequests(place placeName) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.noRequests[place] = !j.seen.mayShowDialog(place)
	return j.noRequests[place]
}

func (j *journal) allowRequests(place placeName) {
	j.mu.Lock()
	defer j.mu.Unlock()
	delete(j.noRequests, place)
}

func (j *journal) wantEndless(t token) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.endless[t] = true
}

// dropEndless takes wantEndless back, and reports whether it was too late for that: the turn has begun.
func (j *journal) dropEndless(t token) (hasBegun bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	delete(j.endless, t)
	return j.heard[t]
}

func (j *journal) wasHeard(t token) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return t != "" && j.heard[t]
}

// hasEnough reports whether so many faults are counted, with every kind among them, or the run is broken.
func (j *journal) hasEnough(faults int, kinds []fault) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	hasTheNumber := len(j.seen.faults) >= faults
	hasEveryKind := len(j.injected) == len(kinds)
	isBroken := j.broken != nil
	return isBroken || (hasTheNumber && hasEveryKind)
}

func (j *journal) tally(kinds []fault) string {
	j.mu.Lock()
	defer j.mu.Unlock()
	var counts []string
	for _, f := range kinds {
		counts = append(counts, fmt.Sprint(f, " ", j.injected[f]))
	}
	return strings.Join(counts, ", ")
}

// snapshot is the evidence so far. Later notes do not change it.
func (j *journal) snapshot() evidence {
	j.mu.Lock()
	defer j.mu.Unlock()
	e := j.seen
	e.taken = time.Now()
	e.spells = slices.Clone(e.spells)
	e.pushes = maps.Clone(e.pushes)
	e.machines = maps.Clone(e.machines)
	return e
}
