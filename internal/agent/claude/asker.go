package claude

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/claude/hook"
	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/transcript"
)

const (
	// statusLag is how far apart in time a hook call, its dialog and Claude's status may be.
	statusLag = 2 * time.Second
	// dialogDelay lets a hook, or the person at the desk, deal with a dialog first.
	dialogDelay = 1500 * time.Millisecond
	// maxRedraws bounds the questions for one dialog whose text changes by itself.
	maxRedraws = 3
)

// asker finds Claude's open questions and answers them. A question comes from a
// permission hook if there is one, and otherwise from the dialog on the screen.
type asker struct {
	saved   *checkpoint
	log     *zap.Logger
	mailbox func(use func(*mailbox))

	// lastAnswer is when we last answered a question.
	lastAnswer time.Time

	// dialog is the one that was last reported, under dialogID.
	dialog   terminal.Dialog
	dialogID agent.QuestionID
	// drawings are the ids that the dialog has had, one after the other, since Claude began to wait, at the status time drawnAt.
	drawings []agent.QuestionID
	drawnAt  time.Time
}

// request is a permission request that waits for a person. Claude shows its own
// dialog meanwhile. If a person answers there, Claude leaves the hook running,
// and the only sign is that its status changes.
type request struct {
	Caller terminal.Process `json:"caller"`
	// Asked is the time of the status with which Claude began to wait for it.
	Asked time.Time `json:"asked"`
}

func requestID(caller terminal.Process) agent.QuestionID {
	return agent.QuestionID("hook/" + processID(caller))
}

// dialogID tells a dialog from an earlier one with the same text by the time of Claude's status.
func dialogID(status terminal.Status, text string) agent.QuestionID {
	return agent.QuestionID(fmt.Sprintf("dialog/%d/%s", max(status.Changed.UnixMilli(), 0), text))
}

func (a *asker) waitingCalls() (calls []*waitingCall) {
	a.mailbox(func(box *mailbox) { calls = slices.Clone(box.calls) })
	return calls
}

func (a *asker) clearedSession() (session transcript.SessionID) {
	a.mailbox(func(box *mailbox) { session = box.cleared })
	return session
}

func (a *asker) endCall(call *waitingCall, decision hook.Decision) {
	a.mailbox(func(box *mailbox) { box.end(call, decision) })
}

// dropCalls forgets all that the hooks of an ended process have sent.
func (a *asker) dropCalls() {
	for _, call := range a.waitingCalls() {
		a.endCall(call, hook.Decision{})
	}
	a.mailbox(func(box *mailbox) { box.cleared = "" })
}

// observe reports the open questions. launched is when this driver first had the process.
func (a *asker) observe(ctx context.Context, r *round, skipDialogs bool, launched time.Time) {
	a.observeRequests(r)
	// The dialogs at the start come before the pid file does.
	mayShowDialog := !a.saved.Ready || r.status.State == terminal.Waiting
	if mayShowDialog && !skipDialogs && len(r.report.Questions) == 0 {
		a.observeDialog(ctx, r, launched)
	}
}

func (a *asker) observeRequests(r *round) {
	calls := a.waitingCalls()
	var open []request
	for _, known := range a.saved.Requests {
		var call *waitingCall // nil until the hook has called again after a restart
		if i := slices.IndexFunc(calls, func(c *waitingCall) bool { return c.caller == known.Caller }); i >= 0 {
			call = calls[i]
			calls = slices.Delete(calls, i, i+1)
		}
		if updated, isOpen := a.observeKnownRequest(r, known, call); isOpen {
			open = append(open, updated)
		}
	}

	for _, call := range calls {
		deadline := call.call.Called.Add(statusLag)
		switch {
		case r.status.State == terminal.Waiting && r.status.Changed.Before(deadline):
			open = append(open, request{Caller: call.caller, Asked: r.status.Changed})
			a.reportCall(r, call, agent.Waiting)
		case r.now.Before(deadline):
			r.wakeAt(deadline)
			a.reportCall(r, call, agent.Arriving)
		default:
			a.endCall(call, hook.Decision{}) // its dialog is over, or waits for the hook to end
		}
	}
	a.saved.Requests = open
}

func (a *asker) observeKnownRequest(r *round, known request, call *waitingCall) (updated request, isOpen bool) {
	isWaiting := r.status.State == terminal.Waiting
	// Our own answer to another request moves the status too.
	settledAt := a.lastAnswer.Add(statusLag)
	isSettling := r.now.Before(settledAt)
	if isWaiting && isSettling {
		known.Asked = r.status.Changed
	}
	isSameWait := isWaiting && r.status.Changed.Equal(known.Asked)

	wasAnsweredAtTerminal := !isSameWait && !isSettling
	if wasAnsweredAtTerminal || !known.Caller.Alive() {
		if call != nil {
			a.endCall(call, hook.Decision{})
		}
		return known, false
	}
	r.wakeAt(settledAt)
	if isSameWait && call != nil {
		a.reportCall(r, call, agent.Waiting)
	} else {
		r.report.Questions = append(r.report.Questions, agent.Question{ID: requestID(known.Caller), State: agent.Unreachable})
	}
	return known, true
}

func (a *asker) reportCall(r *round, call *waitingCall, state agent.QuestionState) {
	question := describeRequest(call.call, r.status.Dir)
	question.ID = requestID(call.caller)
	question.State = state
	question.Repeatable = true // an answer goes to that one hook process
	r.report.Questions = append(r.report.Questions, question)
}

func (a *asker) observeDialog(ctx context.Context, r *round, launched time.Time) {
	// The screen may still show the dialog that we have just answered.
	if redrawnAt := a.lastAnswer.Add(dialogDelay); r.now.Before(redrawnAt) {
		r.wakeAt(redrawnAt)
		return
	}
	pane := a.saved.Terminal
	if !pane.InForeground() {
		r.report.QuestionsUnknown = true
		return
	}
	screen, err := pane.Look(ctx)
	if err != nil {
		a.log.Debug("the terminal cannot be read", zap.Error(err))
		r.report.QuestionsUnknown = true
		return
	}
	if !a.saved.Ready && screen.Dialog.Text == "" {
		return
	}

	question := describeDialog(screen)
	question.ID = dialogID(r.status, screen.Dialog.Text)
	question.State = agent.Waiting
	if r.now.Before(later(r.status.Changed, launched).Add(dialogDelay)) {
		question.State = agent.Arriving
		r.poll(r.status.Changed)
	} else {
		a.noteDrawing(r.status, question.ID)
	}
	if len(a.drawings) > maxRedraws && a.drawnAt.Equal(r.status.Changed) {
		return
	}
	a.dialog = screen.Dialog
	a.dialogID = question.ID
	r.report.Questions = append(r.report.Questions, question)
}

func (a *asker) noteDrawing(status terminal.Status, id agent.QuestionID) {
	if !a.drawnAt.Equal(status.Changed) {
		a.drawnAt = status.Changed
		a.drawings = nil
	}
	hasChanged := len(a.drawings) == 0 || a.drawings[len(a.drawings)-1] != id
	if hasChanged && len(a.drawings) <= maxRedraws {
		a.drawings = append(a.drawings, id)
	}
}

func describeDialog(screen terminal.Screen) agent.Question {
	question := agent.Question{Kind: agent.Dialog, Details: []chat.Block{{Code: screen.Question()}}}
	if _, isTrust := screen.Dialog.Trust(); isTrust {
		question.Kind = agent.FolderTrust
	}
	for number, label := range screen.Dialog.Options {
		if screen.Dialog.Offered(number) {
			question.Options = append(question.Options, agent.Option{Number: number, Label: label})
		}
	}
	return question
}

// answer gives an answer. If a dialog does not take it, the dialog stays and is reported again.
func (a *asker) answer(ctx context.Context, answer agent.Answer, pressEscape func(context.Context) error) error {
	for _, call := range a.waitingCalls() {
		if requestID(call.caller) == answer.Question {
			a.endCall(call, decide(call.call, answer))
			a.saved.Requests = slices.DeleteFunc(a.saved.Requests, func(r request) bool { return r.Caller == call.caller })
			a.lastAnswer = time.Now()
			return nil
		}
	}
	if answer.Question != a.dialogID {
		return nil
	}

	var err error
	switch answer.Verdict {
	case agent.Cancel:
		err = pressEscape(ctx)
	case agent.Allow:
		if trust, isTrust := a.dialog.Trust(); isTrust {
			err = a.saved.Terminal.Choose(ctx, a.dialog.Text, trust)
		}
	default:
		err = a.saved.Terminal.Choose(ctx, a.dialog.Text, answer.Option)
	}
	a.lastAnswer = time.Now()
	a.dialogID = ""
	a.drawings = nil
	if errors.Is(err, terminal.ErrChanged) {
		return nil
	}
	return err
}
