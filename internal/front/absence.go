package front

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/route"
	"github.com/botmux/botmux/internal/store"
)

// absence deals with the messages for a machine that cannot be reached, in one transaction.
//
// A message that came after the machine had gone is unsent: the front alone has it, and may take it back.
// An earlier one may be running there, so only the machine can say what has become of it.
type absence struct {
	tx      *store.FrontTx
	machine chat.Machine
	maxAge  time.Duration
	// fallback names a machine that is there: the front's own.
	fallback string
}

func (ms machines) absenceOf(tx *store.FrontTx, machine chat.Machine) absence {
	cfg := ms.front.options.Config
	return absence{tx: tx, machine: machine, maxAge: cfg.Limits.MaxAge.Duration, fallback: cfg.Fleet.Name}
}

// reason says why the machine cannot be reached.
func (a absence) reason() chat.Reply {
	why := chat.SayMachineAway
	switch {
	case a.machine.Presence == chat.TooOldRelease:
		why = chat.SayMachineTooOld
	case a.machine.Presence == chat.TooNewRelease:
		why = chat.SayMachineTooNew
	case !a.machine.HasConnected():
		why = chat.SayMachineNotStarted
	}
	return chat.Notice(why, chat.Text(a.machine.Name))
}

// tell answers a message with why it waits, once for each absence.
func (a absence) tell(message store.Message) error {
	unsent, err := a.tx.Fleet().UnsentInputs(message.Conversation)
	if err != nil {
		return err
	}
	notice := a.reason()
	i := slices.IndexFunc(unsent, func(row store.Queued[chat.Input]) bool { return row.Payload.Key == message.Key })
	switch {
	case i < 0: // the machine may have it
		notice = notice.Add(chat.SayAnswerWhenBack).Add(chat.SayWayElsewhere, chat.Text(a.fallback))
	case unsent[i].Payload.Command.Verb == chat.VerbStop:
		notice = notice.Add(chat.SayClickWaits, chat.Text(a.machine.Name))
	default:
		notice = notice.Add(chat.SayWaitsForMachine, chat.Span(a.maxAge)).Add(chat.SayWayElsewhere, chat.Text(a.fallback))
	}
	kind := chat.PostKind(fmt.Sprint(chat.SayMachineAway, " since ", a.machine.Since.UnixMilli()))
	return a.tx.Outbox().Add(chat.Send(keyAbout(message, kind), message.To, notice))
}

// withdrawBefore is for a /stop. It returns how many messages it has taken back.
func (a absence) withdrawBefore(id chat.ConversationID, stop time.Time) (int, error) {
	isMeant := func(input chat.Input) bool { return !input.Created.After(stop) && input.Command.Verb != chat.VerbStop }
	return a.takeBack(id, isMeant, func(_ chat.Input, m store.Message) error { return settle(a.tx, m, chat.Recalled) })
}

// withdraw is for a recall. It reports false if the machine may have the message.
func (a absence) withdraw(message store.Message) (isWithdrawn bool, err error) {
	isMeant := func(input chat.Input) bool { return input.Key == message.Key }
	count, err := a.takeBack(message.Conversation, isMeant, func(_ chat.Input, m store.Message) error {
		if to, hasThread := m.To.WithoutAnchor(); hasThread {
			notice := chat.Notice(chat.SayRecalled).About(chat.AgentAmong(a.machine.Agents()))
			if err := a.tx.Outbox().Add(chat.Send(keyAbout(m, chat.PostKind(chat.SayRecalled)), to, notice)); err != nil {
				return err
			}
		}
		return settle(a.tx, m, chat.Recalled)
	})
	return count > 0, err
}

// offerBefore gives up on the messages that were written before a time, with a button to send each again.
func (a absence) offerBefore(id chat.ConversationID, oldest time.Time) error {
	why := chat.Notice(chat.SayMachineStayedAway, chat.Text(a.machine.Name), chat.Span(a.maxAge))
	isMeant := func(input chat.Input) bool { return input.Created.Before(oldest) }
	_, err := a.takeBack(id, isMeant, func(input chat.Input, m store.Message) error { return a.offer(input, m, why) })
	return err
}

func (a absence) offer(input chat.Input, message store.Message, why chat.Reply) error {
	message.Message.MentionsBot = true // its thread may have no conversation by then
	if err := a.tx.Inbox().Save(message); err != nil {
		return err
	}
	if err := postCard(a.tx, chat.NewResendCard(newCardID(), input, why)); err != nil {
		return err
	}
	return settle(a.tx, message, chat.TooOld)
}

// endFunc gives a message that was taken back its outcome.
type endFunc func(chat.Input, store.Message) error

// takeBack drops the unsent messages that isMeant picks, calls end to give each its outcome, and counts them.
// If one of them was to open the conversation, that never starts, and its other messages get a button to send them again.
func (a absence) takeBack(id chat.ConversationID, isMeant func(chat.Input) bool, end endFunc) (count int, err error) {
	unsent, err := a.tx.Fleet().UnsentInputs(id)
	var meant, others []store.Queued[chat.Input]
	for _, row := range unsent {
		isMessage := row.Payload.Kind == chat.InputPrompt || row.Payload.Kind == chat.InputCommand
		if isMessage && isMeant(row.Payload) {
			meant = append(meant, row)
		} else {
			others = append(others, row)
		}
	}
	err = errors.Join(err, a.drop(meant, end))
	if !slices.ContainsFunc(meant, isOpener) {
		return len(meant), err
	}
	why := chat.Notice(chat.SayNeverStarted, chat.Text(a.machine.Name))
	offerErr := a.drop(others, func(input chat.Input, m store.Message) error { return a.offer(input, m, why) })
	return len(meant), errors.Join(err, offerErr, a.tx.Bindings().End(id, chat.EndingNeverOpened, time.Now()))
}

func isOpener(row store.Queued[chat.Input]) bool { return row.Payload.Home != chat.Target{} }

// drop takes rows out of the downlink, and calls end for each that is a message.
func (a absence) drop(rows []store.Queued[chat.Input], end endFunc) error {
	var errs []error
	for _, row := range rows {
		endMessage := func(m store.Message) error { return end(row.Payload, m) }
		errs = append(errs, a.tx.Fleet().DropInput(row.Seq), changeMessage(a.tx, row.Conversation, row.Payload.Key, endMessage))
	}
	return errors.Join(errs...)
}

// deliverToAbsent is deliver for a machine that cannot be reached.
func (r *routing) deliverToAbsent() error {
	absence := r.front.machines.absenceOf(r.tx, r.destination.Machine)
	if r.command.Verb.Rules().OnlyReads { // nobody wants to know this an hour later
		return r.conclude(route.Verdict{Outcome: chat.Refused, Notice: absence.reason().Add(chat.SayAskWhenBack)})
	}
	if r.command.Verb == chat.VerbStop {
		isDone, err := r.stopWhileAbsent(absence)
		if isDone || err != nil {
			return err
		}
	}
	if err := r.deliver(); err != nil {
		return err
	}
	return absence.tell(r.message)
}

// stopWhileAbsent withdraws what waits. It reports false if there may also be something to stop on the machine.
func (r *routing) stopWhileAbsent(absence absence) (isDone bool, err error) {
	id := r.binding.Conversation
	count, err := absence.withdrawBefore(id, r.message.Created)
	if err != nil || count == 0 {
		return false, err
	}
	withdrawn := commandDone(chat.Notice(chat.SayWithdrewWaiting, chat.Text(absence.machine.Name), chat.Number(count)))
	others, err := r.tx.Fleet().OpenMessagesIn(id)
	if len(others) > 0 {
		return false, r.tellSender(withdrawn)
	}
	return true, errors.Join(err, r.conclude(withdrawn))
}
