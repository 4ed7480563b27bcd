package claude

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/agent/secret"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/support/wakeup"
)

// toolCallLag is how long after its dialog a tool call may reach the transcript.
const toolCallLag = 500 * time.Millisecond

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
	// statusSeenAt is when status was first read.
	statusSeenAt time.Time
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
		d.reader.read(r, d.typist.lastTypedAt)
		d.typist.noteIfStopped(r)
		d.typist.noteIfBlocked(r, d.tracker.isLeaving())
		d.tracker.observe(r, d.claude.clearedSession(d.id), d.typist.lastStall)
		d.reader.endSilentTurn(r, d.typist.lastEscape, d.typist.lastStall)
		d.reader.observeTasks(r, d.tracker.isAboutToFollow())
		d.reader.observeTimers(r)
		if r.report.MovedTo == "" || d.tracker.wasRefused() {
			d.observeExit(ctx, r)
		} else if r.exited {
			r.wakeAtOnce() // its last answer may be in the session that it moved to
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
		return // the questions of another session's scheduled task must not reach this thread
	}
	isExplained := d.hooks.observe(r)
	// The status does not announce every dialog. Those at the start come
	// before the pid file exists, and an older Claude stays idle during /rewind.
	mayShowDialog := !d.saved.Ready || r.status.State == terminal.Waiting || d.typist.isRewinding()
	if mayShowDialog && !skipDialogs && !isExplained {
		d.dialogs.observe(r, later(d.launched, d.typist.rewindAskedAt()))
	}
	d.addTextBeforeRequests(r)
}

// addTextBeforeRequests gives each request of the main agent the text that Claude wrote just before it.
// That text can reach the transcript a moment after the dialog shows, so a request is held back for that moment.
func (d *driver) addTextBeforeRequests(r *round) {
	turn, writtenAt := d.reader.queue.Open(), r.statusSeenAt.Add(toolCallLag)
	for i := range r.report.Questions {
		question := &r.report.Questions[i]
		isOfToolCall := slices.Contains([]agent.QuestionKind{agent.Permission, agent.Plan, agent.Form}, question.Kind)
		isOfSubagent := question.Asker != ""
		if isOfSubagent || question.State != agent.Waiting || !isOfToolCall {
			continue
		}
		switch {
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
	wasFromHook := d.hooks.answer(answer)
	if wasFromHook {
		d.dialogs.noteAnswered()
		return nil
	}
	return d.dialogs.answer(ctx, answer)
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
