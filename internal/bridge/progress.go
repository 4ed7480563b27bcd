package bridge

import (
	"context"
	"strconv"
	"time"

	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/route"
	"github.com/botmux/botmux/internal/notice"
	"github.com/botmux/botmux/internal/store"
)

// tendProgress keeps one quiet card for a turn that takes a while.
func (w *worker) tendProgress(ctx context.Context) error {
	turn := w.queue.Open()
	var card *store.Card
	for _, c := range w.cardsOf(store.ProgressCard) {
		if turn != nil && c.Turn == turn.ID {
			card = c
		} else {
			w.retire(c, notice.ProgressOver(w.now.Sub(c.Started)))
		}
	}
	if turn == nil || turn.Started.IsZero() {
		return nil
	}
	shown := notice.Progress(turn.Activity, w.now.Sub(turn.Started))
	switch key := (chat.PostKey{Conversation: w.id, Topic: chat.Topic(turn.ID), Kind: kindCard}); {
	case card != nil && card.Click != nil && card.Reply.Buttons != nil:
		if !w.due(w.escaped.Add(keyGap)) {
			return nil
		}
		card.Reply = notice.Spent(shown, notice.Chosen(card.Reply, *card.Click))
		w.patch(card, "stopped", card.Reply)
		return w.interrupt(ctx)
	case w.status.State.AtRest(), w.status.State == terminal.Waiting, card != nil && card.Click != nil:
		// It is about to end, or a question has a card of its own.
	case card == nil && w.due(notice.ProgressDue(turn.Started, time.Time{})):
		card = w.watch(store.ProgressCard, key, w.target(turn), route.NeedUser, notice.WithButton(shown, chat.SayStop))
		card.Turn, card.Started, card.Patched = turn.ID, turn.Started, w.now
	case card != nil && w.due(notice.ProgressDue(card.Started, card.Patched)):
		card.Patched = w.now
		w.patch(card, chat.PostKind(strconv.FormatInt(w.now.Unix(), 10)), notice.WithButton(shown, chat.SayStop))
	}
	return nil
}
