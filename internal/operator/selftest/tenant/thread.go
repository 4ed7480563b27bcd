package tenant

import (
	"context"
	"crypto/rand"
	"slices"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/lark"
	"github.com/botmux/botmux/internal/front/render"
	"github.com/botmux/botmux/internal/support/retry"
)

const (
	// sendPause keeps below Lark's five messages a second to one person.
	sendPause = 250 * time.Millisecond
	// A call that fails for a passing reason is made maxTries times in all.
	maxTries   = 3
	retryPause = time.Second
)

// thread is the test's place in the owner's direct chat, with what it has posted there.
type thread struct {
	lark     *lark.Client
	renderer *render.Renderer
	// code is what the owner replies with, and is in the ids of this run's cards.
	code string

	to chat.Target
	// began is by Lark's clock.
	began  time.Time
	posted []lark.Sent
	// asking is the card that waits for the owner, and reaction the one on the root. Each is empty if there is none.
	asking   request
	reaction chat.ReactionID
}

// request is a card that asks the owner for something.
type request struct {
	message chat.MessageID
	title   chat.Phrase
}

// withRetries repeats a call through a rate limit or a hiccup, as the outbox would, but not for long.
func withRetries(ctx context.Context, call func() error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	for try := 1; ; try++ {
		err := call()
		if !isTransient(err) || try == maxTries {
			return err
		}
		interrupted := retry.Sleep(ctx, retryPause)
		if interrupted != nil {
			return err
		}
	}
}

// cardID names one of this run's cards.
func (t *thread) cardID(name string) chat.CardID { return chat.CardID(cardPrefix(t.code) + name) }

func cardPrefix(code string) string { return "selftest-" + code + "-" }

// render returns the first message of a reply as the outbox first tries it.
func (t *thread) render(reply chat.Reply) chat.Body {
	return t.renderer.Parts(reply)[0].Marked(rand.Text()).In(render.FormCard, false).Body
}

func (t *thread) renderPatch(reply chat.Reply) chat.Body {
	return t.renderer.Patch(reply).In(render.FormCard, false).Body
}

// open posts the card that the thread hangs from.
func (t *thread) open(ctx context.Context, owner chat.UserID) error {
	card := chat.Notice(chat.SayTestBegins)
	card.Title = chat.SayTestTitle.With()
	body, uuid := t.render(card), rand.Text()
	sendCtx, cancel := withGrace(ctx)
	defer cancel()
	return withRetries(ctx, func() error {
		opening, err := t.lark.SendToPerson(sendCtx, owner, body, uuid)
		t.to = chat.Target{Chat: opening.Chat, Direct: true, ReplyTo: opening.ID, Root: opening.ID}
		t.began = opening.Created
		return err
	})
}

// withGrace returns a context that ends a little after ctx. A call that was cut off
// at once could still make a card or a reaction, which the clean-up would not know of.
func withGrace(ctx context.Context) (context.Context, context.CancelFunc) {
	const grace = 2 * time.Second
	longer, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })
	return longer, func() {
		stop()
		cancel()
	}
}

func (t *thread) post(ctx context.Context, body chat.Body) (lark.Sent, error) {
	return t.postAs(ctx, body, rand.Text())
}

func (t *thread) postAs(ctx context.Context, body chat.Body, uuid string) (sent lark.Sent, err error) {
	if err := retry.Sleep(ctx, sendPause); err != nil {
		return lark.Sent{}, err
	}
	sendCtx, cancel := withGrace(ctx)
	defer cancel()
	err = withRetries(ctx, func() (err error) {
		sent, err = t.lark.Send(sendCtx, t.to, body, uuid)
		return err
	})
	if err == nil && !slices.Contains(t.posted, sent) {
		t.posted = append(t.posted, sent)
	}
	return sent, err
}

func (t *thread) patch(ctx context.Context, id chat.MessageID, reply chat.Reply) error {
	return withRetries(ctx, func() error { return t.lark.Patch(ctx, id, t.renderPatch(reply)) })
}

// fetch returns a message as Lark holds it now.
func (t *thread) fetch(ctx context.Context, id chat.MessageID) (message chat.Message, err error) {
	err = withRetries(ctx, func() error {
		fetched, err := t.lark.Fetch(ctx, id)
		if err == nil {
			message = fetched[0]
		}
		return err
	})
	return message, err
}

// history returns everyone's messages in the thread, oldest first.
func (t *thread) history(ctx context.Context) (said []chat.Message, err error) {
	err = withRetries(ctx, func() error {
		id, err := t.lark.ThreadOf(ctx, t.to.Root)
		if err == nil {
			said, err = t.lark.History(ctx, chat.Place{Chat: t.to.Chat, Direct: true, Thread: id}, t.began)
		}
		return err
	})
	return said, err
}

// ask posts a card that is closed by stopAsking, or else at the end of the test.
func (t *thread) ask(ctx context.Context, card chat.Reply) (chat.MessageID, error) {
	sent, err := t.post(ctx, t.render(card))
	if err == nil {
		t.asking = request{message: sent.ID, title: card.Title}
	}
	return sent.ID, err
}

// stopAsking replaces the request with the reason. If ctx has ended, that is left to close.
func (t *thread) stopAsking(ctx context.Context, reason chat.Say) {
	if t.asking.message == "" {
		return
	}
	closed := chat.Notice(reason)
	closed.Title = t.asking.title
	if err := t.patch(ctx, t.asking.message, closed); err == nil {
		t.forgetRequest()
	}
}

func (t *thread) forgetRequest() { t.asking = request{} }

// close takes back what still asks or works, and puts the ending on the first card. Failures are
// ignored: the checks have reported what Lark refuses, and a card that stays open does no harm.
func (t *thread) close(ctx context.Context, ending chat.Reply) {
	t.stopAsking(ctx, chat.SayTestStopped)
	if t.reaction != "" {
		_ = t.lark.Unreact(ctx, t.to.Root, t.reaction)
	}
	_ = t.patch(ctx, t.to.Root, ending)
}
