package conversation_test

import (
	"errors"
	"flag"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/agenttest"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/conversation"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the seed of the first history")
	histories = flag.Uint64("histories", 10_000, "how many histories to simulate")
)

const (
	// actionsPerHistory is how many things people, the agent and the machine do before all is left to settle.
	actionsPerHistory = 60
	// One in crashOdds of all commits and effects is preceded by a crash.
	crashOdds = 8

	theirSession agent.SessionID = "theirs"
	theirText    string          = "PRIVATE"
)

// TestSimulation holds random histories to the promises. A failure names its seed,
// and -seed N -histories 1 repeats that history.
func TestSimulation(t *testing.T) {
	collectGarbageRarely(t)
	var crashes, passes, prompts, approvals, presses int
	explained := map[chat.Say]int{}
	for seed := *firstSeed; seed < *firstSeed+*histories; seed++ {
		s := newSimulation(seed)
		if err := s.play(); err != nil {
			t.Fatalf("seed %d: %v\n%s", seed, err, timelineOf(seed))
		}
		crashes += s.crashCount
		passes += s.passes
		prompts += s.checker.promptsRun
		approvals += s.checker.approvals
		presses += s.checker.presses
		for reason, count := range s.checker.waitsExplained {
			explained[reason] += count
		}
	}
	t.Logf("%d histories, %d steps, %d crashes, %d prompts run, %d approvals, %d keys", *histories, passes, crashes, prompts, approvals, presses)
	t.Logf("waits explained: %v", explained)
}

// collectGarbageRarely saves much of the time, since a history keeps next to nothing of what it allocates.
func collectGarbageRarely(t *testing.T) {
	before := debug.SetGCPercent(2000)
	t.Cleanup(func() { debug.SetGCPercent(before) })
}

// timelineOf plays a history again, and returns what its conversation did.
func timelineOf(seed uint64) string {
	s := newSimulation(seed)
	trace := newTrace(s.world)
	_ = s.play() // the caller has its error
	return trace.output.String()
}

// A simulation that finds nothing proves nothing, unless it is shown to find faults that are there.
func TestSimulationFindsPlantedFaults(t *testing.T) {
	collectGarbageRarely(t)
	const mostHistories = 5000
	for _, fault := range plantedFaults {
		t.Run(fault.name, func(t *testing.T) {
			for seed := range uint64(mostHistories) {
				s := newSimulation(seed)
				fault.plant(s.world)
				if found, isBreach := errors.AsType[*breach](s.play()); isBreach && found.promise == fault.breaks {
					t.Logf("seed %d: %v", seed, found)
					return
				}
			}
			t.Errorf("no history breaks the promise %q", fault.breaks)
		})
	}
}

// seeing plants a fault by which the conversation sees something other than what is there.
func seeing(distort func(*conversation.State, *conversation.Observation)) func(*world) {
	return func(w *world) {
		w.step = func(now time.Time, state conversation.State, seen conversation.Observation) (conversation.State, conversation.Plan) {
			distort(&state, &seen)
			return conversation.Step(now, state, seen)
		}
	}
}

// planning plants a fault by which the conversation's plan is changed.
func planning(distort func(*conversation.Plan)) func(*world) {
	return func(w *world) {
		w.step = func(now time.Time, before conversation.State, seen conversation.Observation) (conversation.State, conversation.Plan) {
			state, plan := conversation.Step(now, before, seen)
			distort(&plan)
			return state, plan
		}
	}
}

// neverSaying plants a fault by which one reason to wait is never posted.
func neverSaying(reason chat.Say) func(*world) {
	return planning(func(plan *conversation.Plan) {
		update := &plan.Commit.Update
		update.Posts = slices.DeleteFunc(update.Posts, func(p chat.Post) bool { return reasonOf(p) == reason })
	})
}

var plantedFaults = []struct {
	name   string
	breaks promise
	plant  func(*world)
}{
	{"a late message runs after a later one", once, seeing(func(state *conversation.State, _ *conversation.Observation) {
		state.Record.Reached = time.Time{}
	})},
	{"effects come before the commit", once, func(w *world) { w.actsBeforeCommit = true }},
	{"the checkpoint is committed without its replies", once, planning(func(plan *conversation.Plan) {
		if plan.Commit.Record != nil {
			plan.Commit.Update.Posts = nil
		}
	})},
	{"the replies are committed without their checkpoint", once, planning(func(plan *conversation.Plan) {
		if len(plan.Commit.Update.Posts) > 0 && len(plan.Do) == 0 && plan.Commit.Update.Ending == "" {
			plan.Commit.Record = nil
		}
	})},
	{"an input that never shows is waited for for ever", once, seeing(func(_ *conversation.State, seen *conversation.Observation) {
		seen.Agent.QuietSince = time.Time{}
	})},
	{"another conversation's session is followed", oursOnly, seeing(func(_ *conversation.State, seen *conversation.Observation) {
		seen.Destination.Holder = ""
	})},
	{"what another conversation wrote is not history", oursOnly, seeing(func(_ *conversation.State, seen *conversation.Observation) {
		seen.Destination.LeftAt = time.Time{}
	})},
	{"a prompt is taken for a command", textStaysText, planning(func(plan *conversation.Plan) {
		for i, effect := range plan.Do {
			if stage, isStage := effect.(agent.Stage); isStage && strings.Contains(stage.Input.Text, "/compact") {
				stage.Input.Command.Verb = chat.VerbCompact
				plan.Do[i] = stage
			}
		}
	})},
	{"a draft is no obstacle", neverBlind, seeing(func(_ *conversation.State, seen *conversation.Observation) {
		if delivery := seen.Agent.Delivery; delivery != nil && delivery.Obstacle == agent.ObstacleDraft {
			seen.Agent.Delivery = &agent.Delivery{Input: delivery.Input, Step: agent.StepStage, Wording: "blind"}
		}
	})},
	{"a grant holds in every directory", neverBlind, seeing(func(state *conversation.State, seen *conversation.Observation) {
		if len(state.Grants) > 0 {
			state.Grants = []conversation.Grant{{Directory: seen.Agent.Process.Directory, Action: state.Grants[0].Action}}
		}
	})},
	{"the roots are not checked again", closedByDefault, seeing(func(_ *conversation.State, seen *conversation.Observation) {
		seen.ChosenDir.Problem = ""
	})},
	{"everyone counts as an owner", closedByDefault, seeing(func(_ *conversation.State, seen *conversation.Observation) {
		for i, arrival := range seen.Arrivals {
			content := *arrival.Content
			content.From.Owner = true
			seen.Arrivals[i].Content = &content
		}
	})},
	{"any user may run a restricted skill", closedByDefault, seeing(func(_ *conversation.State, seen *conversation.Observation) {
		for _, found := range seen.Findings {
			for i := range found.Catalogue.Skills {
				found.Catalogue.Skills[i].Restricted = false
			}
		}
	})},
	{"a slow worktree is not told", neverSilent, neverSaying(chat.SayHeldWorktree)},
	{"any user may loosen the mode", closedByDefault, seeing(func(_ *conversation.State, seen *conversation.Observation) {
		for i, arrival := range seen.Arrivals {
			content := *arrival.Content
			content.From.Approver = true
			seen.Arrivals[i].Content = &content
		}
	})},
	{"a question gets no card", neverSilent, seeing(func(_ *conversation.State, seen *conversation.Observation) {
		seen.Agent.Questions = nil
	})},
	{"a wait is not explained", neverSilent, seeing(func(_ *conversation.State, seen *conversation.Observation) {
		if delivery := seen.Agent.Delivery; delivery != nil && delivery.Obstacle != "" {
			seen.Agent.Delivery = &agent.Delivery{}
		}
	})},
	{"an unreadable terminal is called a draft", neverSilent, seeing(func(_ *conversation.State, seen *conversation.Observation) {
		if delivery := seen.Agent.Delivery; delivery != nil && delivery.Obstacle == agent.ObstacleUnreadable {
			delivery.Obstacle = agent.ObstacleDraft
		}
	})},
	{"a wait that the agent cannot describe is taken for work", neverSilent, seeing(func(_ *conversation.State, seen *conversation.Observation) {
		if report := &seen.Agent; report.Activity == agent.Asking && len(report.Questions) == 0 && report.Turn != nil {
			report.Activity = agent.Working
		}
	})},
	{"a subagent's question gets no card without a turn", neverSilent, seeing(func(_ *conversation.State, seen *conversation.Observation) {
		if report := &seen.Agent; report.Turn == nil {
			report.Questions = slices.DeleteFunc(slices.Clone(report.Questions), func(q agent.Question) bool { return q.Asker != "" })
		}
	})},
	{"an agent with tasks counts as idle", neverSilent, seeing(func(_ *conversation.State, seen *conversation.Observation) {
		if report := &seen.Agent; report.Activity == agent.Background {
			report.Activity = agent.Idle
			report.Tasks = nil
		}
	})},
	{"a wait for a slot is not told", neverSilent, neverSaying(chat.SayHeldSlot)},
	{"a slow start is not told", neverSilent, neverSaying(chat.SayHeldStart)},
	{"a slow download is not told", neverSilent, neverSaying(chat.SayHeldFetch)},
	{"a message that the agent does not show is not told", neverSilent, neverSaying(chat.SayHeldNotShown)},
	{"a /stop that has to wait is not told", neverSilent, neverSaying(chat.SayHeldSettling)},
	{"a wait with no known reason is not told", neverSilent, neverSaying(chat.SayHeldUnknown)},
	{"the screen has no buttons after a key", neverSilent, planning(func(plan *conversation.Plan) {
		if update := &plan.Commit.Update; len(update.ClosedCards) > 0 {
			update.Cards = slices.DeleteFunc(update.Cards, func(c chat.Card) bool { return c.Reply.Title.Say == chat.SayScreenTitle })
		}
	})},
	{"the loop is woken late", neverSilent, func(w *world) {
		planning(func(plan *conversation.Plan) {
			if plan.Wake.After(w.now) {
				plan.Wake = plan.Wake.Add(6 * time.Second)
			}
		})(w)
	}},
	{"a key is pressed on whatever the terminal shows by then", neverBlind, seeing(func(state *conversation.State, seen *conversation.Observation) {
		state.Cards.Screen.View = seen.Agent.Terminal.View
	})},
	{"Enter is offered though it is withheld", neverBlind, seeing(func(_ *conversation.State, seen *conversation.Observation) {
		if terminal := &seen.Agent.Terminal; terminal.Withheld != "" {
			terminal.Keys = append(terminal.Keys, agent.KeyEnter)
		}
	})},
	{"a mislaid message is staged again", once, seeing(func(_ *conversation.State, seen *conversation.Observation) {
		seen.Agent.Events = slices.DeleteFunc(seen.Agent.Events, func(e agent.Event) bool { return e.Kind == agent.InputMislaid })
	})},
}

// simulation is one random history.
type simulation struct {
	*world
	random  *rand.Rand
	checker *checker

	messageCount, labelCount, crashCount int
	// setAside are the inputs that the agent has lost, or that were pulled back at its terminal.
	setAside []agent.Input
}

func newSimulation(seed uint64) *simulation {
	s := &simulation{world: newWorld(), random: rand.New(rand.NewPCG(seed, 0))}
	s.machine.addProjects()
	s.install(chat.Codex)
	s.checker = newChecker(s.world)
	s.onCommit = s.checker.checkCommit
	s.onEffect = s.checker.checkEffect
	s.crashes = func(string) bool {
		if !s.oneIn(crashOdds) {
			return false
		}
		s.crashCount++
		return true
	}
	return s
}

func (s *simulation) oneIn(n int) bool { return s.random.IntN(n) == 0 }

func pick[T any](s *simulation, from ...T) T { return from[s.random.IntN(len(from))] }

func (s *simulation) play() error {
	s.open()
	for range actionsPerHistory {
		pick(s, s.peopleAct, s.peopleAct, s.agentActs, s.agentActs, s.agentActs, s.agentAdvances, s.machineActs)()
		if err := s.loopActs(); err != nil {
			return err
		}
		s.checker.noteSilences()
		if s.checker.breach != nil {
			return s.checker.breach
		}
	}
	if err := s.mendEverything(); err != nil {
		return err
	}
	return s.checker.checkHistory()
}

func (s *simulation) open() {
	if s.oneIn(3) {
		s.fake.StartAtDesk("desk", "/home/me")
		s.say(owner, "/adopt desk")
		return
	}
	s.say(owner, pick(s, "hello", "/new staging hello", "/new /extra hello", "/new tmp", "/new shop hello", "/new", "/new codex hello"))
}

// loopActs lets the loop do nothing, a part of its work, or all of it, with or without time passing.
func (s *simulation) loopActs() error {
	switch s.random.IntN(10) {
	case 0:
		return nil
	case 1, 2:
		s.pass()
		return nil
	case 3:
		s.now = s.now.Add(pick(s, time.Second, time.Minute))
		s.crash()
		s.crashCount++
		return nil
	case 4, 5:
		return s.letTimePass(pick(s, 2*time.Second, 4*time.Second, 8*time.Second, 20*time.Second, 20*time.Second, 40*time.Second, 2*time.Hour))
	}
	s.now = s.now.Add(time.Millisecond)
	return pick(s, s.run, s.runBoth)()
}

func (s *simulation) letTimePass(d time.Duration) error {
	if err := s.run(); err != nil {
		return err
	}
	s.checker.noteSilences()
	err := s.wait(d, func() error {
		s.checker.checkSilences()
		defer s.checker.noteSilences()
		return s.run()
	})
	s.checker.checkSilences()
	return err
}

func (s *simulation) say(from chat.Principal, text string) {
	s.messageCount++
	input := message(chat.InputKey("m"+strconv.Itoa(s.messageCount)), from, text)
	input.HasExtras = input.Kind == chat.InputPrompt && s.oneIn(8)
	input.Created = s.now
	input.Missed = s.oneIn(10)
	if input.Missed {
		input.Created = s.now.Add(-pick(s, time.Millisecond, time.Second, 5*time.Second))
	}
	s.checker.noteMessage(input)
	s.receive(input)
}

func (s *simulation) peopleAct() {
	switch roll := s.random.IntN(20); {
	case roll < 7:
		s.say(pick(s, owner, owner, user), pick(s, "hello", "hello", "please run /compact"))
	case roll < 10:
		s.say(owner, pick(s, "/stop", "/status", "/screen", "/restart", "/clear", "/model opus", "/cd /work/prod", "/cd /work/staging", "/cd /extra", "/cd /etc"))
	case roll == 14 && s.oneIn(2):
		s.say(pick(s, owner, user), pick(s, "/ship it", "/deploy it", "/shi it", "/commands", "/diff", "/get a.go", "/cd /code/shop", "/cd /code/site", "/resume"))
	case roll == 13 && s.oneIn(2):
		s.say(pick(s, owner, user), pick(s, "/mode plan", "/mode manual", "/mode edits", "/mode auto", "/mode bypass", "/plan hello"))
	case roll == 10 && s.oneIn(5):
		s.say(owner, "/close")
	case roll == 15 && s.oneIn(3):
		s.say(pick(s, owner, user), pick(s, "/agent claude", "/agent codex", "/agent"))
	case roll == 11:
		key := chat.InputKey("m" + strconv.Itoa(s.messageCount))
		if !s.checker.recalled[key] {
			s.checker.recalled[key] = true
			s.receive(chat.Input{Key: key + "/recall", Kind: chat.InputRecall, About: key})
		}
	case roll == 12:
		s.wakeRequested = true
	case len(s.front.toFetch) > 0:
		s.fetchOne()
	case len(s.front.open) > 0:
		s.clickAny(s.front.cards[s.front.open[len(s.front.open)-1]])
	}
}

func (s *simulation) fetchOne() {
	key := s.front.toFetch[0]
	s.front.toFetch = s.front.toFetch[1:]
	s.receive(chat.Input{Key: key + "/extras", Kind: chat.InputExtras, About: key, Extras: chat.Extras{Files: []string{"a.png"}}})
}

func (s *simulation) clickAny(card chat.Card) {
	if card.Offer != nil { // the front sends it anew, which makes it a message like any other
		s.front.close(card.ID)
		return
	}
	choice := pick(s, buttonsOf(card.Reply)...).Choice
	s.checker.noteClick(card, choice)
	s.click(card, choice, map[string][]string{"line": {"words"}})
}

func (s *simulation) agentAdvances() {
	if p := s.process(); p != nil {
		p.Advance()
	}
}

func (s *simulation) agentActs() {
	p := s.process()
	switch roll := s.random.IntN(36); {
	case p == nil || !p.IsAlive():
	case roll == 0:
		pick(s, p.Exit, p.ShutDown)()
	case roll < 3:
		p.Draft = !p.Draft
	case roll == 3:
		p.Stalled = !p.Stalled
	case roll == 4:
		s.setAside = append(s.setAside, pick(s, p.LoseTaken, p.Withdraw)()...)
	case roll == 5:
		p.SubmitAtDesk(slices.DeleteFunc(s.setAside, agent.Input.IsCommand))
		s.setAside = nil
	case roll >= 33:
		s.terminalActs(p)
	case roll >= 30 && p.Session == s.disk.record.Session:
		s.tasksAct(p)
	case p.Menu() != "":
		p.ShowMenu(pick(s, "", p.Menu(), s.newLabel()))
	case len(p.Questions()) > 0:
		if s.oneIn(6) {
			p.AnswerAtDesk()
		}
	case p.Turn() != nil:
		s.modelActs(p)
	case s.disk.record.Process.Phase == conversation.Starting && s.oneIn(3):
		s.ask(p, dialog(agent.FolderTrust, s.newLabel()))
	case roll < 9 && s.disk.record.Adopted && p.Session != theirSession:
		p.TypeAtDesk("at the desk")
	case roll < 12 && s.disk.record.Adopted && s.machine.sessions[theirSession].LeftAt.IsZero():
		s.machine.sessions[theirSession] = conversation.SessionUse{Holder: "c2"}
		p.LoseTaken()
		p.MoveTo(theirSession)
	default:
		p.Advance()
	}
}

// terminalActs begins or ends one of the troubles that a terminal can have.
func (s *simulation) terminalActs(p *agenttest.Process) {
	switch roll := s.random.IntN(6); {
	case p.Staged() != nil && p.Session == s.disk.record.Session && roll == 0:
		s.checker.mislaid[p.Staged().Key] = true
		p.MislayStaged()
	case hasTrouble(p) && roll < 5:
		endTroubles(p)
	case roll < 2:
		p.Obstacle = pick(s, agent.ObstacleUnreadable, agent.ObstacleTooSmall, agent.ObstacleSetting, oddObstacle)
	case roll == 2:
		p.Mute = true
	case roll == 3:
		p.Deaf = true
	default:
		p.Withheld = pick(s, "", "", agent.WithheldCostsMoney)
		p.ShowMenu(s.newLabel())
	}
}

func hasTrouble(p *agenttest.Process) bool {
	return p.Obstacle != "" || p.Mute || p.Deaf || p.Menu() != ""
}

func endTroubles(p *agenttest.Process) {
	p.Obstacle = ""
	p.Mute = false
	p.Deaf = false
	p.ShowMenu("")
}

// tasksAct starts a task in a turn, or has one ask or end, whether a turn is open or not.
func (s *simulation) tasksAct(p *agenttest.Process) {
	switch tasks := p.Tasks(); {
	case len(tasks) > 0 && s.oneIn(3):
		p.FinishTask()
	case len(tasks) > 0 && tasks[0].Kind == agent.Subagent:
		question := permission(p.Directory, "./audit.sh")
		question.Asker = tasks[0].Name
		question.Repeatable = s.oneIn(2)
		s.ask(p, question)
	case p.Turn() != nil:
		s.startTask(p)
	}
}

func (s *simulation) startTask(p *agenttest.Process) {
	p.StartTask(agent.Task{Kind: pick(s, agent.Subagent, agent.Subagent, agent.Shell), Name: s.newLabel()})
}

// newLabel returns a text that tells one question or answer from all others.
func (s *simulation) newLabel() string {
	s.labelCount++
	return "label" + strconv.Itoa(s.labelCount)
}

func (s *simulation) ask(p *agenttest.Process, question agent.Question) {
	question.Details = []chat.Block{{Code: s.newLabel()}}
	question.ID = p.Ask(question)
	s.checker.questions[question.ID] = question
}

func (s *simulation) modelActs(p *agenttest.Process) {
	switch s.random.IntN(12) {
	case 0, 1, 2, 3:
		s.ask(p, permission(p.Directory, "./deploy.sh"))
	case 4:
		s.ask(p, dialog(agent.Dialog, ""))
	case 5:
		pick(s, p.Work, p.WriteLine)("a step")
	case 6:
		p.Fail("overloaded")
	case 7:
		p.HitLimit(agent.Limit{Kind: agent.LimitSession, ResetsAt: s.now.Add(time.Minute)}, "", s.oneIn(2))
	case 8:
		s.startTask(p)
		s.answer(p)
	default:
		s.answer(p)
	}
}

func (s *simulation) answer(p *agenttest.Process) {
	text := s.newLabel()
	s.checker.noteAnswer(p, text)
	p.Answer(text)
}

func (s *simulation) machineActs() {
	m := &s.machine
	isTheirs := m.sessions[theirSession].Holder != ""
	switch roll := s.random.IntN(12); {
	case roll == 0:
		m.settings.Roots = nil
		s.crash() // the configuration is read at the start
	case roll == 1:
		m.directories = slices.DeleteFunc(m.directories, func(dir string) bool { return dir == "/work/tmp" })
	case roll == 2:
		m.isFull = s.oneIn(2)
	case roll == 3:
		m.needsSlot = s.oneIn(2)
	case roll == 4:
		m.isSlow = s.oneIn(3)
		m.trouble = pick(s, "", "", "", chat.TroubleOther)
	case roll < 9 && isTheirs:
		s.now = s.now.Add(time.Second)
		s.fake.WriteAsAnother(theirSession, theirText, theirText)
	case isTheirs:
		m.sessions[theirSession] = conversation.SessionUse{LeftAt: s.now}
		s.now = s.now.Add(time.Second)
	}
}

// mendEverything ends all faults and answers all that is asked, until every message has had time to end.
func (s *simulation) mendEverything() error {
	if s.machine.sessions[theirSession].Holder != "" {
		s.machine.sessions[theirSession] = conversation.SessionUse{LeftAt: s.now}
		s.now = s.now.Add(time.Second)
	}
	s.machine.isFull = false
	s.machine.isSlow = false
	const mostRounds = 100
	for range mostRounds {
		if err := s.run(); err != nil {
			return err
		}
		mended := s.mendOneThing()
		if mended {
			continue
		}
		if s.checker.allSettled() {
			return nil
		}
		if err := s.wait(time.Minute, s.run); err != nil {
			return err
		}
	}
	return nil
}

// mendOneThing reports false if there is nothing to mend.
func (s *simulation) mendOneThing() bool {
	switch p := s.process(); {
	case len(s.front.toFetch) > 0:
		s.fetchOne()
	case p == nil || !p.IsAlive():
		return false
	case p.Draft || p.Stalled:
		p.Draft = false
		p.Stalled = false
	case hasTrouble(p):
		endTroubles(p)
	case len(p.Questions()) > 0:
		p.AnswerAtDesk()
	case p.Turn() != nil:
		s.answer(p)
	case len(p.Tasks()) > 0:
		p.FinishTask()
	default:
		return p.Advance()
	}
	return true
}
