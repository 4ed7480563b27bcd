package codex

import (
	"context"
	"errors"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/codex/appserver"
	"github.com/botmux/botmux/internal/agent/proc"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/support/wakeup"
)

const (
	// lookTimeout bounds what one look asks of the server.
	lookTimeout = 3 * time.Second
	// replayLag is far longer than the server takes to send its open requests again, after it has answered a subscription.
	replayLag = 2 * time.Second
	// cutOffAfter is how long a turn may stay open in the rollout of an idle thread. Codex writes its end within milliseconds.
	cutOffAfter = 10 * time.Second
)

// driver is the agent.Driver of one conversation.
type driver struct {
	agent   *Agent
	id      chat.ConversationID
	changed wakeup.Signal

	saved checkpoint
	// reported is the checkpoint of the last report, and essentials what of it counts as a change.
	reported, essentials agent.Checkpoint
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

	// ending is set once the process is of no more use, whether or not it lives.
	ending *ending
	// replayUntil is how long the open requests may still be on their way to the connection.
	replayUntil time.Time
	// idleSince is zero while a turn runs, or the server cannot be asked.
	idleSince time.Time
	// offered is what the last report has invited the conversation to do.
	offered offered
}

// offered has what a Prepare or a Follow needs to know, and does not bring itself.
type offered struct {
	// A Prepare starts the paused prompt, or else the terminal UI.
	paused          appserver.Queued
	reopensTerminal bool
	// clearing is the /clear that a Follow completes. It is empty if a person has made the move.
	clearing chat.InputKey
}

type ending struct {
	// why is empty if the process's own last output has to say.
	why                      string
	leftWork, isSessionInUse bool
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

func (d *driver) tell(events ...agent.Event) { d.unreported = append(d.unreported, events...) }

// Close implements agent.Driver.
func (d *driver) Close() {
	d.disconnect()
	d.agent.options.Watcher.Watch(d.changed)
	d.agent.options.Streams.Release(d.id)
}

func (d *driver) disconnect() {
	d.run.connector.abandon()
	if d.run.connection != nil {
		d.run.connection.client.Close()
	}
	d.run.connection = nil
	d.run.idleSince = time.Time{}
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
	if hasWords(report) {
		d.agent.Mask().HideInReport(&report)
	}
	return report
}

func hasWords(report agent.Report) bool {
	return report.Turn != nil || report.Terminal.Text != "" || len(report.Events)+len(report.Tasks)+len(report.Questions) > 0
}

// observeProcess finds out whether the process has ended before it reads the rollout, so that it misses none of its turns.
func (d *driver) observeProcess(ctx context.Context, now time.Time, query agent.Query) agent.Report {
	server := d.saved.Server
	hasDied := !server.isAdopted() && !server.Process.Alive()
	if hasDied {
		d.end("")
	}
	if d.run.ending == nil {
		d.keepConnected(ctx, now, query.Given)
	}

	var report agent.Report
	switch {
	case d.run.ending != nil:
		report = d.observeExit(ctx, query)
	case d.saved.Server.Starting != nil:
		report = agent.Report{Process: agent.Process{State: agent.Starting}}
	default:
		report = d.observeThread(ctx, now, query)
	}
	if d.run.connection == nil && d.run.ending == nil {
		wakeBy(&report, d.run.connector.wake(now))
	}

	report.Process.ID = d.saved.processID()
	report.Process.Directory = server.Directory
	if !server.isAdopted() {
		d.describePanes(ctx, query, &report)
	}
	return report
}

// wakeBy brings a report's Wake forward to a time, unless that is zero.
func wakeBy(report *agent.Report, t time.Time) {
	if !t.IsZero() && (report.Wake.IsZero() || t.Before(report.Wake)) {
		report.Wake = t
	}
}

// end has the process reported as exited from now on.
func (d *driver) end(why string) {
	d.disconnect()
	if d.run.ending == nil {
		d.run.ending = &ending{why: why}
	}
}

// keepConnected takes in the server's messages, after connecting to it if need be.
func (d *driver) keepConnected(ctx context.Context, now time.Time, inputs givenInputs) {
	if d.run.connection == nil {
		d.connect(now, inputs)
	}
	if d.run.connection == nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, lookTimeout)
	defer cancel()
	heard := d.run.connection.catchUp(ctx)
	if heard.ofOtherThread {
		d.run.terminal.expectMove(now)
	}
	if heard.isOver {
		d.disconnect()
	}
}

func (d *driver) connect(now time.Time, inputs givenInputs) {
	server := d.saved.Server
	joined, err := d.run.connector.connect(now, joining{saved: d.saved, self: d.launcher().Panes.Self})
	missing, lacksMethod := errors.AsType[*appserver.MissingMethodError](err)
	switch {
	case joined != nil:
		d.takeConnection(now, joined, inputs)
	case lacksMethod:
		d.tell(agent.Event{Kind: agent.Incompatible, Text: string(missing.Method)})
		d.end(err.Error())
	case appserver.IsRefusal(err):
		d.end(err.Error())
		d.run.ending.isSessionInUse = appserver.HasAnotherWriter(err)
	case errors.Is(err, appserver.ErrNoServer) && server.isAdopted():
		d.end("")
	}
}

// takeConnection goes on in the rollout that the server names.
func (d *driver) takeConnection(now time.Time, joined *connection, inputs givenInputs) {
	d.run.connection = joined
	d.run.replayUntil = now.Add(replayLag)
	d.run.terminal.watchedSince = now
	d.run.terminal.expectMove(now)
	thread := joined.root().about
	switch {
	case d.saved.Server.Starting != nil:
		if earlier := d.saved.Cursor.Thread; earlier != "" && earlier != thread.ID {
			d.tell(agent.Event{Kind: agent.HistoryGone})
		}
		d.saved.Server.Starting = nil
		d.noteWrapped()
		d.saved.Cursor = cursor{Thread: thread.ID, Confirmed: now}
		d.run.reader.moveTo(thread.Path, endOf(thread.Path)) // what is there already, others have written or we have reported
	case d.saved.Cursor.Path == "":
		d.saved.Server.Moving = nil
		d.run.reader.moveTo(thread.Path, 0)
	case d.saved.Cursor.Path != thread.Path: // a rewind leaves the old rollout as it is, and begins another
		d.readRollout(inputs)
		d.tell(agent.Event{Kind: agent.SessionRewound})
		d.run.reader.moveTo(thread.Path, 0)
	}
}

func (d *driver) noteWrapped() {
	if server := &d.saved.Server; server.Process.Alive() {
		server.Wrapped = proc.Snapshot().Descendants(server.Process.PID)
	}
}

func (d *driver) readRollout(inputs givenInputs) {
	d.agent.options.Watcher.Watch(d.changed, d.saved.Cursor.Path)
	events, unreadable := d.run.reader.read(inputs)
	d.tell(events...)
	d.agent.unreadableLines.Add(int64(unreadable))
}

func (d *driver) observeExit(ctx context.Context, query agent.Query) agent.Report {
	if d.saved.Server.Starting == nil {
		d.readRollout(query.Given)
	}
	ending := d.run.ending
	cutOff := d.run.reader.dropTurn()
	ending.leftWork = ending.leftWork || cutOff != nil || len(d.saved.Tasks) > 0
	d.saved.Tasks = nil

	report := agent.Report{Process: agent.Process{State: agent.Exited, LeftWork: ending.leftWork, SessionInUse: ending.isSessionInUse}}
	report.Terminal.Text = ending.why
	if ending.why == "" && !d.saved.Server.isAdopted() {
		report.Terminal.Text = d.launcher().lastOutput(ctx, d.id)
		report.Process.ShutDown = d.launcher().Panes.IsGone(ctx, serverPane(d.id))
	}
	return report
}

// describePanes adds what only a managed Codex has.
func (d *driver) describePanes(ctx context.Context, query agent.Query, report *agent.Report) {
	launcher := d.launcher()
	report.Process.PID = d.saved.Server.Process.PID
	report.Process.Socket = string(launcher.Panes.Server())
	report.Process.Pane = string(d.run.terminal.pane)
	if query.Watchers {
		report.Unwatched = launcher.Panes.Unwatched(ctx, terminalPane(d.id))
	}
	switch {
	case !query.Terminal:
	case report.Process.State == agent.Starting:
		report.Terminal.Text = launcher.lastOutput(ctx, d.id)
	case report.Process.State == agent.Running:
		report.Terminal.Text = launcher.terminalText(ctx, d.id)
	}
}
