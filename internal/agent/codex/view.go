package codex

import (
	"maps"
	"slices"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/codex/appserver"
	"github.com/botmux/botmux/internal/agent/codex/rollout"
	"github.com/botmux/botmux/internal/chat"
)

// serverView is how a server's threads stand, going by its messages. It has no I/O.
// A shared server tells of other people's threads too, so only the root and its subagents ever reach a report.
type serverView struct {
	// root is the conversation's thread.
	root rollout.ThreadID
	// earlier are the threads that the conversation has left while they had tasks. Those are still its own.
	earlier  []rollout.ThreadID
	settings appserver.Settings
	// threads are all that the server has told of.
	threads map[rollout.ThreadID]*liveThread
	// requests are those that are open, oldest first.
	requests []appserver.Message
}

// liveThread is one thread of a view.
type liveThread struct {
	// about is zero until the thread has been described.
	about  appserver.Thread
	status appserver.Status
	turn   liveTurn
	// awaitsReplay says that it was waiting for a person when it was subscribed to, and its request has not come yet.
	awaitsReplay bool
}

func newServerView(root appserver.Subscription, earlier []rollout.ThreadID) *serverView {
	v := &serverView{root: root.Thread.ID, earlier: earlier, settings: root.Settings, threads: map[rollout.ThreadID]*liveThread{}}
	v.subscribe(root)
	return v
}

// thread is zero for one that the server has not told of.
func (v *serverView) thread(id rollout.ThreadID) liveThread {
	if known := v.threads[id]; known != nil {
		return *known
	}
	return liveThread{}
}

// ownThreads are those whose tasks are the conversation's.
func (v *serverView) ownThreads() []rollout.ThreadID { return append(slices.Clip(v.earlier), v.root) }

func (v *serverView) isSubagent(thread appserver.Thread) bool {
	return slices.ContainsFunc(v.ownThreads(), thread.WorksFor)
}

func (v *serverView) findOrAdd(id rollout.ThreadID) *liveThread {
	if v.threads[id] == nil {
		v.threads[id] = &liveThread{}
	}
	return v.threads[id]
}

func (v *serverView) subscribe(to appserver.Subscription) {
	thread := v.findOrAdd(to.Thread.ID)
	thread.about = to.Thread
	thread.status = to.Thread.Status
	thread.awaitsReplay = thread.status.IsWaiting()
	if to.LastTurn.IsRunning() {
		thread.turn.begin(to.LastTurn)
	}
}

// apply takes the server's next message.
func (v *serverView) apply(m appserver.Message) {
	switch m.Method {
	case appserver.ThreadStarted:
		v.findOrAdd(m.Thread.ID).about = m.Thread
	case appserver.StatusChanged:
		v.findOrAdd(m.ThreadID).status = m.Status
	case appserver.ThreadClosed:
		delete(v.threads, m.ThreadID)
		v.dropRequests(func(r appserver.Message) bool { return r.ThreadID == m.ThreadID })
	case appserver.SettingsUpdated:
		if m.ThreadID == v.root {
			v.settings = m.ThreadSettings
		}
	case appserver.TurnStarted, appserver.ItemStarted, appserver.ItemCompleted, appserver.TextAdded, appserver.TodosUpdated:
		v.findOrAdd(m.ThreadID).turn.apply(m)
	case appserver.TurnCompleted:
		v.findOrAdd(m.ThreadID).turn = liveTurn{}
		v.dropRequests(func(r appserver.Message) bool { return r.TurnID == m.Turn.ID })
	case appserver.RequestResolved:
		v.dropRequest(m.RequestID)
	case appserver.ApproveCommand, appserver.ApprovePatch, appserver.ApprovePermissions, appserver.AskUser, appserver.AskForServer:
		v.dropRequest(m.ID) // it may have come both by itself and with the subscription
		v.requests = append(v.requests, m)
		v.findOrAdd(m.ThreadID).awaitsReplay = false
	default: // a request that is meant for the terminal UI has to stay unanswered
	}
}

func (v *serverView) dropRequest(id appserver.RequestID) {
	v.dropRequests(func(r appserver.Message) bool { return r.ID == id })
}

func (v *serverView) dropRequests(isOver func(appserver.Message) bool) {
	v.requests = slices.DeleteFunc(v.requests, isOver)
}

// undescribed lists the threads of which only the id is known.
func (v *serverView) undescribed() []rollout.ThreadID {
	var ids []rollout.ThreadID
	for id, thread := range v.threads {
		if thread.about.ID == "" {
			ids = append(ids, id)
		}
	}
	return ids
}

// forgetUnlessAsking drops a thread that the server will not describe. Its next message brings it back.
func (v *serverView) forgetUnlessAsking(id rollout.ThreadID) {
	if !slices.ContainsFunc(v.requests, func(request appserver.Message) bool { return request.ThreadID == id }) {
		delete(v.threads, id)
	}
}

// subagents are those that are at work, oldest first.
func (v *serverView) subagents() []liveThread {
	var working []liveThread
	for _, id := range slices.Sorted(maps.Keys(v.threads)) { // an id starts with its time
		thread := v.thread(id)
		if thread.status.IsActive() && v.isSubagent(thread.about) {
			working = append(working, thread)
		}
	}
	return working
}

// hasRollout reports whether the server has the thread that writes to a rollout.
func (v *serverView) hasRollout(path string) bool {
	for _, thread := range v.threads {
		if thread.about.Path == path {
			return true
		}
	}
	return false
}

// mayBeInTerminal reports whether a person could have taken the terminal from our thread to this one.
func (v *serverView) mayBeInTerminal(id rollout.ThreadID) bool {
	return id != v.root && v.thread(id).about.IsForPeople()
}

// ownRequests are the open requests of the root and its subagents.
func (v *serverView) ownRequests() []appserver.Message {
	var own []appserver.Message
	for _, request := range v.requests {
		if request.ThreadID == v.root || v.isSubagent(v.thread(request.ThreadID).about) {
			own = append(own, request)
		}
	}
	return own
}

// awaitsReplay reports whether a request is open that the view does not have yet.
func (v *serverView) awaitsReplay() bool {
	for _, thread := range v.threads {
		if thread.awaitsReplay && thread.status.IsWaiting() {
			return true
		}
	}
	return false
}

func (v *serverView) questions() []agent.Question {
	var questions []agent.Question
	for _, request := range v.ownRequests() {
		thread := v.thread(request.ThreadID)
		question := describeRequest(request, thread.turn.patches[request.ItemID], thread.about.Cwd)
		question.Lead = thread.turn.lead
		if request.ThreadID != v.root {
			question.Asker = thread.about.TaskName()
		}
		questions = append(questions, question)
	}
	return questions
}

func (v *serverView) mode() chat.Mode { return modeOf(v.settings.Permissions()) }

// activity is that of the root thread, whatever runs in the background.
func (v *serverView) activity() agent.Activity {
	if slices.ContainsFunc(v.requests, func(request appserver.Message) bool { return request.ThreadID == v.root }) {
		return agent.Asking
	}
	return activityOf(v.thread(v.root).status)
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
