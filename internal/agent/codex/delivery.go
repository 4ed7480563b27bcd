package codex

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/codex/appserver"
	"github.com/botmux/botmux/internal/agent/codex/rollout"
	"github.com/botmux/botmux/internal/chat"
)

// offered remembers why the last report invited a Prepare or a Follow, since those effects do not say.
type offered struct {
	// A Prepare starts the paused prompt, or else the terminal UI.
	paused          appserver.Queued
	reopensTerminal bool
	// clearing is the /clear that a Follow completes. It is empty if a person has made the move.
	clearing chat.InputKey
}

// planDelivery says what can be done now for an input, or for the terminal.
func (d *driver) planDelivery(now time.Time, query agent.Query, seen threadFacts, report *agent.Report) {
	d.run.offered = offered{}
	onItsWay, hasInputOnItsWay := givenInputs(query.Given).first(isOnItsWay)
	movesAnInput := func(event agent.Event) bool { return event.Input != "" || event.Kind == agent.TurnEnded }
	isOutdated := slices.ContainsFunc(d.unreported, movesAnInput)
	hasTerminal := d.run.connection != nil && !d.saved.Server.isAdopted()

	// The old thread is left only once all that was given to it has been answered.
	isClearing := hasInputOnItsWay && onItsWay.Command.Verb == chat.VerbClear
	mayLeave := seen.turn == nil && report.Activity.AtRest() && (isClearing || !hasInputOnItsWay)
	switch {
	case isOutdated: // the query was made before these events
		wakeBy(report, now)
	case hasTerminal && d.run.terminal.hasMoved() && mayLeave:
		report.MovedTo = agent.SessionID(d.run.terminal.shows.ID)
		if isClearing {
			d.run.offered.clearing = onItsWay.Key
		}
	case hasTerminal && d.run.terminal.isToBeReopened(now):
		d.run.offered.reopensTerminal = true
		report.Delivery = &agent.Delivery{Step: agent.StepPrepare}
	case hasInputOnItsWay:
		next := d.run.sender.follow(now, onItsWay, seen)
		d.addEvents(next.events...)
		d.run.offered.paused = next.paused
		report.Delivery = &next.delivery
		wakeBy(report, next.wake)
	case query.Next != nil:
		report.Delivery = new(offer(*query.Next, seen))
	}
}

func (d *driver) prepare(ctx context.Context) error {
	wanted, thread := d.run.offered, d.saved.Cursor.Thread
	switch {
	case wanted.reopensTerminal:
		return d.show(ctx, thread)
	case wanted.paused.ID != "":
		return d.run.connection.client.StartQueued(ctx, thread, wanted.paused)
	}
	return nil
}

// show puts a thread in the terminal.
func (d *driver) show(ctx context.Context, thread rollout.ThreadID) error {
	d.run.terminal.reopenAt = time.Now().Add(reopenPause)
	d.run.terminal.expectMove(time.Now())
	return d.launcher().showThread(ctx, d.saved.Server, thread)
}

// submit sends an input. If the server does not answer, the input may have arrived all the same, and sender.follow finds out.
func (d *driver) submit(ctx context.Context, input agent.Input) error {
	err := d.send(ctx, input)
	missing, lacksMethod := errors.AsType[*appserver.MissingMethodError](err)
	switch {
	case err == nil:
		d.run.sender.sent = input.Key
	case lacksMethod:
		d.addEvents(agent.Event{Kind: agent.Incompatible, Input: input.Key, Text: string(missing.Method)})
	case appserver.IsRefusal(err):
		d.addEvents(agent.Event{Kind: agent.InputRefused, Input: input.Key, Text: err.Error()})
	}
	return err
}

func (d *driver) send(ctx context.Context, input agent.Input) error {
	client, thread := d.run.connection.client, d.saved.Cursor.Thread
	switch input.Command.Verb {
	case "":
		return d.run.connection.enqueue(ctx, input)
	case chat.VerbCompact:
		return client.Compact(ctx, thread)
	case chat.VerbClear:
		return d.clear(ctx)
	case chat.VerbModel:
		return d.setModel(ctx, input)
	default:
		return &appserver.Refusal{Message: "Codex has no " + input.Command.String()}
	}
}

// clear begins a thread with the model of the present one. The driver then follows the terminal, as it would a person.
func (d *driver) clear(ctx context.Context) error {
	connection := d.run.connection
	threads := opener{
		client:    connection.client,
		self:      d.launcher().Panes.Self,
		directory: d.saved.Server.Directory,
		choices:   choices{Model: connection.view.settings.Model},
	}
	thread, err := threads.start(ctx)
	if err != nil {
		return err
	}
	return d.show(ctx, thread)
}

func (d *driver) setModel(ctx context.Context, command agent.Input) error {
	err := d.run.connection.client.SetModel(ctx, d.saved.Cursor.Thread, strings.Trim(command.Command.Args, `"'“”‘’`))
	if err == nil {
		d.addEvents(agent.Event{Kind: agent.CommandDone, Input: command.Key, Succeeded: true})
	}
	return err
}
