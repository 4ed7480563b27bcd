package claude

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/turnqueue"
)

// maxRewindChoices is how many of the latest messages a rewind offers.
const maxRewindChoices = 8

// rewindChoice is one of the things that Claude can restore.
type rewindChoice struct {
	meaning chat.Say
	// undoesMessage says that the chosen message comes back into the box.
	undoesMessage bool
}

var rewindChoices = map[string]rewindChoice{
	"Restore code and conversation": {chat.SayRestoreBoth, true},
	"Restore conversation":          {chat.SayRestoreTalk, true},
	"Restore code":                  {chat.SayRestoreCode, false},
	"Summarize from here":           {chat.SaySummarizeFrom, true},
	"Summarize up to here":          {chat.SaySummarizeUpTo, false},
}

// rewinding is what there is to tidy up after a rewind that was chosen in the chat.
type rewinding struct {
	UndoesMessage bool `json:"undoes_message,omitempty"`
	// Mode is the one from before. Claude goes back to that of the undone message, which may be looser.
	Mode     chat.Mode `json:"mode,omitempty"`
	ChosenAt time.Time `json:"chosen_at,omitzero"`
}

func describeRewind(dialog terminal.Dialog) agent.Question {
	if dialog.ListsMessages {
		return describeMessageList(dialog)
	}
	question := agent.Question{Kind: agent.Dialog, Heading: chat.SayRewindHow}
	question.Details = []chat.Block{{Code: turnqueue.WithoutTags(dialog.Text)}}
	if slices.Contains(dialog.Options, "Restore code") {
		question.Details = append(question.Details, chat.Block{Phrase: chat.SayRestoreWarning.With()})
	}
	for number, label := range dialog.Options {
		if choice, isKnown := rewindChoices[label]; isKnown {
			question.Options = append(question.Options, agent.Option{Number: number, Label: label, Meaning: choice.meaning})
		}
	}
	return question
}

func describeMessageList(dialog terminal.Dialog) agent.Question {
	var options []agent.Option
	for number, label := range dialog.Options[:len(dialog.Options)-1] {
		if isMessage := label != "" && !strings.HasPrefix(label, "/resume "); isMessage {
			_, message := turnqueue.CutTag(label)
			options = append(options, agent.Option{Number: number, Label: message})
		}
	}
	return agent.Question{Kind: agent.Dialog, Heading: chat.SayRewindTo, Options: options[max(0, len(options)-maxRewindChoices):]}
}

func (a *dialogAsker) answerRewind(ctx context.Context, answer agent.Answer) error {
	chooser := a.saved.Terminal.Chooser()
	dialog := a.asked.dialog
	switch {
	case answer.Verdict != agent.Choose || answer.Option >= len(dialog.Options):
		return chooser.LeaveRewind(ctx)
	case dialog.ListsMessages:
		return chooser.ChooseMessage(ctx, dialog, answer.Option)
	}
	a.saved.Rewinding = rewinding{UndoesMessage: rewindChoices[dialog.Options[answer.Option]].undoesMessage, Mode: a.saved.Mode}
	err := chooser.Choose(ctx, dialog.Text, answer.Option)
	a.saved.Rewinding.ChosenAt = time.Now()
	return err
}

func (t *typist) isRewinding() bool { return t.awaitsEndOf(chat.VerbRewind) }

// rewindAskedAt is when our /rewind was submitted. It is zero if there is none.
func (t *typist) rewindAskedAt() time.Time {
	if !t.isRewinding() {
		return time.Time{}
	}
	return t.lastTypedAt
}

// isRewindOver reports whether our /rewind has ended, and Claude's box is back.
func (t *typist) isRewindOver(r *round) bool {
	quietFor := min(t.restingFor(r), r.now.Sub(t.saved.Rewinding.ChosenAt))
	if !t.isRewinding() || quietFor < silentCommandAfter {
		return false
	}
	screen, err := r.look()
	return err == nil && screen.HasBox && !screen.IsBehind
}

// finishRewind puts the mode back, and keeps the undone message in the box from passing for a draft.
func (t *typist) finishRewind(ctx context.Context) error {
	screen, err := t.console.look(ctx)
	if err != nil {
		return err
	}
	chosen := t.saved.Rewinding
	if chosen.Mode != "" && chosen.Mode != t.saved.Mode {
		if err := t.console.setMode(ctx, chosen.Mode); err != nil {
			return err
		}
	}
	tag, message := turnqueue.CutTag(screen.Box)
	if tag != "" || chosen.UndoesMessage {
		t.saved.noteLeftover(screen.Box)
	} else {
		message = "" // it is someone's draft
	}
	t.saved.Rewinding = rewinding{}
	t.reader.finishCommand(t.lastInput().Key, message)
	return nil
}
