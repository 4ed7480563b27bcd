package claude

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/agent/proc"
	"github.com/botmux/botmux/internal/agent/secret"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/rotation"
	"github.com/botmux/botmux/internal/support/wakeup"
)

// launcherDelay is how long a pane may be without a pid file before Claude is looked for among its descendants.
const launcherDelay = time.Second

// leadLag is how long after its dialog a tool call may reach the transcript.
const leadLag = 500 * time.Millisecond

// nothingToResume is what Claude prints as it exits, if the session's file holds no conversation.
// The same words in a prompt or an answer would be indented.
var nothingToResume = regexp.MustCompile(`(?m)^No conversation found`)

// driver is the agent.Driver of one conversation.
type driver struct {
	claude  *Agent
	id      chat.ConversationID
	log     *zap.Logger
	changed wakeup.Signal

	// saved is shared with the parts below.
	saved *checkpoint
	// encoded is the checkpoint of the last report. It is made anew only when the essentials change.
	encoded    agent.Checkpoint
	essentials checkpoint

	reader  *reader
	tracker *tracker
	console *console
	typist  *typist
	hooks   *hookAsker
	dialogs *dialogAsker
	// mask has the secrets of the process's environment.
	mask secret.Mask

	status terminal.Status
	// idleStamps are those from before the last round, or nil unless that found Claude idle.
	idleStamps *stamps
	// launched is when the process was launched, or when this driver took it over.
	launched time.Time
	// stopAsked is when Stop was first performed, or zero.
	stopAsked time.Time
}

func newDriver(a *Agent, id chat.ConversationID, saved checkpoint, changed wakeup.Signal) *driver {
	log := a.options.Log.With(zap.String("conversation", string(id)))
	d := &driver{claude: a, id: id, log: log, changed: changed, saved: &saved, launched: time.Now()}
	d.reader = newReader(a, id, d.saved, log)
	d.resetProcessParts()
	return d
}

// resetProcessParts gives the parts that belong to one process a fresh start.
func (d *driver) resetProcessParts() {
	launcher := d.claude.options.Launcher
	d.tracker = &tracker{saved: d.saved, reader: d.reader}
	d.console = &console{saved: d.saved, log: d.log}
	if !d.saved.Adopted {
		d.console.restoreSize = func(ctx context.Context) error { return launcher.RestoreSize(ctx, string(d.id)) }
	}
	d.typist = newTypist(d.saved, d.reader, d.console)
	calls := &callFinder{saved: d.saved}
	d.hooks = &hookAsker{saved: d.saved, calls: calls, mailbox: func(use func(*mailbox)) { d.claude.withMailbox(d.id, use) }}
	d.dialogs = &dialogAsker{saved: d.saved, calls: calls}
	d.status = terminal.Status{}
	d.stopAsked = time.Time{}
}

// Observe implements agent.Driver.
func (d *driver) Observe(ctx context.Context, now time.Time, query agent.Query) agent.Report {
	r := &round{now: now}
	stampsBefore := d.takeStamps()
	r.look = sync.OnceValues(func() (terminal.Screen, error) { return d.console.look(ctx) })
	d.reader.expect(query.Given)
	d.claude.withMailbox(d.id, func(box *mailbox) { box.given = query.Given })
	if d.saved.hasProcess() {
		// The process is looked at first, so that all it wrote before it ended or moved on is read.
		d.observeProcess(r)
		d.reader.read(r, d.typist.lastStep)
		d.tracker.observe(r, d.claude.clearedSession(d.id))
		d.typist.noteIfStopped(r)
		d.reader.endSilentTurn(r, d.typist.lastEscape, d.typist.lastStall)
		d.reader.observeTasks(r)
		d.reader.observeTimers(r)
		if r.report.MovedTo == "" || d.tracker.wasRefused() {
			d.observeExit(ctx, r)
		} else if r.exited {
			r.wakeAtOnce() // its last words may be in the session that it moved to
		}
		d.observeTerminal(ctx, r, query)
		d.claude.options.Watcher.Watch(d.changed, d.saved.Cursor.Path, d.saved.Terminal.PidFile())
	}
	d.reader.feedStream()

	r.report.Events = d.reader.takeEvents()
	r.report.Turn = d.reader.openTurn()
	d.observeWords(&r.report)
	r.report.Mode = d.saved.Mode
	r.report.Session = agent.SessionID(d.saved.Cursor.Session)
	r.report.Checkpoint = d.checkpoint()
	d.mask.HideInReport(&r.report)
	d.idleStamps = nil
	if d.isIdle(r, query) {
		d.idleStamps = &stampsBefore
	}
	return r.report
}

func (d *driver) checkpoint() agent.Checkpoint {
	d.saved.Cursor.Offset = d.reader.committableOffset()
	essentials := d.saved.essentials()
	if d.encoded == "" || !reflect.DeepEqual(essentials, d.essentials) {
		d.encoded = d.saved.encode()
		d.essentials = essentials
	}
	return d.encoded
}

var activities = map[terminal.State]agent.Activity{
	terminal.Idle:    agent.Idle,
	terminal.Shell:   agent.Background,
	terminal.Busy:    agent.Working,
	terminal.Waiting: agent.Asking,
}

func (d *driver) observeProcess(r *round) {
	pane := &d.saved.Terminal
	wasLetGo := d.saved.Adopted && !d.stopAsked.IsZero()
	r.exited = wasLetGo || !pane.Alive()

	status, err := pane.Status()
	if !errors.Is(err, terminal.ErrMidWrite) {
		d.learnSecrets(status.Dir)
		d.status = status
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

// learnSecrets reads them anew while the process starts, and whenever it has come to another directory.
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

// observeTerminal finds the facts that may need a look at the screen.
func (d *driver) observeTerminal(ctx context.Context, r *round, query agent.Query) {
	if r.exited {
		r.report.QuestionsUnknown = r.report.Process.State != agent.Exited
		return
	}
	if query.Terminal && !d.reader.isInForeignTask() {
		r.report.Terminal = d.console.describe(ctx, r.status)
	}
	if query.Watchers {
		r.report.Unwatched = d.claude.options.Launcher.Unwatched(ctx, string(d.id))
	}
	d.typist.observeRest(r)

	if d.reader.hasEvent(agent.TurnEnded) {
		// An answer is committed before anything waits for tmux, which can stall.
		r.report.QuestionsUnknown = true
		r.wakeAtOnce()
		return
	}
	d.observeQuestions(r, query.SkipDialogs)
	next := query.Next
	if d.tracker.isLeaving() {
		next = nil
	}
	if d.saved.Ready {
		d.typist.observe(ctx, r, next)
	}
}

func (d *driver) observeQuestions(r *round, skipDialogs bool) {
	if d.reader.isInForeignTask() {
		return // what that asks is not for this thread to read
	}
	isExplained := d.hooks.observe(r)
	// The dialogs at the start come before the pid file does. An older Claude's does not tell of a rewind.
	mayShowDialog := !d.saved.Ready || r.status.State == terminal.Waiting || d.typist.isRewinding()
	if mayShowDialog && !skipDialogs && !isExplained {
		d.dialogs.observe(r, later(d.launched, d.typist.rewindAskedAt()))
	}
	d.addLeads(r)
}

// addLeads gives Claude's own requests the text before them. That can reach the transcript a moment after the dialog shows.
func (d *driver) addLeads(r *round) {
	turn, writtenAt := d.reader.queue.Open(), r.status.Changed.Add(leadLag)
	for i := range r.report.Questions {
		question := &r.report.Questions[i]
		isOfToolCall := slices.Contains([]agent.QuestionKind{agent.Permission, agent.Plan, agent.Form}, question.Kind)
		switch {
		case question.Asker != "" || question.State != agent.Waiting || !isOfToolCall:
		case turn != nil && turn.AwaitsResult:
			question.Lead = turn.Lead()
		case r.now.Before(writtenAt):
			question.State = agent.Arriving
			r.wakeAt(writtenAt)
		}
	}
}

// Do implements agent.Driver.
func (d *driver) Do(ctx context.Context, effect agent.Effect) error {
	switch effect := effect.(type) {
	case agent.Launch:
		return d.launch(ctx, effect)
	case agent.Stop:
		return d.stop(ctx, effect.Force)
	case agent.Release:
		return d.release(ctx)
	case agent.Prepare:
		return d.typist.prepare(ctx, d.status)
	case agent.Stage:
		return d.typist.paste(ctx, effect.Input)
	case agent.Submit:
		return d.typist.submit(ctx, effect.Input, d.status)
	case agent.SetDraftAside:
		return d.typist.stashDraft(ctx)
	case agent.Interrupt:
		return d.typist.interrupt(ctx)
	case agent.StopTasks:
		return d.console.stopTasks(ctx)
	case agent.SetMode:
		return d.setMode(ctx, effect.Mode)
	case agent.Press:
		return d.console.press(ctx, effect)
	case agent.Answer:
		return d.answer(ctx, effect)
	case agent.Follow:
		d.follow(effect)
		return nil
	}
	return fmt.Errorf("unknown effect %T", effect)
}

func (d *driver) setMode(ctx context.Context, mode chat.Mode) error {
	err := d.console.setMode(ctx, mode)
	if err != nil {
		d.reader.emit(agent.Event{Kind: agent.ModeNotSet})
	}
	return err
}

func (d *driver) answer(ctx context.Context, answer agent.Answer) error {
	wasHooks := d.hooks.answer(answer)
	if wasHooks {
		d.dialogs.noteAnswered()
		return nil
	}
	return d.dialogs.answer(ctx, answer)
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
		Hooks:       HooksFor(d.claude.version.of(ctx, options.Launcher.Command), Wishes{Words: options.ShowsWords, Speakers: launch.InGroup}),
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

func (d *driver) follow(follow agent.Follow) {
	if rule, moved := d.tracker.follow(follow); moved {
		d.log.Info("following Claude to another session", zap.String("rule", string(rule)), zap.String("session", string(follow.Session)))
		d.claude.options.OnRotation(rule)
	}
}

// Close implements agent.Driver.
func (d *driver) Close() {
	d.claude.options.Watcher.Watch(d.changed)
	d.claude.options.Streams.Release(d.id)
	d.claude.withMailbox(d.id, func(box *mailbox) { box.changed = nil })
}
