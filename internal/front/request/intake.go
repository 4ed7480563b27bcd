package request

import (
	"context"
	"errors"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/store"
	"github.com/botmux/botmux/internal/support/retry"
	"github.com/botmux/botmux/internal/support/wakeup"
)

// postPatience is how long Ask may wait even if the caller wants no wait, to tell it its conversation or that its chat is wrong.
const postPatience = 3 * time.Second

// Options are what an Intake is made of.
type Options struct {
	Config config.Config
	Store  store.Front
	// LarkAhead says how far Lark's clock is ahead of ours.
	LarkAhead func() time.Duration
	// ToRoute is raised when the inbox has a new message.
	ToRoute wakeup.Signal
	Log     *zap.Logger
}

// Intake takes what callers ask, moves every request that has been posted into the inbox, and lets callers wait. It is safe for concurrent use.
type Intake struct {
	options Options

	mu sync.Mutex
	// moved is closed, and replaced, whenever any request has moved on.
	moved chan struct{}
}

// New starts nothing.
func New(options Options) *Intake { return &Intake{options: options, moved: make(chan struct{})} }

// Run works until ctx ends.
func (in *Intake) Run(ctx context.Context) {
	complain := func(err error) {
		in.options.Log.Error("a request cannot enter the inbox, and will be tried again", zap.Error(err))
	}
	for {
		retry.UntilDone(ctx, retry.Backoff(time.Second, 5*time.Second), in.admitPosted, complain)
		in.wakeWaiters()
		select {
		case <-ctx.Done():
			return
		case <-in.options.Store.RequestsMoved():
		}
	}
}

func (in *Intake) admitPosted() error {
	st := in.options.Store
	requests, err := st.PostedRequests()
	if err != nil {
		return err
	}
	for _, request := range requests {
		post, err := st.PostProgress(request.PostKey())
		if err != nil {
			return err
		}
		larkAhead := in.options.LarkAhead()
		if err := st.Update(func(tx *store.FrontTx) error { return admit(tx, request, post, larkAhead) }); err != nil {
			return err
		}
		in.options.ToRoute.Raise()
	}
	return nil
}

func (in *Intake) wakeWaiters() {
	in.mu.Lock()
	defer in.mu.Unlock()
	close(in.moved)
	in.moved = make(chan struct{})
}

func (in *Intake) nextMove() <-chan struct{} {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.moved
}

// Ask commits a request, unless its key names an earlier one, and waits up to so long for its outcome.
// An error of the caller's is a *Refusal.
func (in *Intake) Ask(ctx context.Context, ask Ask, wait time.Duration) (store.Request, error) {
	if err := ask.checkForm(); err != nil {
		return store.Request{}, err
	}
	var id chat.RequestID
	err := in.options.Store.Update(func(tx *store.FrontTx) (err error) {
		id, err = in.addOnce(tx, ask)
		return err
	})
	if err != nil {
		return store.Request{}, err
	}
	isEnough := func(r store.Request) bool {
		isRoutedAndNotAwaited := wait == 0 && r.Conversation != ""
		return r.Outcome != "" || isRoutedAndNotAwaited
	}
	return in.await(ctx, ask.Caller, id, max(wait, postPatience), isEnough)
}

// Await returns one of a caller's requests once it has its outcome, or after so long.
func (in *Intake) Await(ctx context.Context, caller string, id chat.RequestID, wait time.Duration) (store.Request, error) {
	return in.await(ctx, caller, id, wait, func(r store.Request) bool { return r.Outcome != "" })
}

func (in *Intake) await(ctx context.Context, caller string, id chat.RequestID, wait time.Duration, isEnough func(store.Request) bool) (store.Request, error) {
	timeIsUp := time.After(wait)
	for {
		moved := in.nextMove() // before the read, so that no move is missed
		request, err := in.options.Store.Request(id)
		switch {
		case err != nil:
			return store.Request{}, err
		case request == nil, request.Sender != chat.CallerID(caller):
			return store.Request{}, Refuse(NotFound, "%s has no message %s: use the id that its POST returned", caller, quote(id))
		case isEnough(*request):
			return *request, nil
		}
		select {
		case <-moved:
		case <-timeIsUp:
			return *request, nil
		case <-ctx.Done():
			return store.Request{}, ctx.Err()
		}
	}
}

// addOnce returns the id of the request that has the Ask's key, or else of a new one.
func (in *Intake) addOnce(tx *store.FrontTx, ask Ask) (chat.RequestID, error) {
	sender := chat.CallerID(ask.Caller)
	earlier, err := tx.Requests().WithKey(sender, ask.Key)
	switch {
	case err != nil:
		return "", err
	case earlier != nil && earlier.Digest != ask.digest():
		return "", Refuse(KeyReused, "the idempotency key %s was used for another text or place: give this message a key of its own", quote(ask.Key))
	case earlier != nil:
		return earlier.ID, nil
	}

	message, err := in.messageFor(tx, ask)
	if err != nil {
		return "", err
	}
	open, err := tx.Requests().CountOpen(sender)
	if err != nil {
		return "", err
	}
	if open >= maxOpen {
		return "", Refuse(TooMany, "%s has %d unfinished messages, which is the limit: wait for one to end", ask.Caller, open)
	}
	return Add(tx, store.Request{Sender: sender, Key: ask.Key, Digest: ask.digest(), Message: message}, ask.heading())
}

func (in *Intake) messageFor(tx *store.FrontTx, ask Ask) (chat.Message, error) {
	if ask.Conversation == "" {
		isDirect, err := tx.Places().IsDirectChat(ask.Chat)
		if err != nil {
			return chat.Message{}, err
		}
		return ask.inNewThread(in.options.Config, isDirect)
	}
	binding, err := tx.Bindings().Of(ask.Conversation)
	if err != nil {
		return chat.Message{}, err
	}
	message, refusal := ask.inConversation(in.options.Config, binding)
	message.Direct, err = tx.Places().IsDirectChat(message.Chat)
	return message, errors.Join(refusal, err)
}
