package codex

import (
	"maps"
	"slices"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/codex/appserver"
	"github.com/botmux/botmux/internal/agent/codex/rollout"
)

// picture is how a server's threads stand, going by its messages. It has no I/O.
// A shared server tells of other people's threads too, so only the root and its subagents ever reach a report.
type picture struct {
	root     rollout.ThreadID
	settings appserver.Settings
	// threads are all that the server has told of.
	threads map[rollout.ThreadID]*liveThread
	// requests are those that are open, oldest first.
	requests []appserver.Message
}

// liveThread is one thread of a picture.
type liveThread struct {
	// about is zero until the thread has been described.
	about  appserver.Thread
	status appserver.Status
	turn   liveTurn
}

func newPicture(root appserver.Subscription) *picture {
	p := &picture{root: root.Thread.ID, settings: root.Settings, threads: map[rollout.ThreadID]*liveThread{}}
	p.subscribe(root)
	return p
}

func (p *picture) thread(id rollout.ThreadID) *liveThread {
	if p.threads[id] == nil {
		p.threads[id] = &liveThread{}
	}
	return p.threads[id]
}

func (p *picture) subscribe(to appserver.Subscription) {
	thread := p.thread(to.Thread.ID)
	thread.about = to.Thread
	thread.status = to.Thread.Status
	if to.LastTurn.IsRunning() {
		thread.turn.begin(to.LastTurn)
	}
}

// apply takes the server's next message.
func (p *picture) apply(m appserver.Message) {
	switch m.Method {
	case appserver.ThreadStarted:
		p.thread(m.Thread.ID).about = m.Thread
	case appserver.StatusChanged:
		p.thread(m.ThreadID).status = m.Status
	case appserver.ThreadClosed:
		delete(p.threads, m.ThreadID)
		p.dropRequests(func(r appserver.Message) bool { return r.ThreadID == m.ThreadID })
	case appserver.SettingsUpdated:
		if m.ThreadID == p.root {
			p.settings = m.ThreadSettings
		}
	case appserver.TurnStarted, appserver.ItemStarted, appserver.ItemCompleted, appserver.TextAdded, appserver.TodosUpdated:
		p.thread(m.ThreadID).turn.apply(m)
	case appserver.TurnCompleted:
		p.thread(m.ThreadID).turn = liveTurn{}
		p.dropRequests(func(r appserver.Message) bool { return r.TurnID == m.Turn.ID })
	case appserver.RequestResolved:
		p.dropRequest(m.RequestID)
	case appserver.ApproveCommand, appserver.ApprovePatch, appserver.ApprovePermissions, appserver.AskUser, appserver.AskForServer:
		p.dropRequest(m.ID) // it may have come both by itself and with the subscription
		p.requests = append(p.requests, m)
	default: // a request that is meant for the terminal UI has to stay unanswered
	}
}

func (p *picture) dropRequest(id appserver.RequestID) {
	p.dropRequests(func(r appserver.Message) bool { return r.ID == id })
}

func (p *picture) dropRequests(isOver func(appserver.Message) bool) {
	p.requests = slices.DeleteFunc(p.requests, isOver)
}

// undescribed lists the threads of which only the id is known.
func (p *picture) undescribed() []rollout.ThreadID {
	var ids []rollout.ThreadID
	for id, thread := range p.threads {
		if thread.about.ID == "" {
			ids = append(ids, id)
		}
	}
	return ids
}

// subagents are those that are at work, oldest first.
func (p *picture) subagents() []*liveThread {
	var working []*liveThread
	for _, id := range slices.Sorted(maps.Keys(p.threads)) { // an id starts with its time
		thread := p.threads[id]
		if thread.status.IsActive() && thread.about.WorksFor(p.root) {
			working = append(working, thread)
		}
	}
	return working
}

// hasRollout reports whether the server has the thread that writes to a rollout.
func (p *picture) hasRollout(path string) bool {
	for _, thread := range p.threads {
		if thread.about.Path == path {
			return true
		}
	}
	return false
}

// mayBeAtDesk reports whether a thread is one that a person could have gone to from ours.
func (p *picture) mayBeAtDesk(id rollout.ThreadID) bool {
	thread := p.threads[id]
	return id != p.root && thread != nil && thread.about.IsForPeople()
}

// ownRequests are the open requests of the root and its subagents.
func (p *picture) ownRequests() []appserver.Message {
	var own []appserver.Message
	for _, request := range p.requests {
		if request.ThreadID == p.root || p.thread(request.ThreadID).about.WorksFor(p.root) {
			own = append(own, request)
		}
	}
	return own
}

func (p *picture) questions() []agent.Question {
	var questions []agent.Question
	for _, request := range p.ownRequests() {
		thread := p.thread(request.ThreadID)
		question := describeRequest(request, thread.turn.patches[request.ItemID], thread.about.Cwd)
		question.Lead = thread.turn.lead
		if request.ThreadID != p.root {
			question.Asker = thread.about.TaskName()
		}
		questions = append(questions, question)
	}
	return questions
}

// activity is that of the root thread, whatever runs in the background.
func (p *picture) activity() agent.Activity {
	if slices.ContainsFunc(p.requests, func(request appserver.Message) bool { return request.ThreadID == p.root }) {
		return agent.Asking
	}
	return activityOf(p.thread(p.root).status)
}

func activityOf(status appserver.Status) agent.Activity {
	switch {
	case status.IsWaiting():
		return agent.Asking
	case status.IsActive():
		return agent.Working
	}
	return agent.Idle
}
