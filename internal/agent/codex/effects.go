package codex

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/codex/appserver"
	"github.com/botmux/botmux/internal/agent/codex/rollout"
	"github.com/botmux/botmux/internal/chat"
)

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
		return d.setMode(ctx, effect.Mode)
	}
	return fmt.Errorf("codex has no use for %T", effect)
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
	// A server that is told to end goes on until its turns have, and so would work on in secret.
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
		d.tell(agent.Event{Kind: agent.CommandDone, Input: clearing, Succeeded: true})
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

// submit leaves an input to the sender if the server does not answer, since it may have arrived all the same.
func (d *driver) submit(ctx context.Context, input agent.Input) error {
	err := d.send(ctx, input)
	missing, lacksMethod := errors.AsType[*appserver.MissingMethodError](err)
	switch {
	case err == nil:
		d.run.sender.sent = input.Key
	case lacksMethod:
		d.tell(agent.Event{Kind: agent.Incompatible, Input: input.Key, Text: string(missing.Method)})
	case appserver.IsRefusal(err):
		d.tell(agent.Event{Kind: agent.InputRefused, Input: input.Key, Text: err.Error()})
	}
	return err
}

func (d *driver) send(ctx context.Context, input agent.Input) error {
	client, thread := d.run.connection.client, d.saved.Cursor.Thread
	switch input.Command.Verb {
	case "":
		return d.enqueue(ctx, input)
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

// enqueue sends a prompt without its pictures if Codex refuses it with them, as it does for one that is damaged. Their paths are in its words.
func (d *driver) enqueue(ctx context.Context, input agent.Input) error {
	client, thread, name := d.run.connection.client, d.saved.Cursor.Thread, rollout.ClientWithTag(input.Tag)
	prompt := promptOf(input)
	err := client.Enqueue(ctx, thread, name, prompt)
	if !appserver.IsRefusal(err) || !slices.ContainsFunc(prompt, appserver.Part.IsPicture) {
		return err
	}
	return client.Enqueue(ctx, thread, name, slices.DeleteFunc(prompt, appserver.Part.IsPicture))
}

// clear begins a thread with the model of the present one. The driver then follows the terminal, as it would a person.
func (d *driver) clear(ctx context.Context) error {
	connection := d.run.connection
	current := choices{Model: connection.view.settings.Model}
	thread, err := opener{client: connection.client, self: d.launcher().Panes.Self, directory: d.saved.Server.Directory, choices: current}.start(ctx)
	if err != nil {
		return err
	}
	return d.show(ctx, thread)
}

func (d *driver) setModel(ctx context.Context, command agent.Input) error {
	err := d.run.connection.client.SetModel(ctx, d.saved.Cursor.Thread, strings.Trim(command.Command.Args, `"'“”‘’`))
	if err == nil {
		d.tell(agent.Event{Kind: agent.CommandDone, Input: command.Key, Succeeded: true})
	}
	return err
}

// setMode reads the settings back, since the next report has to show what came of it.
func (d *driver) setMode(ctx context.Context, mode chat.Mode) error {
	client, view := d.run.connection.client, d.run.connection.view
	defer func() {
		if modeOf(view.settings.Permissions()) != mode {
			d.tell(agent.Event{Kind: agent.ModeNotSet})
		}
	}()
	configured, err := client.ConfiguredPermissions(ctx, d.saved.Server.Directory)
	if err != nil {
		return err
	}
	if err := client.SetPermissions(ctx, view.root, permissionsFor(mode, configured), view.settings); err != nil {
		return err
	}
	changed, err := client.ResumeThread(ctx, view.root, appserver.Overrides{})
	if err == nil {
		view.settings = changed.Settings
	}
	return err
}
