package codex

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/support/wakeup"
)

const (
	// lookTimeout bounds what one look asks of the server.
	lookTimeout = 3 * time.Second
	// stalledLookTimeout is for a server that has let a call run out of time. It takes the conversation several
	// looks to tell the thread of that, and they would take too long if each of them waited in full.
	stalledLookTimeout = 200 * time.Millisecond
	// replayLag is far longer than the server takes to send its open requests again, after it has answered a subscription.
	replayLag = 2 * time.Second
	// cutOffAfter is how long a turn may stay open in the rollout of an idle thread. Codex writes its end within milliseconds.
	cutOffAfter = 10 * time.Second
)

// driver is the agent.Driver of one conversation. It joins the parts of a run: process.go follows the
// server's process, connect.go the connection to it, observe.go the thread, and delivery.go the inputs.
type driver struct {
	agent   *Agent
	id      chat.ConversationID
	changed wakeup.Signal

	saved checkpoint
	// reported is the checkpoint of the last report.
	reported agent.Checkpoint
	// essentials is the part of that whose change is worth a commit.
	essentials agent.Checkpoint
	// unreported are the events since the last report.
	unreported []agent.Event
	streamed   streamed

	run run
}

// run is what a driver knows of the present process, and forgets with it.
type run struct {
	connector connector
	// connection is nil while there is none.
	connection *connection
	reader     reader
	sender     sender
	terminal   terminalUI

	// exit is set once the process is of no more use, whether or not it lives.
	exit *exit
	// replayUntil is how long the open requests may still be on their way to the connection.
	replayUntil time.Time
	// idleSince is zero while a turn runs, or the server cannot be asked.
	idleSince time.Time
	// offered is what the last report has invited the conversation to do.
	offered offered
}

func newDriver(a *Agent, id chat.ConversationID, saved checkpoint, changed wakeup.Signal) *driver {
	d := &driver{agent: a, id: id, changed: changed, saved: saved, reported: saved.encode(), essentials: saved.essentials()}
	d.beginRun()
	return d
}

func (d *driver) beginRun() {
	d.run = run{connector: connector{changed: d.changed}, reader: newReader(&d.saved.Cursor)}
}

func (d *driver) launcher() Launcher { return d.agent.options.Launcher }

func (d *driver) addEvents(events ...agent.Event) { d.unreported = append(d.unreported, events...) }

// Close implements agent.Driver.
func (d *driver) Close() {
	d.disconnect()
	d.agent.options.Watcher.Watch(d.changed)
	d.agent.options.Streams.Release(d.id)
}

// Observe implements agent.Driver.
func (d *driver) Observe(ctx context.Context, now time.Time, query agent.Query) agent.Report {
	var report agent.Report
	if d.saved.Server.exists() {
		report = d.observeProcess(ctx, now, query)
	}
	d.feedStream()
	report.Session = agent.SessionID(d.saved.Cursor.Thread)
	report.Events = d.unreported
	d.unreported = nil

	if essentials := d.saved.essentials(); essentials != d.essentials {
		d.essentials = essentials
		d.reported = d.saved.encode()
	}
	report.Checkpoint = d.reported
	if hasText(report) {
		d.agent.Mask().HideInReport(&report)
	}
	return report
}

// hasText reports whether a report has anything that could hold a secret.
func hasText(report agent.Report) bool {
	hasLists := len(report.Events) > 0 || len(report.Tasks) > 0 || len(report.Questions) > 0
	return hasLists || report.Turn != nil || report.Terminal.Text != ""
}

// wakeBy brings a report's Wake forward to a time, unless that is zero.
func wakeBy(report *agent.Report, t time.Time) {
	if !t.IsZero() && (report.Wake.IsZero() || t.Before(report.Wake)) {
		report.Wake = t
	}
}

// effectTimeout bounds what one effect asks of the server. The thread has to hear of a stalled one within 15 seconds.
const effectTimeout = 6 * time.Second

var errNotConnected = errors.New("botmux is not connected to Codex")

// Do implements agent.Driver.
func (d *driver) Do(ctx context.Context, effect agent.Effect) error {
	switch effect := effect.(type) {
	case agent.Launch:
		return d.launch(ctx, effect)
	case agent.Stop:
		return d.stop(ctx, effect)
	case agent.Release:
		return d.release(ctx)
	case agent.Follow:
		d.follow(effect)
		return nil
	case agent.Stage:
		return nil // the protocol takes an input in one step
	}

	connection := d.run.connection
	if connection == nil {
		return errNotConnected
	}
	ctx, cancel := context.WithTimeout(ctx, effectTimeout)
	defer cancel()
	switch effect := effect.(type) {
	case agent.Prepare:
		return d.prepare(ctx)
	case agent.Submit:
		return d.submit(ctx, effect.Input)
	case agent.Answer:
		return connection.answer(ctx, effect)
	case agent.Interrupt:
		return connection.interrupt(ctx, connection.root())
	case agent.StopTasks:
		return connection.stopTasks(ctx)
	case agent.SetMode:
		err := connection.setMode(ctx, effect.Mode, d.saved.Server.Directory)
		if connection.view.mode() != effect.Mode {
			d.addEvents(agent.Event{Kind: agent.ModeNotSet})
		}
		return err
	}
	return fmt.Errorf("codex has no use for %T", effect)
}
