package claude

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/claude/hook"
	"github.com/botmux/botmux/internal/agent/claude/keymap"
	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/chat"
)

const (
	// dialogDelay lets a hook, or the person at the desk, deal with a dialog first.
	dialogDelay = 1500 * time.Millisecond
	// maxDialogVersions is how many times at most a dialog whose text keeps changing is reported as a new question.
	maxDialogVersions = 3
)

// dialogAsker keeps the question that is on the screen, when no hook has brought it. It reports no question for a dialog
// that it cannot show whole, or that takes more than one choice. A person answers those key by key, on the screen card.
type dialogAsker struct {
	saved *checkpoint
	calls *callFinder

	// lastAnswer is when we last answered one.
	lastAnswer time.Time

	// asked is what was last reported.
	asked dialogQuestion
	// versions are the ids that the dialog has had since waitBegan. It gets a new one whenever its text changes.
	versions []agent.QuestionID
	// waitBegan is the time of the status with which Claude began to wait for this dialog.
	waitBegan time.Time
}

// dialogQuestion is a question with what it takes to answer it at the terminal.
type dialogQuestion struct {
	id     agent.QuestionID
	dialog terminal.Dialog
	// callID is that of the tool call which the dialog asks about, if that is known.
	callID   string
	isRewind bool
}

// dialogID is made from a hash of the text, since ids are stored and the text may hold a secret.
func dialogID(status terminal.Status, text string) agent.QuestionID {
	return agent.QuestionID(fmt.Sprintf("dialog/%s%x", status.WaitID(), sha256.Sum256([]byte(text))))
}

// observe reports the dialog on the screen as a question. since is the time of the
// last launch or /rewind: their dialogs can show before the status says that Claude waits.
func (a *dialogAsker) observe(r *round, since time.Time) {
	// The screen may still show the dialog that we have just answered.
	if redrawnAt := a.lastAnswer.Add(dialogDelay); r.now.Before(redrawnAt) {
		r.wakeAt(redrawnAt)
		return
	}
	screen, err := r.look()
	if err != nil || screen.IsBehind {
		r.report.QuestionsUnknown = true
		r.pollSlowly(r.status.Changed)
		return
	}
	if !screen.HasBox && screen.Panel.NamesKeys() {
		r.report.Activity = agent.Asking // at the start there is no status to say so
	}

	question, asked, found := a.describe(screen, r.status)
	isArriving := r.now.Before(later(r.status.Changed, since).Add(dialogDelay))
	isBehindOurText := screen.Deferred && a.saved.Pasted != "" && screen.Holds(a.saved.Pasted)
	switch {
	case isArriving:
		question.State = agent.Arriving
		r.pollSlowly(r.status.Changed)
	case isBehindOurText:
		question.State = agent.Unreachable
	case found && asked.callID == "":
		a.noteVersion(r.status, question.ID)
	}
	keepsChanging := asked.callID == "" && len(a.versions) > maxDialogVersions && a.waitBegan.Equal(r.status.Changed)
	if found && !keepsChanging {
		a.asked = asked
		r.report.Questions = append(r.report.Questions, question)
	}
}

// describe turns the dialog into a question. A permission dialog becomes the same question that its hook would have brought.
func (a *dialogAsker) describe(screen terminal.Screen, status terminal.Status) (question agent.Question, asked dialogQuestion, found bool) {
	call, isKnown := identify(screen.Panel, a.calls.find())
	isBlockedByDraft := screen.Box != "" && screen.HasStash
	switch {
	case isKnown && !status.IsModelsQuestion() && !isBlockedByDraft:
		question = describeRequest(call.request, "") // the transcript does not say where it would run, so there is no grant
		question.ID = agent.QuestionID("call/" + call.id)
		question.Asker = a.calls.askerOf(call.request)
		asked.callID = call.id
	case !status.IsModelsQuestion() && screen.Panel.IsRewind() && len(screen.Dialog.Options) > 1:
		asked.isRewind = true
		question = describeRewind(screen.Dialog)
		question.ID = dialogID(status, screen.Dialog.Text)
	case screen.Panel.Whole && screen.Dialog.IsOneChoice():
		question = describeDialog(screen.Dialog)
		question.ID = dialogID(status, screen.Dialog.Text)
	default:
		return question, asked, false
	}
	question.State = agent.Waiting
	asked.id = question.ID
	asked.dialog = screen.Dialog
	return question, asked, true
}

func (a *dialogAsker) noteVersion(status terminal.Status, id agent.QuestionID) {
	if !a.waitBegan.Equal(status.Changed) {
		a.waitBegan = status.Changed
		a.versions = nil
	}
	hasChanged := len(a.versions) == 0 || a.versions[len(a.versions)-1] != id
	if hasChanged && len(a.versions) <= maxDialogVersions {
		a.versions = append(a.versions, id)
	}
}

func describeDialog(dialog terminal.Dialog) agent.Question {
	question := agent.Question{Kind: agent.Dialog, Details: []chat.Block{{Code: dialog.Text}}}
	if _, isTrust := dialog.Trust(); isTrust {
		question.Kind = agent.FolderTrust
	}
	for number, label := range dialog.Options {
		if dialog.Offered(number) {
			question.Options = append(question.Options, agent.Option{Number: number, Label: label, TakesWords: dialog.TakesWords(number)})
		}
	}
	return question
}

// answer gives an answer. If the dialog does not take it, the dialog stays and is reported again.
func (a *dialogAsker) answer(ctx context.Context, answer agent.Answer) error {
	if answer.Question != a.asked.id {
		return nil
	}
	var err error
	switch {
	case a.asked.callID != "":
		err = a.answerRequest(ctx, answer)
	case a.asked.isRewind:
		err = a.answerRewind(ctx, answer)
	default:
		err = a.answerDialog(ctx, answer)
	}
	a.noteAnswered()
	if errors.Is(err, terminal.ErrChanged) {
		return nil
	}
	return err
}

// noteAnswered is called after any answer, also one given through a hook, since that closes a dialog too.
func (a *dialogAsker) noteAnswered() {
	a.lastAnswer = time.Now()
	a.asked = dialogQuestion{}
	a.versions = nil
}

func (a *dialogAsker) answerRequest(ctx context.Context, answer agent.Answer) error {
	chooser := a.saved.Terminal.Chooser()
	isMeant := func(screen terminal.Screen) bool {
		call, isKnown := identify(screen.Panel, a.calls.find())
		return isKnown && call.id == a.asked.callID
	}
	hasStashed, err := chooser.ShowDeferred(ctx)
	if hasStashed {
		a.saved.OwesDraft = true
	}
	if err != nil {
		return err
	}
	if answer.Verdict == agent.Allow {
		return chooser.Approve(ctx, isMeant)
	}
	return chooser.Refuse(ctx, isMeant, cmp.Or(safeLine(answer.Reason), hook.NoReason))
}

func (a *dialogAsker) answerDialog(ctx context.Context, answer agent.Answer) error {
	pane, dialog := a.saved.Terminal, a.asked.dialog
	trust, isTrust := dialog.Trust()
	switch {
	case answer.Verdict == agent.Cancel:
		return pane.Perform(ctx, keymap.Dismiss)
	case answer.Verdict == agent.Choose:
		return pane.Chooser().ChooseWithWords(ctx, dialog.Text, answer.Option, safeLine(answer.Reason))
	case answer.Verdict == agent.Allow && isTrust:
		return pane.Chooser().Choose(ctx, dialog.Text, trust)
	}
	return nil
}
