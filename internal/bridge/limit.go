package bridge

import (
	"cmp"
	"context"

	"github.com/botmux/botmux/internal/agent/claude/usagelimit"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/notice"
	"github.com/botmux/botmux/internal/turnqueue"
)

// hitLimit starts an episode, unless the turn ran into the one that is known.
func (w *worker) hitLimit(limit usagelimit.Limit, t *turnqueue.Turn, key chat.PostKey, to chat.Target) {
	w.tryNow = false
	if !w.conv.Limit.Covers(limit) {
		w.announceLimit()
		w.conv.Limit, w.conv.LimitTo = usagelimit.Episode{Limit: limit, Hit: cmp.Or(t.Ended, w.now)}, to
	} else if len(t.Messages) > 0 {
		w.announceLimit()
		w.send(key, to, chat.Notice(chat.SayLimitStill))
	}
}

func (w *worker) limitKey(kind chat.Say) chat.PostKey {
	return chat.PostKey{Conversation: w.id, Topic: chat.Topic(w.conv.Limit.Hit.UTC().String()), Kind: chat.PostKind(kind)}
}

// announceLimit posts the episode's one notice, if that is still owed.
func (w *worker) announceLimit() {
	if e := &w.conv.Limit; !e.Hit.IsZero() && !e.Told {
		e.Told = true
		w.send(w.limitKey(chat.SayLimitHit), w.conv.LimitTo, notice.Limit(*e, w.now))
	}
}

func (w *worker) endLimit() {
	w.announceLimit()
	w.conv.Limit, w.conv.LimitTo = usagelimit.Episode{}, chat.Target{}
}

// tendLimit follows a usage limit through to its reset.
func (w *worker) tendLimit(context.Context) error {
	if turn := w.queue.Open(); turn != nil && turn.Replied && turn.Started.After(w.conv.Limit.Hit) {
		w.endLimit()
	}
	switch duty, wait := w.conv.Limit.Due(w.now); {
	case duty == usagelimit.Tell:
		w.announceLimit()
		w.again()
	case duty == usagelimit.Over && w.queue.Open() == nil:
		w.offerContinue(w.limitKey(chat.SayLimitOver), w.conv.LimitTo, chat.Notice(chat.SayLimitOver))
		w.endLimit()
	case wait > 0:
		w.due(w.now.Add(wait))
	}
	return nil
}
