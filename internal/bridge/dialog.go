package bridge

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/approval"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/route"
	"github.com/botmux/botmux/internal/store"
)

const (
	// dialogAfter lets a hook, or the person at the desk, deal with a dialog first.
	dialogAfter = 1500 * time.Millisecond
	// maxRedraws bounds the cards for a dialog whose text changes by itself.
	maxRedraws = 3
)

// asking is what a worker knows of the questions that Claude has asked.
type asking struct {
	decided time.Time // when we last answered one
	asked   time.Time // the status time of the last dialog card
	redraws int
}

// tendDialog shows the thread a dialog that no hook reports, and presses what is clicked.
func (w *worker) tendDialog(ctx context.Context) error {
	cards := w.cardsOf(store.DialogCard)
	starting := w.conv.Phase == store.Starting && w.hasPane() // its first dialogs come before its pid file
	open := starting || w.status.State == terminal.Waiting
	hooked := len(w.calls)+len(w.cardsOf(store.HookCard)) > 0
	// A picker that someone opened at the desk is nobody else's business, until it is in the way.
	inTheWay := starting || len(w.items)+len(cards) > 0 || w.queue.Open() != nil || !w.conv.Limit.Hit.IsZero()
	if !open || hooked || !inTheWay {
		for _, card := range cards {
			w.void(card, chat.SayElsewhere)
		}
		return nil
	}
	if !w.due(w.decided.Add(dialogAfter)) || !w.conv.Terminal.InForeground() {
		return nil
	}
	screen, err := w.conv.Terminal.Look(ctx)
	if err != nil {
		w.log.Debug("the terminal cannot be read", zap.Error(err))
		return nil
	}
	if option, ok := screen.Dialog.Trust(); ok && (starting || w.isChangingDir()) {
		w.choose(ctx, screen.Dialog.Text, chat.Choice(strconv.Itoa(option))) // the folder is within the configured roots
		return nil
	}

	for _, card := range cards {
		if card.Dialog != screen.Dialog.Text || !card.Asked.Equal(w.status.Changed) {
			w.void(card, chat.SayElsewhere)
			w.due(w.now.Add(dialogAfter))
		} else if card.Click != nil {
			w.spend(card, "")
			w.redraws = 0
			if err := w.commit(ctx); err != nil {
				return err
			}
			w.choose(ctx, card.Dialog, card.Click.Choice)
		}
	}
	if !w.asked.Equal(w.status.Changed) {
		w.asked, w.redraws = w.status.Changed, 0
	}
	if len(cards) > 0 || starting && screen.Dialog.Text == "" || w.redraws >= maxRedraws {
		return nil
	}
	if w.due(later(w.status.Changed, w.phaseSince).Add(dialogAfter)) {
		w.redraws++
		card := w.watch(store.DialogCard, chat.PostKey{Conversation: w.id}, w.dialogTarget(), route.NeedApprover, approval.DialogCard(screen))
		card.Dialog, card.Asked = screen.Dialog.Text, w.status.Changed
	} else {
		w.poll(w.status.Changed)
	}
	return nil
}

func (w *worker) isChangingDir() bool {
	return slices.ContainsFunc(w.items, func(i *store.Item) bool { return i.Command.Verb == route.Cd && i.Stage == store.Submitting })
}

func (w *worker) dialogTarget() chat.Target {
	if w.queue.Open() == nil && len(w.items) > 0 {
		return w.items[0].To
	}
	return w.target(w.queue.Open())
}

// choose answers the dialog. If that fails, the dialog stays and gets another card.
func (w *worker) choose(ctx context.Context, text string, choice chat.Choice) {
	var err error
	if option, notOption := strconv.Atoi(string(choice)); notOption == nil {
		err = w.conv.Terminal.Choose(ctx, text, option)
	} else {
		w.escaped, err = w.now, w.conv.Terminal.Press(ctx, terminal.KeyEscape)
	}
	if err != nil && !errors.Is(err, terminal.ErrChanged) {
		w.log.Warn("a dialog could not be answered", zap.Error(err))
	}
	if w.decided = time.Now(); w.conv.Phase == store.Starting {
		w.phaseSince = w.decided
	}
	w.due(w.decided.Add(dialogAfter))
}
