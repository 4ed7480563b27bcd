// Package tenant tries what botmux assumes of Lark on the operator's own tenant. It runs in the daemon,
// with its client and its long connection, and talks to an owner in one thread of their direct chat.
//
// It makes each call itself and not through the outbox, which would hide a refusal behind a plainer form.
// A finding is made of this package's words, numbers and Lark's codes, and never of what Lark or a person wrote.
package tenant

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/lark"
	"github.com/botmux/botmux/internal/front/render"
	"github.com/botmux/botmux/internal/operator/control"
)

// cleanUpTimeout bounds the calls that close the cards. A daemon that is stopping waits for them.
const cleanUpTimeout = 5 * time.Second

// Front is what a test needs of the daemon's front.
type Front interface {
	Owners() []chat.UserID
	ReserveForSelfTest(in chat.ChatID, root chat.MessageID, code string) error
}

// Tester runs one test at a time. It is safe for concurrent use.
type Tester struct {
	// Listener must be shown what Lark pushes.
	Listener *Listener

	lark     *lark.Client
	renderer *render.Renderer
	running  sync.Mutex
	// timer times the waits for the owner.
	timer func(time.Duration) <-chan time.Time
}

// New starts nothing.
func New(client *lark.Client, renderer *render.Renderer) *Tester {
	return &Tester{Listener: &Listener{phrase: renderer.Phrase}, lark: client, renderer: renderer, timer: time.After}
}

// Run reports each finding as it is made. It returns an error only if the test could not begin, or if ctx ended.
// However it ends, it leaves no card that still asks for something.
func (t *Tester) Run(ctx context.Context, front Front, test control.LarkTest, onFinding func(control.Finding)) error {
	owners := front.Owners()
	ownerID := cmp.Or(test.Owner, owners[0]) // The configuration has at least one.
	if !slices.Contains(owners, ownerID) {
		return fmt.Errorf("%s is not among access.owners: name one who is, or leave --owner out", ownerID)
	}
	if !t.running.TryLock() {
		return errors.New("another self-test is running, or is closing its cards: try again when it has ended")
	}
	defer t.running.Unlock()

	report := &report{ctx: ctx, onFinding: onFinding}
	isConnected := checkApp(ctx, t.lark, report)
	if !isConnected {
		return ctx.Err()
	}
	thread := &thread{lark: t.lark, renderer: t.renderer, code: newCode()}
	hasOpened := checkOpening(ctx, thread, ownerID, report)
	if !hasOpened {
		return ctx.Err()
	}
	defer func() {
		cleanUpCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanUpTimeout)
		defer cancel()
		thread.close(cleanUpCtx, report.ending())
	}()
	if err := front.ReserveForSelfTest(thread.to.Chat, thread.to.Root, thread.code); err != nil {
		return fmt.Errorf("the test's thread could not be stored: check the disk of state_dir: %w", err)
	}
	stopListening := t.Listener.listen(thread.to, thread.code)
	defer stopListening()

	withoutOwner := &sending{thread: thread, report: report, owner: ownerID}
	withoutOwner.check(ctx)
	person := &owner{id: ownerID, thread: thread, listener: t.Listener, report: report, wait: test.Wait, timer: t.timer}
	person.checkButton(ctx)
	person.checkForm(ctx)
	reply := person.checkReply(ctx)
	person.checkRecall(ctx, reply)
	_, _ = thread.post(ctx, thread.render(report.ending())) // The owner is at the thread's end, far from its first card.
	return ctx.Err()
}

// newCode returns six digits, which are easy to type on a phone.
func newCode() string { return strconv.Itoa(100_000 + rand.IntN(900_000)) }
