package front

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/store"
	"github.com/botmux/botmux/internal/support/retry"
)

// presenceTick is how often the front looks for messages that have waited too long, and for machines that a command has removed.
const presenceTick = time.Second

// Presence stores how the other machines come and go, and tells the threads that wait for them. The link calls it.
type Presence struct {
	front *Front
}

// Presence returns the front's.
func (f *Front) Presence() Presence { return Presence{f} }

// Joined tells a person of their new machine, once. They may not be the one who used the token.
func (p Presence) Joined(machine chat.Machine) error {
	if machine.Person == "" {
		return nil
	}
	return p.front.store.Update(func(tx *store.FrontTx) error {
		fleet, err := p.front.machines.all(tx.Fleet().FleetReader)
		if err != nil {
			return err
		}
		news := chat.SayJoinedAnother
		if fleet.DefaultFor(machine.Person).ID == machine.ID {
			news = chat.SayJoined
		}
		return tx.Outbox().Add(noticeToPerson(machine, news))
	})
}

// noticeToPerson tells a machine's person something of it, once.
func noticeToPerson(machine chat.Machine, what chat.Say) chat.Post {
	key := chat.PostKey{Topic: chat.Topic(machine.ID), Kind: chat.PostKind(what)}
	return chat.Send(key, chat.DirectTo(machine.Person), chat.Notice(what, chat.Text(machine.Name)))
}

// Seen stores that a machine is online. Nothing may be sent to it before that.
func (p Presence) Seen(id chat.MachineID, profile chat.Profile) error {
	return p.front.store.Update(func(tx *store.FrontTx) error { return tx.Fleet().MarkOnline(id, profile, time.Now()) })
}

// Lost stores that a machine cannot be reached, and why. Nothing may be sent to it after that.
func (p Presence) Lost(id chat.MachineID, why chat.Presence) error {
	return p.front.store.Update(func(tx *store.FrontTx) error {
		isNews, err := tx.Fleet().SetPresence(id, why, time.Now())
		if !isNews {
			return err
		}
		machine, machineErr := p.front.machines.withID(tx.Fleet().FleetReader, id)
		messages, messagesErr := tx.Fleet().OpenMessagesOn(id)
		errs := []error{machineErr, messagesErr}
		for _, m := range latestOfEach(messages) {
			errs = append(errs, p.front.machines.absenceOf(tx, machine).tell(m))
		}
		return errors.Join(errs...)
	})
}

// HeldUp tells those of a machine's conversations for which something does not get across the link, though the machine is online.
func (p Presence) HeldUp(id chat.MachineID, conversations []chat.ConversationID) error {
	return p.front.store.Update(func(tx *store.FrontTx) error {
		machine, machineErr := p.front.machines.withID(tx.Fleet().FleetReader, id)
		messages, messagesErr := tx.Fleet().OpenMessagesOn(id)
		errs := []error{machineErr, messagesErr}
		for _, m := range latestOfEach(messages) {
			if slices.Contains(conversations, m.Conversation) {
				errs = append(errs, tx.Outbox().Add(noticeAbout(m, chat.SayLinkSlow, machine)))
			}
		}
		return errors.Join(errs...)
	})
}

// latestOfEach returns the last message of each conversation.
func latestOfEach(messages []store.Message) (latest []store.Message) {
	isSeen := map[chat.ConversationID]bool{}
	for _, m := range slices.Backward(messages) {
		if !isSeen[m.Conversation] {
			isSeen[m.Conversation] = true
			latest = append(latest, m)
		}
	}
	return latest
}

// noticeAbout tells a message's sender something of its machine, once.
func noticeAbout(m store.Message, what chat.Say, machine chat.Machine) chat.Post {
	return chat.Send(keyAbout(m, chat.PostKind(what)), m.To, chat.Notice(what, chat.Text(machine.Name)))
}

// run works until ctx ends. Without a fleet it only finishes the removals that came before the start.
func (p Presence) run(ctx context.Context) {
	for ctx.Err() == nil {
		retryUntilDone(ctx, p.front.log, "the machines that are away cannot be looked after", func() error {
			return errors.Join(p.finishRemovals(), p.offerStaleMessages())
		})
		if !p.front.options.Config.Fleet.HasHosts() {
			return
		}
		_ = retry.Sleep(ctx, presenceTick) // the loop's condition sees the end of ctx
	}
}

func (p Presence) finishRemovals() error {
	leaving, err := p.front.store.Fleet().WithPresence(chat.Leaving)
	for _, id := range leaving {
		err = errors.Join(err, p.front.store.Update(func(tx *store.FrontTx) error {
			machine, err := p.front.machines.withID(tx.Fleet().FleetReader, id)
			if err != nil {
				return err
			}
			return removeFromFleet(tx, machine, "")
		}))
	}
	return err
}

// removeFromFleet ends a machine's conversations, and gives each message that waits there its outcome.
// Its person is told, unless it is by them. by is empty for the operator.
func removeFromFleet(tx *store.FrontTx, machine chat.Machine, by chat.UserID) error {
	open, openErr := tx.Fleet().OpenOn(machine.ID)
	messages, messagesErr := tx.Fleet().OpenMessagesOn(machine.ID)
	errs := []error{openErr, messagesErr}
	for _, id := range open {
		errs = append(errs, tx.Bindings().End(id, chat.EndingClosed, time.Now()))
	}
	for _, m := range messages {
		outcome, err := outcomeOfAbandoned(tx, m)
		errs = append(errs, err, tx.Outbox().Add(noticeAbout(m, chat.SayMachineLeft, machine)), settle(tx, m, outcome))
	}
	errs = append(errs, tx.Fleet().DropInputsFor(machine.ID))
	if machine.Person != "" && machine.Person != by {
		errs = append(errs, tx.Outbox().Add(noticeToPerson(machine, chat.SayYoursRemoved)))
	}
	_, err := tx.Fleet().SetPresence(machine.ID, chat.Removed, time.Now())
	return errors.Join(append(errs, err)...)
}

// outcomeOfAbandoned is for a message whose machine is removed. Unless it was never sent, it may have run there.
func outcomeOfAbandoned(tx *store.FrontTx, m store.Message) (chat.Outcome, error) {
	unsent, err := tx.Fleet().UnsentInputs(m.Conversation)
	if slices.ContainsFunc(unsent, func(row store.Queued[chat.Input]) bool { return row.Payload.Key == m.Key }) {
		return chat.Refused, err
	}
	return chat.Lost, err
}

// offerStaleMessages gives up on the messages that have waited for their machine for limits.max_age.
func (p Presence) offerStaleMessages() error {
	f := p.front
	oldest := f.history.Now().Add(-f.options.Config.Limits.MaxAge.Duration)
	conversations, err := f.store.Fleet().WithUnsentBefore(oldest)
	for _, id := range conversations {
		err = errors.Join(err, f.store.Update(func(tx *store.FrontTx) error {
			machine, err := f.machines.of(tx.Fleet().FleetReader, id)
			if err != nil {
				return err
			}
			return f.machines.absenceOf(tx, machine).offerBefore(id, oldest)
		}))
	}
	return err
}
