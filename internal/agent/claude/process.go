package claude

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/agent/proc"
	"github.com/botmux/botmux/internal/rotation"
)

// This file is the driver's part in the life of Claude's process: its launch, its status and its end.

// launcherDelay is how long a pane may be without a pid file before Claude is looked for among its descendants.
const launcherDelay = time.Second

// nothingToResume is what Claude prints as it exits, if the session's file holds no conversation.
// The same words in a prompt or an answer would be indented.
var nothingToResume = regexp.MustCompile(`(?m)^No conversation found`)

var activities = map[terminal.State]agent.Activity{
	terminal.Idle:    agent.Idle,
	terminal.Shell:   agent.Background,
	terminal.Busy:    agent.Working,
	terminal.Waiting: agent.Asking,
}

func (d *driver) launch(ctx context.Context, launch agent.Launch) error {
	canResume := d.reader.skipToEnd() // whatever was added while the conversation slept is another process's work
	session := d.saved.Cursor.Session
	hadHistory := d.saved.Cursor.Offset > 0
	if hadHistory && !canResume {
		d.reader.startWithoutHistory(session)
	}
	options := d.claude.options
	pane, err := options.Launcher.Start(ctx, terminal.Launch{
		Name:        string(d.id),
		Dir:         launch.Directory,
		Session:     session,
		Resume:      canResume,
		Model:       launch.Model,
		Mode:        launch.Mode,
		Hooks:       HooksFor(d.claude.version.of(ctx, options.Launcher.Command), OptionalHooks{Words: options.ShowsWords, Speakers: launch.InGroup}),
		Rules:       launch.Rules,
		Attachments: options.AttachmentDir(d.id),
	})
	if err != nil {
		return fmt.Errorf("launch Claude: %w", err)
	}
	d.log.Info("launched Claude", zap.Int("pid", pane.PID), zap.Bool("resumed", canResume))
	d.launched = time.Now()
	d.saved.Terminal = pane
	d.saved.Trust = rotation.Start(session)
	d.saved.Cursor.Confirmed = d.launched
	if canResume {
		d.reader.setTimers(d.reader.timersOnResuming(d.launched))
	}
	return nil
}

func (d *driver) observeProcess(r *round) {
	pane := &d.saved.Terminal
	wasLetGo := d.saved.Adopted && !d.stopAsked.IsZero()
	r.exited = wasLetGo || !pane.Alive()

	status, err := pane.Status()
	if !errors.Is(err, terminal.ErrMidWrite) {
		d.learnSecrets(status.Dir)
		d.noteStatus(r.now, status)
	}
	if d.status.State != "" {
		d.saved.Ready = true
	}
	if !d.saved.Ready && err != nil && r.now.Sub(d.launched) > launcherDelay {
		// claude.command may be a script, with Claude running below it.
		if instance, found := terminal.Find(proc.Snapshot(), pane.PID); found {
			pane.Instance = instance
		}
	}

	r.status = d.status
	r.statusSeenAt = d.statusSeenAt
	r.report.Activity = activities[d.status.State]
	r.report.Process = agent.Process{
		State:     agent.Running,
		ID:        pane.ID(),
		Directory: d.status.Dir,
		PID:       pane.PID,
		Socket:    string(pane.Pane.Server),
		Pane:      string(pane.Pane.ID),
	}
	if !d.saved.Ready {
		r.report.Process.State = agent.Starting
		r.poll(d.launched)
	}
	if !d.stopAsked.IsZero() {
		r.poll(d.stopAsked)
	}
}

func (d *driver) noteStatus(now time.Time, status terminal.Status) {
	isNew := status.State != d.status.State || !status.Changed.Equal(d.status.Changed)
	if isNew {
		d.statusSeenAt = now
	}
	d.status = status
}

// learnSecrets reads the secrets to mask: in every round while the process starts, and whenever it has changed its directory.
func (d *driver) learnSecrets(dir string) {
	isFirstLook := d.status.Dir == ""
	hasMoved := dir != "" && dir != d.status.Dir
	if isFirstLook || hasMoved {
		d.mask = maskFor(d.saved.Terminal.Instance, dir, d.claude.options.Launcher.Env)
	}
}

func (d *driver) observeExit(ctx context.Context, r *round) {
	if !r.exited {
		return
	}
	r.report.Process.State = agent.Exited
	r.report.Process.LeftWork = d.reader.lostWork
	if d.saved.Adopted || !d.stopAsked.IsZero() {
		return
	}
	if d.claude.options.Launcher.IsGone(ctx, string(d.id)) {
		// There is no last output. On a new server, the pane's id may be another conversation's.
		r.report.Process.ShutDown = true
		return
	}
	lastOutput := d.saved.Terminal.LastOutput(ctx)
	r.report.Terminal.Text = lastOutput
	if nothingToResume.MatchString(lastOutput) {
		d.reader.startWithoutHistory(terminal.NewSessionID())
	}
}

func (d *driver) stop(ctx context.Context, force bool) error {
	if d.stopAsked.IsZero() {
		d.stopAsked = time.Now()
		_, _ = d.console.look(ctx) // for its last mode, if that can be seen
	}
	if d.saved.Adopted {
		return nil
	}
	launcher := d.claude.options.Launcher
	err := launcher.Stop(ctx, string(d.id))
	if force {
		d.log.Warn("Claude did not end when its terminal closed, and is killed")
		return launcher.Kill(d.saved.Terminal)
	}
	return err
}

// release forgets the process. Only the conversation's place in its session is kept, and of an adopted Claude not even that.
func (d *driver) release(ctx context.Context) error {
	adopted := d.saved.Adopted
	*d.saved = checkpoint{Adopted: adopted, Cursor: d.saved.Cursor}
	d.hooks.dropCalls()
	d.reader.lostWork = false
	d.reader.setTimers(nil)
	d.resetProcessParts()
	d.claude.options.Watcher.Watch(d.changed)
	if adopted {
		d.reader.moveTo(cursor{}) // the session goes on at the desk, and is no longer ours to read
		return nil
	}
	return d.claude.options.Launcher.Remove(ctx, string(d.id))
}
