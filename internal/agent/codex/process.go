package codex

import (
	"context"
	"errors"
	"time"

	"github.com/botmux/botmux/internal/agent"
)

// exit is how a process has ended.
type exit struct {
	// why is empty if the process's own last output has to say.
	why                      string
	leftWork, isSessionInUse bool
}

// observeProcess finds out whether the process has ended before it reads the rollout, so that it misses none of its turns.
func (d *driver) observeProcess(ctx context.Context, now time.Time, query agent.Query) agent.Report {
	server := d.saved.Server
	hasDied := !server.isAdopted() && !server.Process.Alive()
	if hasDied {
		d.end("")
	}
	if d.run.exit == nil {
		d.keepConnected(ctx, now, query.Given)
	}

	var report agent.Report
	switch {
	case d.run.exit != nil:
		report = d.observeExit(ctx, query)
	case d.saved.Server.Starting != nil:
		report = agent.Report{Process: agent.Process{State: agent.Starting}}
	default:
		report = d.observeThread(ctx, now, query)
	}
	if d.run.connection == nil && d.run.exit == nil {
		wakeBy(&report, d.run.connector.wake(now))
	}

	report.Process.ID = d.saved.processID()
	report.Process.Directory = server.Directory
	if !server.isAdopted() {
		d.describePanes(ctx, query, &report)
	}
	return report
}

// end has the process reported as exited from now on.
func (d *driver) end(why string) {
	d.disconnect()
	if d.run.exit == nil {
		d.run.exit = &exit{why: why}
	}
}

func (d *driver) observeExit(ctx context.Context, query agent.Query) agent.Report {
	if d.saved.Server.Starting == nil {
		d.readRollout(query.Given)
	}
	ended := d.run.exit
	cutOff := d.run.reader.dropTurn()
	ended.leftWork = ended.leftWork || cutOff != nil || len(d.saved.Tasks) > 0
	d.saved.Tasks = nil

	report := agent.Report{Process: agent.Process{State: agent.Exited, LeftWork: ended.leftWork, SessionInUse: ended.isSessionInUse}}
	report.Terminal.Text = ended.why
	if ended.why == "" && !d.saved.Server.isAdopted() {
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

func (d *driver) launch(ctx context.Context, wanted agent.Launch) error {
	if d.saved.Server.exists() {
		return nil
	}
	started, err := d.launcher().startServer(ctx, d.id, wanted.Directory)
	if err != nil {
		return err
	}
	// A terminal that an interrupted launch has left would show a thread that was never committed.
	if err := d.launcher().Panes.Remove(ctx, terminalPane(d.id)); err != nil {
		return err
	}
	started.Starting = &choices{Model: wanted.Model, Mode: wanted.Mode}
	d.saved.Server = started
	return nil
}

func (d *driver) stop(ctx context.Context, how agent.Stop) error {
	if d.saved.Server.isAdopted() {
		d.end("")
		return nil
	}
	// A server that is told to end first finishes its turns. Nobody would see that work, so it is killed.
	isAtWork := d.run.connection != nil && (d.run.connection.root().status.IsActive() || len(d.saved.Tasks) > 0)
	err := d.launcher().stop(ctx, d.id)
	if how.Force || isAtWork {
		err = errors.Join(err, kill(d.saved.Server))
	}
	return err
}

func (d *driver) release(ctx context.Context) error {
	d.Close()
	released := d.saved.Server
	d.saved.Server = server{}
	d.saved.Tasks = nil
	d.beginRun()
	if released.isAdopted() {
		return nil
	}
	return errors.Join(kill(released), d.launcher().remove(ctx, d.id))
}
