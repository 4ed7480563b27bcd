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

// link is a connection that is subscribed to a conversation's thread. It is never mended: a new one takes its place.
type link struct {
	client  *appserver.Client
	inbox   *inbox
	picture *picture
	// lostHistory says that the thread was started in the place of one that is gone.
	lostHistory bool

	// shells are the commands that ran on when the thread was last idle. knowsShells is false if that may have changed.
	shells      []appserver.Shell
	knowsShells bool
}

// news is what the server's messages mean for the rest of the driver.
type news struct {
	// isOver says that the connection has closed, or that the thread was rewound and has to be subscribed to anew.
	isOver bool
	// ofOtherThread says that a person may have gone to another thread.
	ofOtherThread bool
}

func (l *link) root() *liveThread { return l.picture.thread(l.picture.root) }

// catchUp brings the picture up to date.
func (l *link) catchUp(ctx context.Context) news {
	var heard news
	var stirred []rollout.ThreadID
	for _, message := range l.inbox.take() {
		l.picture.apply(message)
		isOfRoot := message.ThreadID == l.picture.root
		switch message.Method {
		case "":
			heard.isOver = true
		case appserver.ThreadReverted, appserver.ThreadClosed:
			heard.isOver = heard.isOver || isOfRoot
		case appserver.ThreadStarted:
			stirred = append(stirred, message.Thread.ID)
		case appserver.StatusChanged:
			stirred = append(stirred, message.ThreadID)
		case appserver.TurnCompleted, appserver.ItemCompleted:
			l.knowsShells = l.knowsShells && !isOfRoot
		default:
		}
	}
	if heard.isOver {
		return heard
	}
	l.describeThreads(ctx)
	l.listShells(ctx)
	heard.ofOtherThread = slices.ContainsFunc(stirred, l.picture.mayBeAtDesk)
	return heard
}

// describeThreads leaves a thread to the next look if the server does not answer.
func (l *link) describeThreads(ctx context.Context) {
	for _, id := range l.picture.undescribed() {
		about, err := l.client.ReadThread(ctx, id)
		if err == nil || appserver.IsRefusal(err) {
			about.ID = id // one that the server will not describe counts as a stranger's
			l.picture.thread(id).about = about
		}
	}
}

// listShells waits for the turn's end, since a command that it waits for is listed too.
func (l *link) listShells(ctx context.Context) {
	if l.knowsShells || l.root().status.IsActive() {
		return
	}
	shells, err := l.client.Shells(ctx, l.picture.root)
	if err == nil || appserver.IsRefusal(err) {
		l.shells = shells
		l.knowsShells = true
	}
}

func (l *link) tasks() []task {
	var tasks []task
	for _, shell := range l.shells {
		tasks = append(tasks, task{Kind: agent.Shell, Name: shell.Command})
	}
	for _, subagent := range l.picture.subagents() {
		running := task{Kind: agent.Subagent, Name: subagent.about.TaskName()}
		if subagent.about.ParentThreadID == l.picture.root {
			running.Rollout = subagent.about.Path
		}
		tasks = append(tasks, running)
	}
	return tasks
}

// answer does nothing if the question is no longer open.
func (l *link) answer(ctx context.Context, answer agent.Answer) error {
	requests := l.picture.ownRequests()
	i := slices.IndexFunc(requests, func(r appserver.Message) bool { return questionID(r) == answer.Question })
	if i < 0 {
		return nil
	}
	request := requests[i]
	l.picture.dropRequest(request.ID) // if the answer does not arrive, the next link hears the request again

	switch answer.Verdict {
	case agent.Allow:
		return l.client.Allow(ctx, request)
	case agent.Fill:
		return l.client.Fill(ctx, request, answer.Form)
	default:
	}
	// A denial has no room for a reason. Words that are sent first reach the model together with it.
	var steerErr error
	if answer.Reason != "" {
		steerErr = l.client.Steer(ctx, request.ThreadID, request.TurnID, rollout.NoteClient, answer.Reason)
	}
	return errors.Join(steerErr, l.client.Decline(context.WithoutCancel(ctx), request))
}

// interrupt ends a thread's turn, and the command that it waits for, which Codex would leave running.
func (l *link) interrupt(ctx context.Context, thread *liveThread) error {
	if thread.turn.id == "" {
		return nil
	}
	if err := l.client.Interrupt(ctx, thread.about.ID, thread.turn.id); err != nil {
		return err
	}
	return l.endShells(ctx, thread.about.ID, func(shell appserver.Shell) bool { return shell.ItemID == thread.turn.current.ID })
}

func (l *link) stopTasks(ctx context.Context) error {
	failures := l.endShells(ctx, l.picture.root, func(appserver.Shell) bool { return true })
	for _, subagent := range l.picture.subagents() {
		failures = errors.Join(failures, l.interrupt(ctx, subagent))
	}
	return failures
}

func (l *link) endShells(ctx context.Context, thread rollout.ThreadID, isToEnd func(appserver.Shell) bool) error {
	l.knowsShells = false
	shells, failures := l.client.Shells(ctx, thread)
	for _, shell := range shells {
		if isToEnd(shell) {
			failures = errors.Join(failures, l.client.EndShell(ctx, thread, shell))
		}
	}
	return failures
}
