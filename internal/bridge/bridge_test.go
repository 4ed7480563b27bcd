package bridge

import (
	"context"
	"database/sql"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/agenttest"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/store"
	"github.com/botmux/botmux/internal/store/storetest"
	"github.com/botmux/botmux/internal/support/wakeup"
)

// host is a bridge with a real store and the fake agent, in fake time.
type host struct {
	*Bridge
	t     *testing.T
	cfg   config.Config
	store *store.Store
	agent *faultyAgent
	// codex is a second agent. It is nil unless a test installs it.
	codex *agenttest.Fake
	stop  func()
	// deleteStream is called for each stream that a sweep deletes.
	deleteStream func(chat.ConversationID)
}

func withHost(t *testing.T, test func(*host)) {
	synctest.Test(t, func(t *testing.T) {
		h := &host{t: t, agent: &faultyAgent{Fake: agenttest.NewFake(time.Now)}}
		h.cfg.StateDir = storetest.NewDir(t)
		h.cfg.Claude.Workdir = t.TempDir()
		h.cfg.Limits = config.Limits{MaxRunning: 2, MaxWaiting: 9, MaxAge: config.Duration{Duration: time.Hour}}
		h.cfg.Limits.Retention.Duration = retention
		h.cfg.Claude.IdleTimeout.Duration = 4 * time.Hour
		h.start()
		defer func() { h.stop() }()
		test(h)
	})
}

func (h *host) check(errs ...error) {
	h.t.Helper()
	if err := errors.Join(errs...); err != nil {
		h.t.Fatal(err)
	}
}

// open makes a bridge that does not run yet.
func (h *host) open() {
	var err error
	h.store, err = store.Open(h.cfg.StateDir)
	h.check(err)
	deleteStream := func(id chat.ConversationID) error { h.deleteStream(id); return nil }
	agents := map[chat.AgentName]agent.Agent{chat.Claude: h.agent}
	if h.codex != nil {
		agents[chat.Codex] = h.codex
	}
	h.Bridge = New(Options{Config: h.cfg, Store: h.store.Host(), Agents: agents, OnTurn: func(chat.Outcome) {}, DeleteStream: deleteStream, Log: zap.NewNop()})
	h.stop = func() { h.check(h.store.Close()) }
}

func (h *host) start() {
	h.open()
	ctx, cancel := context.WithCancel(h.t.Context())
	ended := make(chan error)
	go func() { ended <- h.Run(ctx) }()
	h.stop = sync.OnceFunc(func() {
		cancel()
		h.check(<-ended, h.store.Close())
	})
}

// restartAfter runs SQL in the database between a stop and a start.
func (h *host) restartAfter(statement string) {
	h.stop()
	h.exec(statement)
	h.start()
}

func (h *host) exec(statement string) {
	db, err := sql.Open("sqlite", filepath.Join(h.cfg.StateDir, store.FileName))
	h.check(err)
	_, err = db.Exec(statement)
	h.check(err, db.Close())
}

// say sends a prompt, and lets the agents answer for a minute.
func (h *host) say(id chat.ConversationID, key chat.InputKey) {
	h.receive(id, key)
	h.letAgentsWork()
}

func (h *host) receive(id chat.ConversationID, key chat.InputKey) {
	h.receiveWrittenAt(time.Now(), id, key)
}

func (h *host) receiveWrittenAt(written time.Time, id chat.ConversationID, key chat.InputKey) {
	home := chat.Target{Chat: chat.ChatID(id), Direct: true}
	h.check(h.Receive(chat.Input{Key: key, Conversation: id, Kind: chat.InputPrompt, Created: written, Text: string(key), Home: home, To: home}))
}

func (h *host) letAgentsWork() {
	for range 60 {
		time.Sleep(time.Second)
		answerTurns(h.agent.Fake, "re: ")
		if h.codex != nil {
			answerTurns(h.codex, "codex re: ")
		}
	}
}

func answerTurns(fake *agenttest.Fake, prefix string) {
	fake.Play(func() {
		for _, p := range fake.Processes() {
			p.Advance()
			if turn := p.Turn(); turn != nil {
				p.Answer(prefix + string(turn.Inputs[0]))
			}
		}
	})
}

// expectPosts checks all that a conversation has posted: the text of each answer and the name of each notice.
func (h *host) expectPosts(id chat.ConversationID, want ...string) {
	h.t.Helper()
	updates, err := storetest.Pending(h.store.Host().Uplink())
	h.check(err)
	var got []string
	for _, update := range updates {
		for _, post := range update.Payload.Posts {
			if update.Conversation == id && post.Op == chat.OpSend {
				got = append(got, post.Reply.Blocks[0].Markdown+string(post.Reply.Blocks[0].Phrase.Say))
			}
		}
	}
	if !slices.Equal(got, want) {
		h.t.Errorf("%s has posted %q, want %q", id, got, want)
	}
}

// outcomeOf is how a message has ended, or empty if it has not.
func (h *host) outcomeOf(key chat.InputKey) (outcome chat.Outcome) {
	updates, err := storetest.Pending(h.store.Host().Uplink())
	h.check(err)
	for _, update := range updates {
		for _, result := range update.Payload.Results {
			if result.Input == key {
				outcome = result.Outcome
			}
		}
	}
	return outcome
}

func (h *host) expectProblem(id chat.ConversationID, words string) {
	h.t.Helper()
	all, err := h.Status()
	h.check(err)
	for _, status := range all {
		isBroken := status.Summary.State == chat.Broken && strings.Contains(status.Problem.Error(), words)
		if isBroken != (status.Summary.ID == id) {
			h.t.Errorf("%s is %s, with the problem %v", status.Summary.ID, status.Summary.State, status.Problem)
		}
	}
}

// faultyAgent panics whenever one conversation looks at it or lets go of it. It can be slow too.
type faultyAgent struct {
	*agenttest.Fake
	panicsFor atomic.Value // a chat.ConversationID
	opened    atomic.Int64
	observed  atomic.Int64
	// seemsUnchanged is what a glance reports.
	seemsUnchanged atomic.Bool
	// nextStall is how long the next effect takes, as a time.Duration.
	nextStall atomic.Int64
}

type faultyDriver struct {
	agent.Driver
	agent  *faultyAgent
	panics func() bool
}

func (a *faultyAgent) Open(id chat.ConversationID, from agent.Checkpoint, changed wakeup.Signal) (agent.Driver, error) {
	a.opened.Add(1)
	driver, err := a.Fake.Open(id, from, changed)
	if err != nil {
		return nil, err
	}
	return faultyDriver{driver, a, func() bool { return a.panicsFor.Load() == id }}, nil
}

func (d faultyDriver) Observe(ctx context.Context, now time.Time, query agent.Query) agent.Report {
	if d.panics() {
		panic("planted")
	}
	d.agent.observed.Add(1)
	return d.Driver.Observe(ctx, now, query)
}

func (d faultyDriver) Do(ctx context.Context, effect agent.Effect) error {
	time.Sleep(time.Duration(d.agent.nextStall.Swap(0)))
	return d.Driver.Do(ctx, effect)
}

func (d faultyDriver) Glance(time.Time) bool { return d.agent.seemsUnchanged.Load() }

func (d faultyDriver) Close() {
	d.Driver.Close()
	if d.panics() {
		panic("planted")
	}
}

func TestAStalledAgentDoesNotMakeASwappedMessageLate(t *testing.T) {
	outcomeByDelay := map[time.Duration]chat.Outcome{
		20 * time.Millisecond: chat.Answered,
		time.Second:           chat.Overtaken,
	}
	for delay, want := range outcomeByDelay {
		withHost(t, func(h *host) {
			h.say("a", "m1")
			written := time.Now()
			h.agent.nextStall.Store(int64(2 * time.Second))
			h.receiveWrittenAt(written.Add(10*time.Millisecond), "a", "m3")
			time.Sleep(delay)
			h.receiveWrittenAt(written, "a", "m2")
			h.letAgentsWork()
			if got := h.outcomeOf("m2"); got != want {
				h.t.Errorf("%s behind the later message, it ended as %q, want %q", delay, got, want)
			}
		})
	}
}

func TestAnInputThatComesTwiceRunsOnce(t *testing.T) {
	withHost(t, func(h *host) {
		h.say("a", "m1")
		h.say("a", "m1")
		h.restartAfter("")
		h.say("a", "m1")
		h.say("a", "m2")
		h.expectPosts("a", "re: m1", "re: m2")
	})
}

func TestAPanicStopsOneConversationUntilItsCauseIsGone(t *testing.T) {
	withHost(t, func(h *host) {
		h.say("a", "a1")
		h.agent.panicsFor.Store(chat.ConversationID("a"))
		h.say("a", "a2")
		h.say("b", "b1")
		h.expectPosts("b", "re: b1")
		h.expectProblem("a", "planted")

		h.agent.panicsFor.Store(chat.ConversationID(""))
		h.letAgentsWork()
		h.expectPosts("a", "re: a1", string(chat.SayBroken), "re: a2")
		h.expectProblem("", "")
	})
}

func TestABadRowStopsOneConversation(t *testing.T) {
	for name, c := range map[string]struct{ damage, problem string }{
		"an unknown phase":      {`UPDATE conversations SET phase = 'dancing' WHERE id = 'a'`, "dancing"},
		"a column of bad JSON":  {`UPDATE conversations SET limit_target = '{' WHERE id = 'a'`, "limit_target"},
		"a bad checkpoint":      {`UPDATE conversations SET checkpoint = '{' WHERE id = 'a'`, ""},
		"an unknown stage":      {`UPDATE inputs SET stage = 'flying' WHERE conversation = 'a'`, "flying"},
		"an input with nothing": {`UPDATE inputs SET stage = 'stored', content = '{}' WHERE conversation = 'a'`, "cannot be understood"},
		"a bad card":            {`INSERT INTO live_cards VALUES ('a', 'hold', '', '', 0, 0, '[', 0)`, "cannot be read"},
	} {
		t.Run(name, func(t *testing.T) {
			withHost(t, func(h *host) {
				h.say("a", "a1")
				h.say("b", "b1")
				h.restartAfter(c.damage)
				h.say("b", "b2")
				h.expectPosts("a", "re: a1", string(chat.SayBroken))
				h.expectPosts("b", "re: b1", "re: b2")
				h.expectProblem("a", c.problem)
			})
		})
	}
}

// ask sends a prompt, whose turn stays open until the test ends it.
func (h *host) ask(id chat.ConversationID, key chat.InputKey) {
	h.receive(id, key)
	h.letTimePass(time.Minute)
}

func (h *host) letTimePass(d time.Duration) {
	const pause = 2 * time.Second
	for range d / pause {
		time.Sleep(pause)
		h.agent.Play(func() {
			for _, p := range h.agent.Processes() {
				p.Advance()
			}
		})
	}
}

// inTurnOf has the process act that serves a message.
func (h *host) inTurnOf(key chat.InputKey, act func(*agenttest.Process)) {
	h.agent.Play(func() {
		for _, p := range h.agent.Processes() {
			if turn := p.Turn(); turn != nil && slices.Contains(turn.Inputs, key) {
				act(p)
			}
		}
	})
	h.letTimePass(time.Minute)
}

func (h *host) expectRunning(want ...chat.ConversationID) {
	h.t.Helper()
	if got := h.agent.Launched(); !slices.Equal(got, want) {
		h.t.Fatalf("%q are running, want %q", got, want)
	}
}

func finish(p *agenttest.Process) { p.Answer("done") }

func TestTheLongestIdleAgentMakesRoom(t *testing.T) {
	withHost(t, func(h *host) {
		h.say("a", "a1")
		h.say("b", "b1")
		h.say("a", "a2")
		h.say("c", "c1")
		h.expectRunning("a", "c")
		h.expectPosts("b", "re: b1")
		h.expectPosts("c", "re: c1")
	})
}

func TestMessagesGetSlotsInTheirOrderThroughARestart(t *testing.T) {
	withHost(t, func(h *host) {
		h.ask("a", "a1")
		h.ask("b", "b1")
		h.ask("z", "z1")
		h.ask("c", "c1")
		h.restartAfter("")
		h.letTimePass(time.Minute)
		h.expectRunning("a", "b")
		h.expectPosts("c", string(chat.SayHeldSlot))

		h.inTurnOf("b1", finish)
		h.expectRunning("a", "z")
		h.inTurnOf("a1", finish)
		h.expectRunning("c", "z")
	})
}

func TestAQuestionLeftForHoursMakesRoomAndATaskDoesNot(t *testing.T) {
	withHost(t, func(h *host) {
		h.ask("a", "a1")
		h.inTurnOf("a1", func(p *agenttest.Process) {
			p.StartTask(agent.Task{Kind: agent.Shell, Name: "serve"})
			finish(p)
		})
		h.ask("b", "b1")
		h.inTurnOf("b1", func(p *agenttest.Process) {
			p.Ask(agent.Question{Kind: agent.Plan, Details: []chat.Block{{Markdown: "the plan"}}})
		})
		h.ask("c", "c1")
		h.letTimePass(time.Hour)
		h.expectRunning("a", "b")
		h.letTimePass(90 * time.Minute)
		h.expectRunning("a", "c")
		h.expectPosts("b", string(chat.SayThinking), "the plan", string(chat.SayQuestionLeft))
	})
}

func TestRunningAgentsKeepTheirSlotsThroughARestart(t *testing.T) {
	withHost(t, func(h *host) {
		h.say("a", "a1")
		h.say("b", "b1")
		h.restartAfter("")
		h.say("c", "c1")
		if launched := h.agent.Launched(); len(launched) != h.cfg.Limits.MaxRunning {
			t.Errorf("%q are running", launched)
		}
	})
}

func TestSweepEndsOnlyAgentsWithoutAConversation(t *testing.T) {
	withHost(t, func(h *host) {
		h.say("a", "a1")
		h.say("b", "b1")
		h.restartAfter(`DELETE FROM conversations WHERE id = 'a'`)
		h.check(h.Sweep(t.Context()))
		if launched := h.agent.Launched(); !slices.Equal(launched, []chat.ConversationID{"b"}) {
			t.Errorf("%q are running", launched)
		}
	})
}
