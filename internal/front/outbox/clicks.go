package outbox

import (
	"context"
	"maps"
	"sync"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/render"
	"github.com/botmux/botmux/internal/support/retry"
)

// PauseAfterClick is for how long after the response to a click its card is not patched. Lark may undo an earlier patch.
const PauseAfterClick = 2 * time.Second

// PausePatches keeps patches away from a card that has been clicked. The caller calls responded once it has responded.
func (o *Outbox) PausePatches(card chat.MessageID) (responded func()) { return o.clicks.begin(card) }

// Replacement returns reply as a card to put in place of the one that a post has made.
// It has the form in which Lark took that one, since a response to a click has only one try.
func (o *Outbox) Replacement(original chat.PostKey, reply chat.Reply) (chat.Body, error) {
	made, err := o.store.PostProgress(original)
	if err != nil {
		return chat.Body{}, err
	}
	form := render.FormCard
	if made.CardPlain {
		form = render.FormPlainCard
	}
	return o.renderer.Patch(reply).In(form, made.CardMasked).Body, nil
}

// clickPauses knows which cards may not be patched now.
type clickPauses struct {
	length time.Duration
	// started counts as a click on every card, since the last run's clicks are not known.
	started time.Time

	mu    sync.Mutex
	cards map[chat.MessageID]*clickPause
}

type clickPause struct {
	unanswered int
	responded  time.Time // the latest time
}

func newClickPauses(length time.Duration) *clickPauses {
	return &clickPauses{length: length, started: time.Now(), cards: map[chat.MessageID]*clickPause{}}
}

func (c *clickPauses) begin(card chat.MessageID) (end func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	isOver := func(_ chat.MessageID, p *clickPause) bool {
		return p.unanswered == 0 && time.Since(p.responded) > c.length
	}
	maps.DeleteFunc(c.cards, isOver)
	if c.cards[card] == nil {
		c.cards[card] = &clickPause{}
	}
	pause := c.cards[card]
	pause.unanswered++
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		pause.unanswered--
		pause.responded = time.Now()
	}
}

// timeLeft is how long the card's pause lasts at least. It is not above zero if there is none.
func (c *clickPauses) timeLeft(card chat.MessageID) time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	pause := c.cards[card]
	switch {
	case pause == nil:
		return c.length - time.Since(c.started)
	case pause.unanswered > 0:
		return c.length
	default:
		return c.length - time.Since(pause.responded)
	}
}

func (c *clickPauses) waitUntilOver(ctx context.Context, card chat.MessageID) error {
	for {
		left := c.timeLeft(card)
		if left <= 0 {
			return nil
		}
		if err := retry.Sleep(ctx, left); err != nil {
			return err
		}
	}
}
