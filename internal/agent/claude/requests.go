package claude

import (
	"slices"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/claude/hook"
	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/agent/proc"
)

const (
	// statusLag is how far apart in time a hook call, its dialog and Claude's status may be.
	statusLag = 2 * time.Second
	// grantTime is how long a subagent's request is reported before it is left to Claude's dialog.
	// In that time the conversation can allow it by an earlier "always allow".
	grantTime = 500 * time.Millisecond
)

// request is a permission request whose hook waits for a person. If they answer at the terminal, Claude
// does not end the hook. So that has to be inferred: from the status, the tool call's result or the screen.
type request struct {
	Caller proc.Process `json:"caller"`
	// Asked is the time of the status with which Claude began to wait for it. A subagent's request has none.
	Asked time.Time `json:"asked"`
	// CallID is that of its tool call, once that has been found. The request is over when the call has a result.
	CallID string `json:"call,omitempty"`
	// Shown says that the dialog of a subagent's request has been on the screen. A newer Claude shows none while the hook runs.
	Shown bool `json:"shown,omitempty"`
}

func requestID(caller proc.Process) agent.QuestionID {
	return agent.QuestionID("hook/" + caller.ID())
}

// hookAsker keeps the questions that come from permission hooks.
type hookAsker struct {
	saved   *checkpoint
	calls   *callFinder
	mailbox func(use func(*mailbox))

	// lastAnswer is when we last answered one.
	lastAnswer time.Time
}

func (a *hookAsker) waitingCalls() (calls []*waitingCall) {
	a.mailbox(func(box *mailbox) { calls = slices.Clone(box.calls) })
	return calls
}

func (a *hookAsker) endCall(call *waitingCall, decision hook.Decision) {
	a.mailbox(func(box *mailbox) { box.end(call, decision) })
}

// leaveToDialog ends a hook with no decision. If its request is still open, Claude's own dialog asks it.
func (a *hookAsker) leaveToDialog(call *waitingCall) { a.endCall(call, hook.Decision{}) }

// dropCalls forgets all that the hooks of an ended process have sent.
func (a *hookAsker) dropCalls() {
	for _, call := range a.waitingCalls() {
		a.leaveToDialog(call)
	}
	a.mailbox(func(box *mailbox) { box.cleared = "" })
}

// observe reports the requests of hooks, and returns whether one of them is what Claude's dialog is about.
func (a *hookAsker) observe(r *round) (explainsDialog bool) {
	newCalls := a.waitingCalls()
	var open []request
	for _, known := range a.saved.Requests {
		i := slices.IndexFunc(newCalls, func(c *waitingCall) bool { return c.caller == known.Caller })
		if i < 0 { // the hook has ended, or has yet to call again after a restart
			if known.Caller.Alive() {
				open = append(open, known)
				r.report.Questions = append(r.report.Questions, agent.Question{ID: requestID(known.Caller), State: agent.Unreachable})
			}
			continue
		}
		call := newCalls[i]
		newCalls = slices.Delete(newCalls, i, i+1)
		updated, isOpen := a.follow(r, known, call)
		if isOpen {
			open = append(open, updated)
		} else {
			a.leaveToDialog(call)
		}
	}
	for _, call := range newCalls {
		taken, isOpen := a.take(r, call)
		if isOpen {
			open = append(open, taken)
		}
	}
	a.saved.Requests = open

	hasDialog := func(known request) bool { return !known.Asked.IsZero() || known.Shown }
	mayGetDialog := func(question agent.Question) bool { return question.State != agent.Waiting }
	return slices.ContainsFunc(open, hasDialog) || slices.ContainsFunc(r.report.Questions, mayGetDialog)
}

// take deals with a call that is new, or whose dialog has yet to come.
func (a *hookAsker) take(r *round, call *waitingCall) (taken request, isOpen bool) {
	if call.request.Subagent != "" {
		return a.takeOfSubagent(r, call)
	}
	a.saved.noteMode(terminal.ModeNamed(call.request.Mode))
	deadline := call.request.Called.Add(statusLag)
	switch {
	case r.status.State == terminal.Waiting && r.status.Changed.Before(deadline):
		a.report(r, call, agent.Waiting)
		return request{Caller: call.caller, Asked: r.status.Changed}, true
	case r.now.Before(deadline):
		r.wakeAt(deadline)
		a.report(r, call, agent.Arriving)
	default:
		a.leaveToDialog(call)
	}
	return request{}, false
}

func (a *hookAsker) takeOfSubagent(r *round, call *waitingCall) (taken request, isOpen bool) {
	// Claude shows no dialog for a subagent while the hook runs. So if a person is attached,
	// the hook is ended, and then both they and the chat can answer the dialog.
	screen, _ := r.look() // nobody is at a terminal that cannot be read
	deadline := call.request.Called.Add(grantTime)
	switch {
	case !screen.Attached:
		a.report(r, call, agent.Waiting)
		return request{Caller: call.caller, Shown: fitOf(screen.Panel, call.request) == fits}, true
	case r.now.Before(deadline):
		r.wakeAt(deadline)
		a.report(r, call, agent.Arriving)
	default:
		a.leaveToDialog(call)
	}
	return request{}, false
}

// follow finds out whether a known request is still open, and reports it if so.
func (a *hookAsker) follow(r *round, known request, call *waitingCall) (updated request, isOpen bool) {
	known, hasResult := a.followToolCall(r, known, call.request)
	switch {
	case hasResult:
		return known, false
	case call.request.Subagent != "":
		return a.followOfSubagent(r, known, call)
	}

	isWaiting := r.status.State == terminal.Waiting
	// Our own answer to another request moves the status too.
	settledAt := a.lastAnswer.Add(statusLag)
	isSettling := r.now.Before(settledAt)
	r.wakeAt(settledAt)
	if isWaiting && isSettling {
		known.Asked = r.status.Changed
	}
	isSameWait := isWaiting && r.status.Changed.Equal(known.Asked)
	switch {
	case isSameWait:
		a.report(r, call, agent.Waiting)
	case isSettling:
		a.report(r, call, agent.Unreachable)
	}
	return known, isSameWait || isSettling
}

// followToolCall ties a request to its tool call, and reports whether that has had its result.
func (a *hookAsker) followToolCall(r *round, known request, asked hook.Call) (updated request, hasResult bool) {
	if writtenAt := asked.Called.Add(statusLag); r.now.Before(writtenAt) {
		r.wakeAt(writtenAt)
		return known, false // the transcript may still end in an earlier call that looks the same
	}
	open := a.calls.find()
	if known.CallID != "" {
		return known, !slices.ContainsFunc(open, func(call openCall) bool { return call.id == known.CallID })
	}
	for _, call := range open {
		if call.request.Subagent == asked.Subagent && isSameRequest(call.request, asked) {
			known.CallID = call.id // of several that look the same, the last has the last result
		}
	}
	return known, false
}

// followOfSubagent ends a request whose dialog has come and gone. Only the screen
// can tell that, since the round's status may be from before the dialog came.
func (a *hookAsker) followOfSubagent(r *round, known request, call *waitingCall) (updated request, isOpen bool) {
	isWaiting := r.status.State == terminal.Waiting
	if isWaiting || known.Shown {
		screen, _ := r.look() // without a look, the screen is empty and so unreadable
		if known.Shown && hasMovedOn(screen, call.request) {
			return known, false
		}
		known.Shown = known.Shown || fitOf(screen.Panel, call.request) == fits
	}

	mayBeAboutToGo := known.Shown && !isWaiting
	mayComeAndGoUnseen := isWaiting && !known.Shown && known.CallID == ""
	if mayBeAboutToGo || mayComeAndGoUnseen {
		r.pollSlowly(r.status.Changed)
	}
	a.report(r, call, agent.Waiting)
	return known, true
}

// hasMovedOn reports whether the screen clearly shows something other than a request's dialog.
func hasMovedOn(screen terminal.Screen, asked hook.Call) bool {
	return screen.IsReadable() && !screen.IsBehind && fitOf(screen.Panel, asked) != fits
}

func (a *hookAsker) report(r *round, call *waitingCall, state agent.QuestionState) {
	question := describeHookRequest(call.request, r.status.Dir)
	question.ID = requestID(call.caller)
	question.State = state
	question.Asker = a.calls.askerOf(call.request)
	question.Repeatable = true // an answer goes to that one hook process
	r.report.Questions = append(r.report.Questions, question)
}

// answer reports whether the question is that of a waiting hook.
func (a *hookAsker) answer(answer agent.Answer) (wasFromHook bool) {
	for _, call := range a.waitingCalls() {
		if requestID(call.caller) == answer.Question {
			decision := decide(call.request, answer)
			if mode := modeAfter(call.request, answer, a.saved.ModeBeforePlan); mode != "" {
				decision.Updates = append(decision.Updates, hook.SwitchMode(terminal.NameOfMode(mode)))
				a.saved.noteMode(mode)
			}
			a.endCall(call, decision)
			a.saved.Requests = slices.DeleteFunc(a.saved.Requests, func(r request) bool { return r.Caller == call.caller })
			a.lastAnswer = time.Now()
			return true
		}
	}
	return false
}
