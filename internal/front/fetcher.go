package front

import (
	"context"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/store"
	"github.com/botmux/botmux/internal/support/panics"
	"github.com/botmux/botmux/internal/support/wakeup"
)

// postUnread is the kind of the post that names what could not be read.
const postUnread chat.PostKind = "unread"

// fetcher fetches the extras that hosts have asked for.
type fetcher struct {
	front *Front
	due   wakeup.Signal
}

// run gives each message a goroutine of its own, so that a slow download holds up nothing else.
func (f fetcher) run(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	inProgress := map[chat.InputKey]bool{}
	finished := make(chan chat.InputKey)
	for {
		var messages []store.Message
		retryUntilDone(ctx, f.front.log, "the messages whose files are due cannot be read", func() (err error) {
			messages, err = f.front.store.Messages(store.Fetching)
			return err
		})
		for _, message := range messages {
			if inProgress[message.Key] {
				continue
			}
			inProgress[message.Key] = true
			running.Go(func() {
				f.fetchAndSend(ctx, message)
				select {
				case finished <- message.Key:
				case <-ctx.Done():
				}
			})
		}
		select {
		case <-ctx.Done():
			return
		case <-f.due:
		case key := <-finished:
			delete(inProgress, key)
		}
	}
}

// fetchAndSend sends nothing if ctx ends first: what a shutdown cut short is not unreadable.
func (f fetcher) fetchAndSend(ctx context.Context, message store.Message) {
	job := newFetch(f.front, message)
	if err := panics.AsError(func() error { job.run(ctx); return nil }); err != nil {
		f.front.log.Error("a message goes without its files", zap.String("message", string(message.Key)), zap.Error(err))
		job.miss(chat.EarlierMessage)
	}
	retryUntilDone(ctx, f.front.log, "a message's files cannot be handed over", func() error {
		return f.front.store.Update(func(tx *store.FrontTx) error {
			return changeMessage(tx, message.Conversation, message.Key, func(current store.Message) error {
				return f.sendExtras(tx, current, job.extras)
			})
		})
	})
}

func (f fetcher) sendExtras(tx *store.FrontTx, message store.Message, extras chat.Extras) error {
	if message.State != store.Fetching { // it has been settled meanwhile, as by a recall
		return nil
	}
	if len(extras.Missing) > 0 {
		agent, err := f.front.machines.agentOf(tx, message.Conversation)
		if err != nil {
			return err
		}
		missing := chat.Unreadable(extras.Missing)
		notice := chat.Notice(chat.SayUnread, missing, chat.Number(f.front.options.Config.Limits.AttachmentMB)).About(agent)
		if err := tx.Outbox().Add(chat.Send(keyAbout(message, postUnread), message.To, notice)); err != nil {
			return err
		}
	}
	message.State = store.Sent
	if err := tx.Inbox().Save(message); err != nil {
		return err
	}
	return tx.SendInput(chat.Input{
		Key:          message.Key + "/extras",
		Conversation: message.Conversation,
		Kind:         chat.InputExtras,
		Created:      time.Now(),
		About:        message.Key,
		Extras:       extras,
	})
}
