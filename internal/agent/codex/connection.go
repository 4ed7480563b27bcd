package codex

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/codex/appserver"
	"github.com/botmux/botmux/internal/agent/codex/rollout"
	"github.com/botmux/botmux/internal/support/wakeup"
)

// wordsPause is the least time between two wake-ups for a text that grows.
const wordsPause = 250 * time.Millisecond

// inbox keeps a server's messages until the driver looks.
type inbox struct {
	changed wakeup.Signal

	mu       sync.Mutex
	messages []appserver.Message
	raisedAt time.Time
}

func (in *inbox) put(message appserver.Message) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.messages = append(in.messages, message)
	if message.Method != appserver.TextAdded || time.Since(in.raisedAt) >= wordsPause {
		in.raisedAt = time.Now()
		in.changed.Raise()
	}
}

func (in *inbox) take() []appserver.Message {
	in.mu.Lock()
	defer in.mu.Unlock()
	messages := in.messages
	in.messages = nil
	return messages
}

// connection is a client that is subscribed to a conversation's thread. It is never mended: a new one takes its place.
type connection struct {
	client *appserver.Client
	inbox  *inbox
	view   *serverView

	// shells are the commands that ran on when the thread was last idle. knowsShells is false if that may have changed.
	shells      []task
	knowsShells bool
}

// signs are what the server's messages mean for the rest of the driver.
type signs struct {
	// isOver says that the connection has closed, or that the thread was rewound and has to be subscribed to anew.
	isOver bool
	// ofOtherThread says that a person may have gone to another thread.
	ofOtherThread bool
}

func (c *connection) root() liveThread { return c.view.thread(c.view.root) }

// catchUp brings the view up to date.
func (c *connection) catchUp(ctx context.Context) signs {
	var heard signs
	var mentioned []rollout.ThreadID
	for _, message := range c.inbox.take() {
		c.view.apply(message)
		isOfRoot := message.ThreadID == c.view.root
		switch message.Method {
		case "":
			heard.isOver = true
		case appserver.ThreadReverted, appserver.ThreadClosed:
			heard.isOver = heard.isOver || isOfRoot
		case appserver.ThreadStarted:
			mentioned = append(mentioned, message.Thread.ID)
		case appserver.StatusChanged:
			mentioned = append(mentioned, message.ThreadID)
		case appserver.TurnCompleted, appserver.ItemCompleted:
			c.knowsShells = c.knowsShells && !slices.Contains(c.view.ownThreads(), message.ThreadID)
		default:
		}
	}
	if heard.isOver {
		return heard
	}
	c.describeThreads(ctx)
	c.listShells(ctx)
	heard.ofOtherThread = slices.ContainsFunc(mentioned, c.view.mayBeAtDesk)
	return heard
}

// describeThreads leaves a thread to the next look if the server does not answer.
func (c *connection) describeThreads(ctx context.Context) {
	for _, id := range c.view.undescribed() {
		about, err := c.client.ReadThread(ctx, id)
		switch {
		case err == nil:
			c.view.findOrAdd(id).about = about
		case appserver.IsRefusal(err):
			c.view.forgetUnlessAsking(id)
		}
	}
}

// listShells waits for the turn's end, since a command that it waits for is listed too.
func (c *connection) listShells(ctx context.Context) {
	if c.knowsShells || c.root().status.IsActive() {
		return
	}
	var running []task
	for _, thread := range c.view.ownThreads() {
		shells, err := c.client.Shells(ctx, thread)
		if err != nil && !appserver.IsRefusal(err) {
			return
		}
		for _, shell := range shells {
			running = append(running, task{Kind: agent.Shell, Name: shell.Command, Thread: thread})
		}
	}
	c.shells = running
	c.knowsShells = true
}

func (c *connection) tasks() []task {
	tasks := slices.Clone(c.shells)
	for _, subagent := range c.view.subagents() {
		about := subagent.about
		running := task{Kind: agent.Subagent, Name: about.TaskName(), Thread: about.SessionID}
		if about.ParentThreadID == about.SessionID {
			running.Rollout = about.Path
		}
		tasks = append(tasks, running)
	}
	return tasks
}

// answer does nothing if the question is no longer open.
func (c *connection) answer(ctx context.Context, answer agent.Answer) error {
	requests := c.view.ownRequests()
	i := slices.IndexFunc(requests, func(r appserver.Message) bool { return questionID(r) == answer.Question })
	if i < 0 {
		return nil
	}
	request := requests[i]
	c.view.dropRequest(request.ID) // if the answer does not arrive, the next connection hears the request again

	switch answer.Verdict {
	case agent.Allow:
		return c.client.Allow(ctx, request)
	case agent.Fill:
		return c.client.Fill(ctx, request, answer.Form)
	default:
	}
	// A denial has no room for a reason. Words that are sent first reach the model together with it.
	var steerErr error
	if answer.Reason != "" {
		steerErr = c.client.Steer(ctx, request.ThreadID, request.TurnID, rollout.NoteClient, answer.Reason)
	}
	return errors.Join(steerErr, c.client.Decline(context.WithoutCancel(ctx), request))
}

// interrupt ends a thread's turn, and the command that it waits for, which Codex would leave running.
func (c *connection) interrupt(ctx context.Context, thread liveThread) error {
	if thread.turn.id == "" {
		return nil
	}
	if err := c.client.Interrupt(ctx, thread.about.ID, thread.turn.id); err != nil {
		return err
	}
	return c.endShells(ctx, thread.about.ID, func(shell appserver.Shell) bool { return shell.ItemID == thread.turn.current.ID })
}

func (c *connection) stopTasks(ctx context.Context) error {
	var failures error
	for _, thread := range c.view.ownThreads() {
		failures = errors.Join(failures, c.endShells(ctx, thread, func(appserver.Shell) bool { return true }))
	}
	for _, subagent := range c.view.subagents() {
		failures = errors.Join(failures, c.interrupt(ctx, subagent))
	}
	return failures
}

func (c *connection) endShells(ctx context.Context, thread rollout.ThreadID, isToEnd func(appserver.Shell) bool) error {
	c.knowsShells = false
	shells, failures := c.client.Shells(ctx, thread)
	for _, shell := range shells {
		if isToEnd(shell) {
			failures = errors.Join(failures, c.client.EndShell(ctx, thread, shell))
		}
	}
	return failures
}
