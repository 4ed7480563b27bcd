package codex

import (
	"context"
	"slices"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/codex/rollout"
)

// noticeLag is far longer than the server takes to tell of a turn that has started.
const noticeLag = time.Second

// observeThread is for a server that has the thread. It asks the server before it reads the
// rollout, so that an input which has left the queue meanwhile is found in its turn.
func (d *driver) observeThread(ctx context.Context, now time.Time, query agent.Query) agent.Report {
	inputs := givenInputs(query.Given)
	report := agent.Report{Process: agent.Process{State: agent.Running}, QuestionsUnknown: true}
	_, hasInputOnItsWay := inputs.first(isOnItsWay)
	hasInput := hasInputOnItsWay || query.Next != nil

	var seen threadFacts
	if connection := d.run.connection; connection != nil {
		d.watchTerminal(ctx, now, hasInput, &report)
		d.describeServer(now, &report)
		if hasInput {
			seen = connection.readFacts(ctx)
		}
	}
	d.readRollout(inputs)
	d.cutOffAbandonedTurn(now, inputs, &report)
	seen.turn = d.run.reader.turns.Open()
	seen.isReachable = seen.isReachable && d.run.reader.failure == nil

	if d.run.connection != nil {
		d.followTasks(now, &report)
	}
	for _, task := range d.saved.Tasks {
		report.Tasks = append(report.Tasks, agent.Task{Kind: task.Kind, Name: task.Name})
	}
	if report.Activity == agent.Idle && len(report.Tasks) > 0 {
		report.Activity = agent.Background
	}
	if seen.turn == nil {
		report.QuietSince = d.run.idleSince
	} else if !isHousekeeping(seen.turn) {
		report.Turn = inputs.describe(seen.turn)
		d.addLiveWork(report.Turn)
	}
	report.Settling = d.isSettling(inputs, seen.turn)
	d.planDelivery(now, query, seen, &report)
	return report
}

// describeServer adds what the server's messages have told.
func (d *driver) describeServer(now time.Time, report *agent.Report) {
	connection := d.run.connection
	report.Mode = connection.view.mode()
	report.Questions = connection.view.questions()
	report.QuestionsUnknown = connection.view.awaitsReplay() && now.Before(d.run.replayUntil)
	if report.QuestionsUnknown {
		wakeBy(report, d.run.replayUntil)
	}
	report.Activity = connection.view.activity()

	switch {
	case !report.Activity.AtRest():
		d.run.idleSince = time.Time{}
	case d.run.idleSince.IsZero():
		d.run.idleSince = now
	}
}

func (d *driver) addLiveWork(turn *agent.Turn) {
	if connection := d.run.connection; connection != nil && agent.TurnID(connection.root().turn.id) == turn.ID {
		turn.Work = connection.root().turn.addTo(turn.Work, d.saved.Server.Directory)
	}
}

// cutOffAbandonedTurn ends a turn that no longer runs and has no end, as when a person's own server was replaced by an update.
func (d *driver) cutOffAbandonedTurn(now time.Time, inputs givenInputs, report *agent.Report) {
	turn := d.run.reader.turns.Open()
	if turn == nil || d.run.idleSince.IsZero() {
		return
	}
	deadline := later(d.run.idleSince, turn.Started).Add(cutOffAfter)
	if now.Before(deadline) {
		wakeBy(report, deadline)
		return
	}
	d.addEvents(d.run.reader.cutOffTurn(now, inputs)...)
}

// watchTerminal reads the terminal's title whenever that could have changed unseen, and before each input.
func (d *driver) watchTerminal(ctx context.Context, now time.Time, hasInput bool, report *agent.Report) {
	if d.saved.Server.isAdopted() {
		return // nothing ties a person's own terminal to its thread
	}
	terminal := &d.run.terminal
	mayHaveChanged := terminal.lastLookFailed || terminal.mayMove(now) || terminal.hasMoved()
	if hasInput || mayHaveChanged || terminal.isToBeReopened(now) {
		ctx, cancel := context.WithTimeout(ctx, lookTimeout)
		defer cancel()
		terminal.look(ctx, d.launcher(), d.saved.Server, d.run.connection)
	}
	switch {
	case terminal.mayMove(now):
		wakeBy(report, now.Add(titlePause))
	case !terminal.hasMoved():
		d.saved.Cursor.Confirmed = later(d.saved.Cursor.Confirmed, now.Add(-noticeLag))
	}
}

// isSettling reports whether an Interrupt would miss: an input has yet to show,
// or the server has yet to tell that a turn has started or ended.
func (d *driver) isSettling(inputs givenInputs, open *rollout.Turn) bool {
	isSubmitted := func(input agent.Input) bool { return input.Progress == agent.Submitted && !input.IsCommand() }
	if d.run.connection == nil || slices.ContainsFunc(inputs, isSubmitted) {
		return true
	}
	root := d.run.connection.root()
	if open != nil {
		return root.turn.id != open.ID || !root.status.IsActive()
	}
	namesRunningTurn := root.turn.id != "" && root.turn.id != d.run.reader.lastTurn
	return d.run.connection.view.activity() == agent.Working && !namesRunningTurn
}

func (d *driver) readRollout(inputs givenInputs) {
	d.agent.options.Watcher.Watch(d.changed, d.saved.Cursor.Path)
	events, unreadable := d.run.reader.read(inputs)
	d.addEvents(events...)
	d.agent.unreadableLines.Add(int64(unreadable))
}
