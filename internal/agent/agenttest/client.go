package agenttest

import (
	"slices"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/support/wakeup"
)

// patience bounds each wait for a condition. No case passes by waiting it out.
const patience = 100 * time.Second

// client uses a driver as a conversation does, and fails its test on the first error.
type client struct {
	t       *testing.T
	subject Subject
	driver  agent.Driver

	report agent.Report // the latest
	given  []agent.Input
	// turns are those that have ended and were not awaited yet.
	turns []*agent.Turn
}

func (c *client) check(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func (c *client) open(from agent.Checkpoint) {
	c.t.Helper()
	c.close()
	driver, err := c.subject.Agent.Open(c.subject.Conversation, from, wakeup.New())
	c.check(err)
	c.driver = driver
}

// restart goes on from the last report's checkpoint, as after a crash.
func (c *client) restart() { c.open(c.report.Checkpoint) }

func (c *client) close() {
	if c.driver != nil {
		c.driver.Close()
	}
}

func (c *client) do(effect agent.Effect) {
	c.t.Helper()
	c.check(c.driver.Do(c.t.Context(), effect))
}

func (c *client) observe(next *agent.Input) agent.Report {
	c.report = c.driver.Observe(c.t.Context(), c.subject.Now(), agent.Query{Given: slices.Clone(c.given), Next: next})
	for _, event := range c.report.Events {
		switch event.Kind {
		case agent.InputInTurn:
			c.setProgress(event.Input, agent.InTurn)
		case agent.InputNotSubmitted:
			c.setProgress(event.Input, agent.Staged)
		case agent.CommandDone:
			c.given = slices.DeleteFunc(c.given, func(input agent.Input) bool { return input.Key == event.Input })
		case agent.TurnEnded:
			c.turns = append(c.turns, event.Turn)
			c.given = slices.DeleteFunc(c.given, func(input agent.Input) bool { return slices.Contains(event.Turn.Inputs, input.Key) })
		default:
		}
	}
	return c.report
}

func (c *client) setProgress(key chat.InputKey, progress agent.Progress) {
	for i := range c.given {
		if c.given[i].Key == key {
			c.given[i].Progress = progress
		}
	}
}

func (c *client) await(what string, next *agent.Input, holds func(agent.Report) bool) {
	c.t.Helper()
	deadline := c.subject.Now().Add(patience)
	for {
		report := c.observe(next)
		if holds(report) {
			return
		}
		if c.subject.Now().After(deadline) {
			c.t.Fatalf("waited in vain for %s; the last report is %+v", what, report)
		}
		if report.Delivery != nil && report.Delivery.Step == agent.StepPrepare {
			c.do(agent.Prepare{})
		}
		c.subject.Pause()
	}
}

func (c *client) awaitStep(input agent.Input, step agent.Step) {
	c.t.Helper()
	c.await("the step "+string(step), &input, func(r agent.Report) bool { return r.Delivery != nil && r.Delivery.Step == step })
}

func (c *client) awaitTurn() *agent.Turn {
	c.t.Helper()
	c.await("a turn to end", nil, func(agent.Report) bool { return len(c.turns) > 0 })
	turn := c.turns[0]
	c.turns = c.turns[1:]
	return turn
}

func (c *client) awaitQuestion() agent.Question {
	c.t.Helper()
	c.await("a question", nil, func(r agent.Report) bool { return len(r.Questions) == 1 && r.Questions[0].State == agent.Waiting })
	return c.report.Questions[0]
}

func (c *client) launch() agent.Process {
	c.t.Helper()
	c.do(agent.Launch{Directory: c.subject.Directory})
	c.await("the process to run", nil, func(r agent.Report) bool { return r.Process.State == agent.Running })
	return c.report.Process
}

// release waits for the process to exit, and releases it.
func (c *client) release() {
	c.t.Helper()
	c.await("the process to exit", nil, func(r agent.Report) bool { return r.Process.State == agent.Exited })
	c.do(agent.Release{})
	if process := c.observe(nil).Process; process != (agent.Process{}) {
		c.t.Errorf("after Release the process is %+v", process)
	}
}

func (c *client) stage(input agent.Input) agent.Input {
	c.t.Helper()
	input.Tag = "tag0" + string(input.Key)
	c.awaitStep(input, agent.StepStage)
	input.Progress = agent.Staged
	input.Wording = c.report.Delivery.Wording
	input.GivenAt = c.subject.Now()
	c.given = append(c.given, input)
	c.do(agent.Stage{Input: input})
	return input
}

func (c *client) submit(input agent.Input) {
	c.t.Helper()
	c.awaitStep(input, agent.StepSubmit)
	c.setProgress(input.Key, agent.Submitted)
	c.do(agent.Submit{Input: input})
}

func (c *client) talk(key chat.InputKey, text string) *agent.Turn {
	c.t.Helper()
	c.submit(c.stage(agent.Input{Key: key, Text: text}))
	return c.awaitTurn()
}

func (c *client) hasScreen() bool {
	screen := c.subject.Agent.Screen(c.t.Context(), c.report.Checkpoint, c.subject.Directory)
	return len(screen.Rows) > 0
}

func (c *client) wantPrompts(want ...string) {
	c.t.Helper()
	if got := c.subject.Prompts(); !slices.Equal(got, want) {
		c.t.Errorf("the model got %q, want %q", got, want)
	}
}
