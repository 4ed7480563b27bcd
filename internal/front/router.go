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
	"github.com/botmux/botmux/internal/support/wakeup"
)

// router routes each message of the inbox. It is the one place where conversations get their ids.
type router struct {
	front *Front
	burst *burst
	due   wakeup.Signal
	// ping is received from whenever the router is not stuck.
	ping chan struct{}
}

func (r *router) run(ctx context.Context) {
	pauses := retry.Backoff(time.Second, 5*time.Second)
	var tryAgain <-chan time.Time
	r.due.Raise()
	for {
		select {
		case <-ctx.Done():
			return
		case <-r.ping:
			continue
		case <-r.due:
		case <-tryAgain:
		}
		r.burst.waitUntilOver(ctx)
		if err := r.routeAll(); err != nil {
			r.front.log.Error("routing failed, and will be tried again", zap.Error(err))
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
func (r *router) routeAll() error {
	readInbox := func() ([]store.Message, error) { return r.front.store.Messages(store.Unrouted) }
	readInOrder := func() ([]store.Message, error) { return r.burst.withoutOvertakers(readInbox) }
	messages, failures := r.front.catchUp.withoutWaiting(readInOrder)
	heldUp := map[lane]bool{}
	for _, message := range messages {
		lane := laneOf(message.Message)
		if heldUp[lane] {
			continue
		}
		err := panics.AsError(func() error { return r.routeOne(message) })
		heldUp[lane] = err != nil
		if !errors.Is(err, errWaitsForRoot) {
			failures = errors.Join(failures, err)
		}
	}
	return failures
}

func (r *router) routeOne(message store.Message) error {
	job := routing{front: r.front, message: message, command: commandOf(message)}
	var err error
	switch job.command.Verb { // the hosts are asked outside the transaction
	case chat.VerbList:
		job.list, err = r.front.machines.askForList(message.Message, job.command.Args)
	case chat.VerbAdopt:
		job.adoptable, err = r.front.machines.askForAdoptable(message, job.command)
	default:
	}
	if err != nil {
		return err
	}
	unrouted := job
	err = r.front.store.Update(job.run)
	if errors.Is(err, errNeedsName) {
		r.front.names.lookUp(message.Message.Sender)
		job = unrouted
		err = r.front.store.Update(job.run)
	}
	if err != nil {
		return err
	}
	if job.binding.IsOpen() {
		r.front.catchUp.active(message.Message.Place())
	}
	return nil
}
