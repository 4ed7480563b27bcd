package codex

import (
	"context"
	"slices"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/codex/appserver"
	"github.com/botmux/botmux/internal/chat"
)

// noticeLag is far longer than the server takes to tell of a turn that has started.
const noticeLag = time.Second

// observeThread is for a server that has the thread. It asks the server before it reads the
// rollout, so that an input which has left the queue meanwhile is found in its turn.
func (d *driver) observeThread(ctx context.Context, now time.Time, query agent.Query) agent.Report {
	inputs := given(query.Given)
	report := agent.Report{Process: agent.Process{State: agent.Running}, QuestionsUnknown: true}
	_, hasInputOnItsWay := inputs.first(isOnItsWay)
	hasInput := hasInputOnItsWay || query.Next != nil

	var seen sight
	if link := d.run.link; link != nil {
		d.watchDesk(ctx, now, hasInput, &report)
		d.describeLink(now, &report)
		if hasInput {
			seen = link.sight(ctx)
		}
	}
	d.readRollout(inputs)
	d.cutOffAbandonedTurn(now, inputs, &report)
	seen.turn = d.run.reader.turns.Open()
	seen.isReachable = seen.isReachable && d.run.reader.failure == nil

	if d.run.link != nil {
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
	} else if !isOnlyTheDesks(seen.turn) {
		report.Turn = inputs.describe(seen.turn)
		d.addLiveWork(report.Turn)
	}
	d.planDelivery(now, query, seen, &report)
	return report
}

// describeLink adds what the server's messages have told.
func (d *driver) describeLink(now time.Time, report *agent.Report) {
	link := d.run.link
	report.Mode = modeOf(link.picture.settings)
	report.Questions = link.picture.questions()
	report.QuestionsUnknown = false
	report.Activity = link.picture.activity()

	switch {
	case !report.Activity.AtRest():
		d.run.idleSince = time.Time{}
	case d.run.idleSince.IsZero():
		d.run.idleSince = now
	}
}

// sight lists the thread's queue, which also shows whether the server answers.
func (l *link) sight(ctx context.Context) sight {
	ctx, cancel := context.WithTimeout(ctx, lookTimeout)
	defer cancel()
	queue, err := l.client.Queue(ctx, l.picture.root)
	return sight{isReachable: err == nil || appserver.IsRefusal(err), queue: queue, activity: l.picture.activity()}
}

func (d *driver) addLiveWork(turn *agent.Turn) {
	if link := d.run.link; link != nil && agent.TurnID(link.root().turn.id) == turn.ID {
		turn.Work = link.root().turn.addTo(turn.Work, d.saved.Server.Directory)
	}
}

// cutOffAbandonedTurn ends a turn that no longer runs and has no end, as when a person's own server was replaced by an update.
func (d *driver) cutOffAbandonedTurn(now time.Time, inputs given, report *agent.Report) {
	turn := d.run.reader.turns.Open()
	if turn == nil || d.run.idleSince.IsZero() {
		return
	}
	deadline := later(d.run.idleSince, turn.Started).Add(cutOffAfter)
	if now.Before(deadline) {
		wakeBy(report, deadline)
		return
	}
	d.tell(d.run.reader.cutOffTurn(now, inputs)...)
}

// watchDesk reads the terminal's title whenever that could have changed unseen, and before each input.
func (d *driver) watchDesk(ctx context.Context, now time.Time, hasInput bool, report *agent.Report) {
	if d.saved.Server.isAdopted() {
		return // nothing ties a person's own terminal to its thread
	}
	desk := &d.run.desk
	if hasInput || desk.mayMove(now) || desk.hasMoved() || desk.isToBeReopened(now) {
		ctx, cancel := context.WithTimeout(ctx, lookTimeout)
		defer cancel()
		desk.look(ctx, d.launcher(), d.saved.Server, d.run.link)
	}
	switch {
	case desk.mayMove(now):
		wakeBy(report, now.Add(titlePause))
	case !desk.hasMoved():
		d.saved.Cursor.Confirmed = later(d.saved.Cursor.Confirmed, now.Add(-noticeLag))
	}
}

// planDelivery says what can be done now for an input, or for the terminal.
func (d *driver) planDelivery(now time.Time, query agent.Query, seen sight, report *agent.Report) {
	d.run.preparation = preparation{}
	onItsWay, hasInputOnItsWay := given(query.Given).first(isOnItsWay)
	isInEvents := func(event agent.Event) bool { return event.Input == onItsWay.Key || event.Kind == agent.TurnEnded }
	report.Settling = d.run.link == nil || hasInputOnItsWay && onItsWay.Progress == agent.Submitted && seen.turn == nil

	// The old thread is left only once all that was given to it has been answered.
	awaitsOldThread := seen.turn != nil || report.Activity == agent.Working || hasInputOnItsWay && onItsWay.Command.Verb != chat.VerbClear
	switch {
	case slices.ContainsFunc(d.unreported, isInEvents): // the query is out of date
		wakeBy(report, now)
	case d.run.desk.hasMoved() && !awaitsOldThread:
		report.MovedTo = agent.SessionID(d.run.desk.shows.ID)
		d.run.clearing = onItsWay.Key
	case d.run.link != nil && !d.saved.Server.isAdopted() && d.run.desk.isToBeReopened(now):
		d.run.preparation.reopensTerminal = true
		report.Delivery = &agent.Delivery{Step: agent.StepPrepare}
	case hasInputOnItsWay:
		next := d.run.sender.follow(now, onItsWay, seen)
		d.tell(next.events...)
		d.run.preparation.paused = next.paused
		report.Delivery = &next.delivery
		wakeBy(report, next.wake)
	case query.Next != nil:
		report.Delivery = new(offer(*query.Next, seen))
	}
}
