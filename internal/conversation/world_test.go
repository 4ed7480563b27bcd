package conversation_test

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/agenttest"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/conversation"
	"github.com/botmux/botmux/internal/support/wakeup"
)

const conversationID chat.ConversationID = "c1"

var (
	startOfTime = time.Date(2026, 5, 4, 9, 0, 0, 0, time.UTC)
	home        = chat.Target{Chat: "chat", Direct: true}
	owner       = chat.Principal{User: "owner", Owner: true}
	user        = chat.Principal{User: "user"}
)

// stepFunc is conversation.Step, or a faulty version of it.
type stepFunc func(time.Time, conversation.State, conversation.Observation) (conversation.State, conversation.Plan)

// world is one conversation with all that surrounds it, in memory and in fake
// time: a fake agent, a machine, a disk, a front, and the loop that joins them.
type world struct {
	// clicker presses the buttons, if that is not the owner.
	clicker chat.Principal
	// clockAhead is how far the clock that stamps inputs is ahead of ours.
	clockAhead time.Duration

	now time.Time
	// fake is Claude. Codex is among the fakes, and is installed only if the machine's settings have it.
	fake    *agenttest.Fake
	fakes   map[chat.AgentName]*agenttest.Fake
	machine machine
	disk    disk
	front   front

	step stepFunc
	// actsBeforeCommit is a fault to plant.
	actsBeforeCommit bool
	// crashes is asked before each commit and each effect. onCommit and onEffect hear of those that happen.
	crashes  func(before string) bool
	onCommit func(conversation.Change)
	onEffect func(agent.Effect, agent.Report)
	onErrand func(conversation.Errand)

	// These are the loop's memory, which a crash wipes.
	state         *conversation.State
	driver        agent.Driver
	plan          conversation.Plan
	findings      map[conversation.Errand]conversation.Finding
	wakeRequested bool

	passes    int
	crashedAt time.Time
	// postsBefore has the number of posts at the time of each input.
	postsBefore map[chat.InputKey]int
}

func newWorld() *world {
	w := &world{
		now:         startOfTime,
		postsBefore: map[chat.InputKey]int{},
		step:        conversation.Step,
		crashes:     func(string) bool { return false },
		onCommit:    func(conversation.Change) {},
		onEffect:    func(agent.Effect, agent.Report) {},
		onErrand:    func(conversation.Errand) {},
		disk:        disk{record: conversation.New(conversationID).Record},
		front:       front{cards: map[chat.CardID]chat.Card{}, outcomes: map[chat.InputKey]chat.Outcome{}},
		machine: machine{
			settings: conversation.Settings{
				Workdir: "/work", Roots: []string{"/extra"}, WorktreeDir: worktreeDir, Machine: "desk",
				MaxAge: time.Hour, MaxWaiting: 3, IdleTimeout: 30 * time.Minute, Progress: conversation.ProgressLiveWords,
			},
			directories: []string{"/work", "/work/staging", "/work/prod", "/work/tmp", "/extra", "/etc"},
			sessions:    map[agent.SessionID]conversation.SessionUse{},
		},
	}
	clock := func() time.Time { return w.now }
	w.fake = agenttest.NewFake(clock)
	w.fakes = map[chat.AgentName]*agenttest.Fake{chat.Claude: w.fake, chat.Codex: agenttest.NewOtherFake(clock, chat.Codex)}
	w.machine.settings.Agents = map[chat.AgentName]agent.Traits{}
	w.machine.settings.DefaultAgent = chat.Claude
	w.install(chat.Claude)
	return w
}

func (w *world) install(name chat.AgentName) {
	w.machine.settings.Agents[name] = w.fakes[name].Traits()
}

func (w *world) installed() []chat.AgentName {
	return slices.Sorted(maps.Keys(w.machine.settings.Agents))
}

// process is the newest process of the conversation's agent, or nil.
func (w *world) process() *agenttest.Process {
	all := w.fakes[cmp.Or(w.disk.record.Agent, chat.Claude)].Processes()
	if len(all) == 0 {
		return nil
	}
	return all[len(all)-1]
}

// receive stores an input as the link would. The first one opens the conversation.
func (w *world) receive(input chat.Input) {
	input.Conversation = conversationID
	w.postsBefore[input.Key] = len(w.front.posts)
	if input.Created.IsZero() {
		input.Created = w.now
	}
	input.Created = input.Created.Add(w.clockAhead)
	input.ClockAhead = w.clockAhead
	if len(w.disk.inputs) == 0 {
		input.Home = home
		input.Project = w.machine.chatsProject
	}
	w.disk.inputs = append(w.disk.inputs, conversation.Input{Content: &input, Tag: "tag-" + string(input.Key), Stage: conversation.Stored})
}

// message is the input of a chat message.
func message(key chat.InputKey, from chat.Principal, text string) chat.Input {
	input := chat.Input{Key: key, Kind: chat.InputPrompt, From: from, To: home, Text: text}
	input.To.ReplyTo = chat.MessageID(key)
	word, args := chat.CutWord(text)
	if name, hasSlash := strings.CutPrefix(word, "/"); hasSlash && chat.Verb(name).IsKnown() {
		input.Kind = chat.InputCommand
		input.Command = chat.Command{Verb: chat.Verb(name), Args: args}
		input.Text = ""
	}
	return input
}

// click makes the one click that counts on a card that is no offer.
func (w *world) click(card chat.Card, choice chat.Choice, fields map[string][]string) {
	w.front.close(card.ID)
	by := cmp.Or(w.clicker, owner)
	click := chat.Click{By: by.User, Card: card.ID, Choice: choice, Fields: fields}
	w.receive(chat.Input{Key: chat.InputKey(card.ID), Kind: chat.InputClick, From: by, To: card.To, Click: click})
}

// crash wipes the loop's memory.
func (w *world) crash() {
	if w.driver != nil {
		w.driver.Close()
	}
	w.crashedAt = w.now
	w.state = nil
	w.driver = nil
	w.findings = nil
	w.plan = conversation.Plan{Wake: w.now}
}

// pass is one turn of the bridge's loop.
func (w *world) pass() {
	w.passes++
	seen := w.observe()
	state, plan := w.step(w.now, *w.state, seen)
	w.state = &state
	if w.machine.needsSlot && plan.Spare != w.plan.Spare {
		plan.Wake = w.now // the bridge wakes a conversation whose offer is taken up
	}
	w.plan = plan

	var actions []func() (crashed bool)
	for _, effect := range plan.Do {
		actions = append(actions, func() bool { return w.act(effect, seen.Agent) })
	}
	commit := func() bool { return w.commit(plan.Commit) }
	if w.actsBeforeCommit {
		actions = append(actions, commit)
	} else {
		actions = slices.Insert(actions, 0, commit)
	}
	for _, action := range actions {
		crashed := action()
		if crashed {
			w.crash()
			return
		}
	}
	w.runErrands()
	if plan.NewCheckpoint {
		w.driver.Close()
		w.driver = nil
	}
}

func (w *world) commit(change conversation.Change) (crashed bool) {
	if change.IsEmpty() {
		return false
	}
	if w.crashes("commit") {
		return true
	}
	w.disk.commit(change)
	w.front.apply(change.Update)
	w.onCommit(change)
	return false
}

func (w *world) act(effect agent.Effect, report agent.Report) (crashed bool) {
	if w.crashes(effectName(effect)) {
		return true
	}
	w.onEffect(effect, report)
	_ = w.driver.Do(context.Background(), effect) // the bridge only logs an error
	return false
}

func effectName(effect agent.Effect) string { return reflect.TypeOf(effect).Name() }

func (w *world) observe() conversation.Observation {
	if w.state == nil {
		w.state = w.disk.load()
	}
	look := w.plan.Look
	seen := conversation.Observation{
		Settings:      w.machine.settings,
		Seed:          "card" + strconv.Itoa(w.passes) + "-",
		Arrivals:      w.disk.arrivals(),
		WakeRequested: w.wakeRequested,
		SlotWanted:    w.machine.needsSlot && !w.plan.Spare.Since.IsZero(),
		Findings:      w.findings,
		Asked:         look,
	}
	w.wakeRequested = false
	if w.driver == nil && w.state.HasAgent() {
		w.driver, _ = w.fakes[w.state.Record.Agent].Open(conversationID, w.state.Record.Checkpoint, wakeup.New()) // it reads what it wrote
	}
	if w.driver != nil {
		seen.Agent = w.driver.Observe(context.Background(), w.now, w.state.Query(look))
	}
	if directory := seen.Agent.Process.Directory; directory != w.state.Record.Workdir {
		seen.NewWorkdir = w.machine.check("", directory)
	}
	seen.Destination = w.machine.sessions[seen.Agent.MovedTo]

	if look.Workdir != "" {
		seen.ChosenDir = w.machine.check("", look.ChosenDir)
		seen.Workdir = w.machine.check("", look.Workdir)
	}
	if look.Path.Path != "" {
		seen.Path = w.machine.check(look.Path.Base, look.Path.Path)
	}
	if look.Namesake.Path != "" {
		seen.Namesake = w.machine.check(look.Namesake.Base, look.Namesake.Path)
	}
	if look.Start != "" {
		seen.Start = w.machine.check("", look.Start)
	}
	if look.RecentIn != "" {
		seen.Recent = w.machine.recent
	}
	if look.Slot {
		seen.Slot = conversation.Slot{Granted: !w.machine.isFull, Taken: 20, KeptByTimers: w.machine.keptByTimers}
	}
	if look.Candidates {
		seen.Candidates = w.discover(look.Target)
	}
	if look.Adopt != "" {
		seen.Adoption, _ = w.fakes[look.AdoptKind].Adopt(context.Background(), look.Adopt) // it was just found
	}
	return seen
}

func (w *world) discover(target string) []conversation.Candidate {
	var candidates []conversation.Candidate
	for _, name := range w.installed() {
		for _, found := range w.fakes[name].Discover(context.Background(), target) {
			candidates = append(candidates, conversation.Candidate{Agent: found, Kind: name, Holder: w.machine.sessions[found.Session].Holder})
		}
	}
	return candidates
}

// maxPassesAtOnce is far more than any work takes. Past it, the loop spins.
const maxPassesAtOnce = 500

// run makes passes for as long as they ask for another at once.
func (w *world) run() error {
	for range maxPassesAtOnce {
		w.pass()
		if w.plan.Wake.IsZero() || w.plan.Wake.After(w.now) {
			return nil
		}
	}
	return fmt.Errorf("the loop spins, with the plan %+v", w.plan)
}

// runBoth has the loop and the agent take turns, as they do when nothing is slow.
func (w *world) runBoth() error {
	for {
		if err := w.run(); err != nil || w.process() == nil {
			return err
		}
		advanced := w.process().Advance()
		if !advanced {
			return nil
		}
	}
}

// wait lets time pass. The loop wakes only when it has asked to, and then calls run.
func (w *world) wait(d time.Duration, run func() error) error {
	end := w.now.Add(d)
	for !w.plan.Wake.IsZero() && !w.plan.Wake.After(end) {
		if w.plan.Wake.After(w.now) {
			w.now = w.plan.Wake
		}
		if err := run(); err != nil {
			return err
		}
	}
	w.now = end
	return nil
}

// disk is what has been committed.
type disk struct {
	record conversation.Record
	inputs []conversation.Input
	cards  conversation.Cards
	grants []conversation.Grant
	tasks  []conversation.Task
}

func (d *disk) commit(change conversation.Change) {
	if change.Record != nil {
		d.record = *change.Record
		d.record.Process = conversation.Process{Phase: change.Record.Process.Phase}
	}
	if change.Cards != nil {
		d.cards = *change.Cards
	}
	if change.Tasks != nil {
		d.tasks = *change.Tasks
	}
	for _, input := range change.Inputs {
		d.inputs[slices.IndexFunc(d.inputs, func(i conversation.Input) bool { return i.Key() == input.Key() })] = input
	}
	if change.DropsGrants {
		d.grants = nil
	}
	d.grants = append(d.grants, change.Grants...)
}

func (d *disk) load() *conversation.State {
	state := conversation.State{Record: d.record, Cards: d.cards, Grants: d.grants, Tasks: d.tasks}
	for _, input := range d.inputs {
		isUnderWay := input.Stage != conversation.Stored && input.Stage != conversation.Settled
		mayStillRun := input.Stage == conversation.Settled && input.Wording != ""
		if isUnderWay || mayStillRun {
			state.Inputs = append(state.Inputs, input)
		}
	}
	slices.SortStableFunc(state.Inputs, func(a, b conversation.Input) int { return a.Content.Created.Compare(b.Content.Created) })
	return &state
}

func (d *disk) arrivals() []conversation.Input {
	var arrivals []conversation.Input
	for _, input := range d.inputs {
		if input.Stage == conversation.Stored {
			arrivals = append(arrivals, input)
		}
	}
	return arrivals
}

// front is what the front has been told.
type front struct {
	posts []chat.Post
	cards map[chat.CardID]chat.Card
	// open are the cards that can be clicked, oldest first.
	open     []chat.CardID
	outcomes map[chat.InputKey]chat.Outcome
	toFetch  []chat.InputKey
}

func (f *front) apply(update chat.Update) {
	f.posts = append(f.posts, update.Posts...)
	f.toFetch = append(f.toFetch, update.Fetch...)
	for _, card := range update.Cards {
		f.cards[card.ID] = card
		f.open = append(f.open, card.ID)
	}
	for _, id := range update.ClosedCards {
		f.close(id)
	}
	for _, result := range update.Results {
		f.outcomes[result.Input] = result.Outcome
	}
	for _, key := range update.Returned {
		f.outcomes[key] = chat.Returned
	}
}

func (f *front) close(id chat.CardID) {
	f.open = slices.DeleteFunc(f.open, func(other chat.CardID) bool { return other == id })
}

func buttonsOf(reply chat.Reply) []chat.Button {
	var buttons []chat.Button
	for _, block := range reply.Blocks {
		buttons = append(buttons, block.Buttons...)
	}
	return append(buttons, reply.Buttons...)
}

func permission(directory, command string) agent.Question {
	return agent.Question{
		Kind:       agent.Permission,
		Repeatable: true,
		Request:    agent.Request{Action: agent.RunCommand, Subject: command},
		Details:    []chat.Block{{Code: command}},
		Grant:      agent.Grant{Directory: directory, Action: command, Scope: agent.SameCommand},
	}
}

func dialog(kind agent.QuestionKind, text string) agent.Question {
	return agent.Question{Kind: kind, Details: []chat.Block{{Code: text}}, Options: []agent.Option{{Number: 0, Label: "Yes"}, {Number: 1, Label: "No"}}}
}
