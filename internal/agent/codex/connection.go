package codex

import (
	"context"
	"slices"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/codex/appserver"
	"github.com/botmux/botmux/internal/agent/codex/rollout"
)

// connection is a client that is subscribed to a conversation's thread. If it breaks, a new one takes its place.
type connection struct {
	client *appserver.Client
	inbox  *inbox
	view   *serverView

	// shells are the commands that ran on when the thread was last idle. knowsShells is false if that may have changed.
	shells      []task
	knowsShells bool
}

// serverNews are what the server's messages mean for the rest of the driver.
type serverNews struct {
	// needsReconnect says that the connection has closed, or that the thread was rewound and has to be subscribed to anew.
	needsReconnect bool
	// mentionsOtherThread says that a person may have gone to another thread.
	mentionsOtherThread bool
}

func (c *connection) root() liveThread { return c.view.thread(c.view.root) }

// patience is how long a look may wait for the server now.
func (c *connection) patience() time.Duration {
	if c.client.IsStalled() {
		return stalledLookTimeout
	}
	return lookTimeout
}

// catchUp brings the view up to date.
func (c *connection) catchUp(ctx context.Context) serverNews {
	var news serverNews
	var mentioned []rollout.ThreadID
	for _, message := range c.inbox.take() {
		c.view.apply(message)
		isOfRoot := message.ThreadID == c.view.root
		switch message.Method {
		case "": // the connection has closed
			news.needsReconnect = true
		case appserver.ThreadReverted, appserver.ThreadClosed:
			news.needsReconnect = news.needsReconnect || isOfRoot
		case appserver.ThreadStarted:
			mentioned = append(mentioned, message.Thread.ID)
		case appserver.StatusChanged:
			mentioned = append(mentioned, message.ThreadID)
		case appserver.TurnCompleted, appserver.ItemCompleted:
			c.knowsShells = c.knowsShells && !slices.Contains(c.view.ownThreads(), message.ThreadID)
		default:
		}
	}
	if news.needsReconnect {
		return news
	}
	c.describeThreads(ctx)
	c.listShells(ctx)
	news.mentionsOtherThread = slices.ContainsFunc(mentioned, c.view.mayBeInTerminal)
	return news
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

// listShells asks only between turns. During one, the list also has the command that the turn waits for.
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

// readFacts lists the thread's queue, which also shows whether the server answers.
func (c *connection) readFacts(ctx context.Context) threadFacts {
	ctx, cancel := context.WithTimeout(ctx, c.patience())
	defer cancel()
	queue, err := c.client.Queue(ctx, c.view.root)
	return threadFacts{isReachable: err == nil || appserver.IsRefusal(err), queue: queue, activity: c.view.activity()}
}
