package front

import (
	"cmp"
	"context"
	"errors"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/store"
	"github.com/botmux/botmux/internal/support/panics"
	"github.com/botmux/botmux/internal/support/retry"
)

// runRouter routes each message of the inbox. It is the one place where conversations get their ids.
func (f *Front) runRouter(ctx context.Context) {
	pauses := retry.Backoff(time.Second, 5*time.Second)
	var tryAgain <-chan time.Time
	f.toRoute.Raise()
	for {
		select {
		case <-ctx.Done():
			return
		case <-f.routerPing:
			continue
		case <-f.toRoute:
		case <-tryAgain:
		}
		f.burst.waitUntilOver(ctx)
		if err := f.routeAll(); err != nil {
			f.log.Error("routing failed, and will be tried again", zap.Error(err))
			tryAgain = time.After(pauses.NextBackOff())
		} else {
			pauses.Reset()
		}
	}
}

// lane names the messages that have to keep their order: those of one thread, or of one direct chat.
type lane struct {
	chat chat.ChatID
	root chat.MessageID
}

func laneOf(m chat.Message) lane {
	if m.Direct {
		return lane{chat: m.Chat}
	}
	return lane{chat: m.Chat, root: cmp.Or(m.Root, m.ID)}
}

// routeAll goes through the messages in the order that they were written. One that fails holds up only its own lane.
func (f *Front) routeAll() error {
	readInbox := func() ([]store.Message, error) { return f.store.Messages(store.Unrouted) }
	messages, failures := f.catchUp.withoutWaiting(func() ([]store.Message, error) { return f.burst.withoutOvertakers(readInbox) })
	heldUp := map[lane]bool{}
	for _, message := range messages {
		lane := laneOf(message.Message)
		if heldUp[lane] {
			continue
		}
		err := panics.AsError(func() error { return f.routeOne(message) })
		heldUp[lane] = err != nil
		if !errors.Is(err, errWaitsForRoot) {
			failures = errors.Join(failures, err)
		}
	}
	return failures
}

func (f *Front) routeOne(message store.Message) error {
	r := routing{front: f, message: message, command: commandOf(message)}
	var err error
	switch r.command.Verb { // the hosts are asked outside the transaction
	case chat.VerbList:
		r.list, err = f.askForList(message.Message, r.command.Args)
	case chat.VerbAdopt:
		r.panes, err = f.askForPanes(message, r.command)
	default:
	}
	if err != nil {
		return err
	}
	unrouted := r
	err = f.store.UpdateFront(r.run)
	if errors.Is(err, errNeedsName) {
		f.names.lookUp(message.Message.Sender)
		r = unrouted
		err = f.store.UpdateFront(r.run)
	}
	if err != nil {
		return err
	}
	if r.binding.IsOpen() {
		f.catchUp.active(message.Message.Place())
	}
	return nil
}
