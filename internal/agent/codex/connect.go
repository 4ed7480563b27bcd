package codex

import (
	"context"
	"errors"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/codex/appserver"
)

// keepConnected takes in the server's messages, after connecting to it if need be.
func (d *driver) keepConnected(ctx context.Context, now time.Time, inputs givenInputs) {
	if d.run.connection == nil {
		d.connect(now, inputs)
	}
	if d.run.connection == nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, d.run.connection.patience())
	defer cancel()
	news := d.run.connection.catchUp(ctx)
	if news.mentionsOtherThread {
		d.run.terminal.expectMove(now)
	}
	if news.needsReconnect {
		d.disconnect()
	}
}

func (d *driver) connect(now time.Time, inputs givenInputs) {
	server := d.saved.Server
	joined, err := d.run.connector.connect(now, joiner{saved: d.saved, self: d.launcher().Panes.Self})
	missing, lacksMethod := errors.AsType[*appserver.MissingMethodError](err)
	switch {
	case joined != nil:
		d.useConnection(now, joined, inputs)
	case lacksMethod:
		d.addEvents(agent.Event{Kind: agent.Incompatible, Text: string(missing.Method)})
		d.end(err.Error())
	case appserver.IsRefusal(err):
		d.end(err.Error())
		d.run.exit.isSessionInUse = appserver.HasAnotherWriter(err)
	case errors.Is(err, appserver.ErrNoServer) && server.isAdopted():
		d.end("")
	}
}

// useConnection takes a new connection into use, and goes on in the rollout that the server names.
func (d *driver) useConnection(now time.Time, joined *connection, inputs givenInputs) {
	d.run.connection = joined
	d.run.replayUntil = now.Add(replayLag)
	d.run.terminal.watchedSince = now
	d.run.terminal.expectMove(now)
	thread := joined.root().about
	switch {
	case d.saved.Server.Starting != nil:
		if earlier := d.saved.Cursor.Thread; earlier != "" && earlier != thread.ID {
			d.addEvents(agent.Event{Kind: agent.HistoryGone})
		}
		d.saved.Server.Starting = nil
		d.saved.Server.noteWrapped()
		d.saved.Cursor = cursor{Thread: thread.ID, Confirmed: now}
		d.run.reader.moveTo(thread.Path, sizeOf(thread.Path)) // what the file has already is history
	case d.saved.Cursor.Path == "": // the conversation has just moved to this thread
		d.saved.Server.Moving = nil
		d.run.reader.moveTo(thread.Path, 0)
	case d.saved.Cursor.Path != thread.Path: // a rewind leaves the old rollout as it is, and begins another
		d.readRollout(inputs)
		d.addEvents(agent.Event{Kind: agent.SessionRewound})
		d.run.reader.moveTo(thread.Path, 0)
	}
}

func (d *driver) disconnect() {
	d.run.connector.abandon()
	if d.run.connection != nil {
		d.run.connection.client.Close()
	}
	d.run.connection = nil
	d.run.idleSince = time.Time{}
}

// follow goes on in the thread that the terminal shows. A connection is for one thread, so it needs a new one.
func (d *driver) follow(to agent.Follow) {
	thread := d.run.terminal.shows
	if agent.SessionID(thread.ID) != to.Session || d.run.connection == nil {
		return
	}
	history := later(d.saved.Cursor.Confirmed, to.TheirsUntil)
	if thread.Originator != appserver.ClientName {
		history = later(history, d.run.terminal.watchedSince) // another process may have had it while botmux was away
	}
	clearing := d.run.offered.clearing
	d.saved.Server.Moving = &move{Permissions: d.run.connection.view.settings.Permissions(), NeedsBriefing: clearing == ""}
	d.disconnect()
	d.saved.Cursor = cursor{Thread: thread.ID, History: history, Confirmed: time.Now()}
	d.run.reader = newReader(&d.saved.Cursor)
	d.run.terminal.shows = appserver.Thread{}
	if clearing != "" {
		d.addEvents(agent.Event{Kind: agent.CommandDone, Input: clearing, Succeeded: true})
	}
}
