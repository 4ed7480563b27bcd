package agenttest

import (
	"slices"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
)

// The model behind a Subject answers a prompt with "re: " and the prompt, but for these two.
const (
	// PromptThatHangs is never answered.
	PromptThatHangs = "hang"
	// PromptThatAsks needs a permission for one command, and is answered after that.
	PromptThatAsks = "ask"
)

// Subject is an agent under test, with the means to act on it from outside.
type Subject struct {
	Agent agent.Agent
	// Conversation is the id to use, and Directory one that the agent trusts.
	Conversation chat.ConversationID
	Directory    string

	Now func() time.Time
	// Pause lets a moment pass.
	Pause func()
	// Prompts returns those that the model has had, in order.
	Prompts func() []string
	// Kill ends a process without warning.
	Kill func(agent.Process)
	// StartAtDesk starts an agent as a person would, has it answer one prompt, and returns its address.
	StartAtDesk func(prompt string) string
}

// Contract holds an agent to what package agent promises. Each case gets a subject of its own.
func Contract(t *testing.T, newSubject func(*testing.T) Subject) {
	for name, test := range map[string]func(*client){
		"an input runs once, through a restart at each step": runsOnce,
		"a submit that a crash held back is made good":       submitsLate,
		"events are reported again from an older checkpoint": reportsAgain,
		"a question outlives a restart, and is answered":     asks,
		"an interrupt ends the turn":                         isInterrupted,
		"a command leads to another session":                 movesOn,
		"a process is stopped, resumed and killed":           livesAndDies,
		"an adopted process is only let go":                  isAdopted,
	} {
		t.Run(name, func(t *testing.T) {
			c := &client{t: t, subject: newSubject(t)}
			defer c.close()
			test(c)
		})
	}
}

func runsOnce(c *client) {
	c.open("")
	before := c.observe(nil).Checkpoint
	c.do(agent.Launch{Directory: c.subject.Directory})
	first := c.observe(nil).Process.ID
	c.open(before)
	if again := c.launch().ID; again != first {
		c.t.Errorf("a repeated Launch has left %s, and started %s", first, again)
	}

	input := c.stage(agent.Input{Key: "m1", Text: "hello"})
	c.restart()
	c.awaitStep(input, agent.StepSubmit)
	c.wantPrompts()
	c.submit(input)
	c.restart()
	turn := c.awaitTurn()
	if turn.Outcome != chat.Answered || turn.Text != "re: hello" || !slices.Equal(turn.Inputs, []chat.InputKey{"m1"}) {
		c.t.Errorf("the turn is %+v", turn)
	}
	c.wantPrompts("hello")
}

func submitsLate(c *client) {
	c.open("")
	c.launch()
	input := c.stage(agent.Input{Key: "m1", Text: "hello"})
	c.awaitStep(input, agent.StepSubmit)
	c.setProgress(input.Key, agent.Submitted) // this is committed, and the effect is never performed
	c.restart()

	c.await("the input to be offered again", nil, func(r agent.Report) bool {
		isOffered := r.Delivery != nil && r.Delivery.Step == agent.StepSubmit
		return isOffered || c.given[0].Progress == agent.Staged
	})
	input.Progress = c.given[0].Progress
	c.submit(input)
	if turn := c.awaitTurn(); turn.Text != "re: hello" {
		c.t.Errorf("the turn is %+v", turn)
	}
	c.wantPrompts("hello")
}

func reportsAgain(c *client) {
	c.open("")
	c.launch()
	c.submit(c.stage(agent.Input{Key: "m1", Text: "one"}))
	before, given := c.report.Checkpoint, slices.Clone(c.given)
	first := c.awaitTurn()

	c.open(before)
	c.given = given
	if again := c.awaitTurn(); again.ID != first.ID || again.Text != first.Text {
		c.t.Errorf("the turn was %+v, and is now %+v", first, again)
	}
	c.restart()
	if next := c.talk("m2", "two"); next.Text != "re: two" {
		c.t.Errorf("a turn behind the checkpoint is reported again: %+v", next)
	}
}

func asks(c *client) {
	c.open("")
	c.launch()
	c.submit(c.stage(agent.Input{Key: "m1", Text: PromptThatAsks}))
	question := c.awaitQuestion()
	if question.Kind != agent.Permission || len(question.Details) == 0 || question.Grant.Directory != c.subject.Directory {
		c.t.Errorf("the question is %+v", question)
	}
	c.restart()
	if again := c.awaitQuestion(); again.ID != question.ID {
		c.t.Errorf("the question %s has become %s", question.ID, again.ID)
	}
	next := &agent.Input{Key: "m2", Tag: "tag0m2", Text: "meanwhile"}
	c.await("the question to be an obstacle", next, func(r agent.Report) bool {
		return r.Delivery != nil && r.Delivery.Obstacle == agent.ObstacleQuestion
	})

	c.do(agent.Answer{Question: "another", Verdict: agent.Allow})
	c.awaitQuestion()
	c.do(agent.Answer{Question: question.ID, Verdict: agent.Allow})
	if left := c.observe(nil).Questions; len(left) > 0 {
		c.t.Errorf("an answered question is reported again: %+v", left)
	}
	if turn := c.awaitTurn(); turn.Outcome != chat.Answered {
		c.t.Errorf("the turn is %+v", turn)
	}
}

func isInterrupted(c *client) {
	c.open("")
	c.launch()
	c.submit(c.stage(agent.Input{Key: "m1", Text: PromptThatHangs}))
	c.await("the turn to run", nil, func(r agent.Report) bool {
		return r.Turn != nil && r.Activity == agent.Working && !r.Settling && len(c.subject.Prompts()) > 0
	})
	c.do(agent.Interrupt{})
	if turn := c.awaitTurn(); turn.Outcome != chat.Interrupted {
		c.t.Errorf("the turn is %+v", turn)
	}
	c.talk("m2", "next")
	c.wantPrompts(PromptThatHangs, "next")
}

func movesOn(c *client) {
	c.open("")
	c.launch()
	c.talk("m1", "before")
	old := c.report.Session
	c.submit(c.stage(agent.Input{Key: "m2", Command: chat.Command{Verb: chat.VerbClear}}))
	c.await("a move", nil, func(r agent.Report) bool { return r.MovedTo != "" })
	next := c.report.MovedTo
	if c.observe(nil).Session != old {
		c.t.Error("it has moved on without a Follow")
	}
	c.do(agent.Follow{Session: next})
	c.await("the command to be done", nil, func(agent.Report) bool { return len(c.given) == 0 })
	if turn := c.talk("m3", "after"); turn.Text != "re: after" || c.report.Session != next {
		c.t.Errorf("in the session %s, the turn is %+v", c.report.Session, turn)
	}
}

func livesAndDies(c *client) {
	c.open("")
	first := c.launch()
	c.talk("m1", "before")
	session := c.report.Session
	c.do(agent.Stop{})
	c.release()
	if launched := c.subject.Agent.Launched(); len(launched) > 0 {
		c.t.Errorf("%s is still launched", launched)
	}

	second := c.launch()
	if second.ID == first.ID || c.report.Session != session {
		c.t.Errorf("the process %s has the session %s", second.ID, c.report.Session)
	}
	c.talk("m2", "after")
	c.await("its screen", nil, func(agent.Report) bool { return c.hasScreen() })
	c.subject.Kill(second)
	c.release()

	c.launch()
	if launched := c.subject.Agent.Launched(); !slices.Equal(launched, []chat.ConversationID{c.subject.Conversation}) {
		c.t.Errorf("%s are launched", launched)
	}
	c.check(c.subject.Agent.Discard(c.t.Context(), c.subject.Conversation))
	c.release()
}

func isAdopted(c *client) {
	address := c.subject.StartAtDesk("earlier")
	if others := c.subject.Agent.Discover(c.t.Context(), "elsewhere"); len(others) > 0 {
		c.t.Errorf("another target finds %+v", others)
	}
	candidates := c.subject.Agent.Discover(c.t.Context(), address)
	if len(candidates) != 1 {
		c.t.Fatalf("%s finds %+v", address, candidates)
	}
	adoption, err := c.subject.Agent.Adopt(c.t.Context(), candidates[0].Pick)
	c.check(err)
	if adoption.LastTurn == nil || adoption.LastTurn.Text != "re: earlier" || adoption.Session != candidates[0].Session {
		c.t.Errorf("the adoption is %+v", adoption)
	}

	c.open(adoption.Checkpoint)
	if turn := c.talk("m1", "hello"); turn.Text != "re: hello" || c.report.Process.ID != candidates[0].Process {
		c.t.Errorf("the process %s has the turn %+v", c.report.Process.ID, turn)
	}
	if hasScreen := c.hasScreen(); hasScreen == c.subject.Agent.Traits().AdoptsWithoutTerminal {
		c.t.Errorf("the adopted process has a screen: %t", hasScreen)
	}
	c.do(agent.Stop{Force: true})
	c.release()
	c.observe(nil)
	if c.hasScreen() {
		c.t.Error("the screen is shown after the process was let go")
	}
	if left := c.subject.Agent.Discover(c.t.Context(), address); len(left) != 1 {
		c.t.Error("the adopted process was ended")
	}
}
