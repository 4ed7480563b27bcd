package bridge

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/route"
	"github.com/botmux/botmux/internal/notice"
	"github.com/botmux/botmux/internal/rotation"
	"github.com/botmux/botmux/internal/store"
	"github.com/botmux/botmux/internal/transcript"
	"github.com/botmux/botmux/internal/transcript/follow"
)

const (
	// startPatience is how long Claude may take to be ready, unless it is asking a question.
	startPatience = time.Minute
	// stopPatience is how long it may take to end, once its terminal is closed.
	stopPatience = 5 * time.Second
)

// lifecycle is what a worker knows of its process.
type lifecycle struct {
	status     terminal.Status // zero while there is no usable pid file
	gone       bool            // the process has ended, or is being let go
	unused     bool            // it was launched for a message, and has not got one yet
	phaseSince time.Time
}

func (w *worker) enter(phase store.Phase) {
	w.conv.Phase, w.phaseSince = phase, w.now
	w.again()
}

func (w *worker) hasPane() bool { return w.conv.Terminal.Pane.ID != "" }

func (w *worker) pidFile() string {
	if !w.hasPane() {
		return ""
	}
	return w.conv.Terminal.PidFile()
}

// observe looks at the process. It comes before reading, so that what Claude wrote before it ended or moved on is read.
func (w *worker) observe(context.Context) error {
	t := &w.conv.Terminal
	switch w.conv.Phase {
	case store.Asleep:
		return nil
	case store.Starting, store.Running:
		w.gone = w.hasPane() && !t.Alive()
	case store.Dozing, store.Restarting, store.Closing:
		w.gone = w.conv.Adopted || !t.Alive()
	}
	if !w.hasPane() {
		return nil
	}
	status, err := t.Status()
	if errors.Is(err, terminal.ErrMidWrite) {
		return nil
	}
	if w.status = status; status.Dir != "" {
		w.conv.Workdir = status.Dir
	}
	if w.conv.Phase != store.Starting {
		return nil
	}
	if status.State != "" {
		w.conv.Phase = store.Running
	} else if err != nil && w.now.Sub(w.phaseSince) > time.Second { // claude.command may be a launcher
		if instance, ok := terminal.Snapshot().Find(t.PID); ok {
			t.Instance = instance
		}
	}
	return nil
}

// rested is how long Claude has been without a turn, as far as this worker has seen.
func (w *worker) rested() time.Duration {
	if !w.status.State.AtRest() {
		return 0
	}
	return w.now.Sub(later(w.status.Changed, w.stepped))
}

// tendProcess brings the process in line with the conversation's phase.
func (w *worker) tendProcess(ctx context.Context) error {
	if w.gone {
		return w.bury(ctx)
	}
	switch w.conv.Phase {
	case store.Asleep:
		if w.conv.IsOpen() && (w.wanted || w.head() != nil) {
			return w.claimSlot(ctx)
		}
	case store.Starting:
		return w.start(ctx)
	case store.Running:
		w.wanted = false
		w.doze(ctx)
	case store.Dozing, store.Restarting, store.Closing:
		w.poll(w.phaseSince)
		err := w.Launcher.Stop(ctx, string(w.id))
		if w.now.Sub(w.phaseSince) > stopPatience {
			w.log.Warn("Claude did not end when its terminal closed, and is killed", zap.Error(errors.Join(err, w.Launcher.Kill(w.conv.Terminal))))
		}
	}
	return nil
}

func (w *worker) claimSlot(ctx context.Context) error {
	w.launching.Lock()
	defer w.launching.Unlock()
	running, err := w.Store.RunningCount()
	if err != nil {
		return err
	}
	if w.wanted = false; running >= w.Config.Limits.MaxRunning {
		for _, item := range w.items {
			w.offerAgain(item, chat.Refused, chat.Notice(chat.SayTooManyRunning, chat.Number(running)))
		}
		return nil
	}
	// Whatever was added while the conversation slept is another process's work.
	if file, ok := w.findFile(); ok {
		skipped, err := follow.Read(file.Path, w.offset, func(transcript.Record) bool { return true })
		if err != nil {
			w.lastRead, w.conv.Cursor.History = w.now, w.now
		}
		w.moveTo(skipped.End)
	}
	w.enter(store.Starting)
	return w.commit(ctx)
}

func (w *worker) start(ctx context.Context) error {
	w.poll(w.phaseSince)
	if len(w.cardsOf(store.DialogCard)) == 0 && w.now.Sub(w.phaseSince) > startPatience {
		w.failStart(ctx)
		w.enter(store.Dozing)
		return nil
	}
	if w.hasPane() {
		return nil
	}
	_, exists := w.findFile()
	launched, err := w.Launcher.Start(ctx, terminal.Launch{
		Name: string(w.id), Dir: w.conv.Workdir, Session: w.conv.Cursor.Session, Resume: exists, Model: w.conv.Model, Attachments: w.attachments(w.id),
	})
	if err != nil {
		w.log.Warn("Claude could not be launched, and will be tried again", zap.Error(err))
		w.next = w.now.Add(time.Second)
		return nil
	}
	w.log.Info("launched Claude", zap.Int("pid", launched.PID), zap.Bool("resumed", exists))
	w.conv.Terminal, w.conv.Trust, w.conv.Active = launched, rotation.Start(w.conv.Cursor.Session), w.now
	w.hooked, w.confirmed, w.unused = "", w.now, len(w.items) > 0
	return w.commit(ctx)
}

func (b *Bridge) attachments(id chat.ConversationID) string {
	return filepath.Join(b.Config.StateDir, "attachments", string(id))
}

// doze stops a managed Claude that nobody has needed for a while. The next message resumes it.
func (w *worker) doze(ctx context.Context) {
	timeout := w.Config.Claude.IdleTimeout.Duration
	needed := w.conv.Adopted || w.status.State != terminal.Idle || len(w.items) > 0 || w.queue.Open() != nil || w.conv.Limit.Holds(w.now)
	if needed || timeout == 0 || !w.due(later(w.conv.Active, w.status.Changed).Add(timeout)) {
		return
	}
	if w.Launcher.Unwatched(ctx, string(w.id)) {
		w.enter(store.Dozing)
	} else {
		w.conv.Active = w.now
	}
}

func (w *worker) failStart(ctx context.Context) {
	var screen string
	if w.hasPane() {
		screen = w.conv.Terminal.LastWords(ctx)
	}
	w.log.Warn("Claude did not start: run botmux doctor")
	why := notice.WithScreen(chat.Notice(chat.SayNoStart), screen)
	for _, item := range w.items {
		w.offerAgain(item, chat.Lost, why)
	}
	if len(w.items) == 0 {
		w.send(chat.PostKey{Conversation: w.id, Topic: w.processTopic(), Kind: kindReply}, w.conv.Home, why)
	}
	if strings.Contains(screen, "No conversation found") { // its file holds nothing that can be resumed
		w.conv.Cursor = store.Cursor{Session: terminal.NewSessionID()}
		w.moveTo(0)
	}
}

func (w *worker) processTopic() chat.Topic { return chat.Topic(w.conv.Terminal.Started) }

// bury settles what the ended process leaves behind. Its transcript has been read to the end.
func (w *worker) bury(ctx context.Context) error {
	conv, phase := w.conv, w.conv.Phase
	final := conv.Adopted || phase == store.Closing
	typed := slices.DeleteFunc(slices.Clone(w.items), func(i *store.Item) bool { return i.Stage == store.Stored })
	w.log.Info("the process has ended or was let go", zap.String("phase", string(phase)), zap.Int("unanswered", len(typed)))
	switch {
	case final:
		for _, item := range typed {
			w.conclude(item, chat.Lost, chat.Notice(chat.SayLostForGood))
		}
		if phase == store.Running {
			w.tell(w.processTopic(), chat.SayExited)
		}
		conv.Closed = w.now
		w.endLimit()
	case phase == store.Starting, phase == store.Running && w.unused: // launching it again would only loop
		w.failStart(ctx)
	default:
		for _, item := range typed {
			w.offerAgain(item, chat.Lost, chat.Notice(chat.SayLost))
			w.keepLate(item)
		}
		if phase == store.Running && len(typed) == 0 {
			w.tell(w.processTopic(), chat.SayDied)
		}
	}
	if !conv.Adopted {
		w.Launcher.Tidy(ctx, string(w.id))
	}
	conv.Terminal, conv.Trust, conv.Leftover, conv.Limit.Armed = terminal.Terminal{}, rotation.Trust{}, "", false
	w.lifecycle, w.rotating, w.hooked = lifecycle{}, rotating{confirmed: w.confirmed}, ""
	if w.enter(store.Asleep); phase == store.Restarting {
		w.enter(store.Starting)
	}
	return w.commit(ctx)
}

// head is the item whose turn it is to be typed, or nil.
func (w *worker) head() *store.Item {
	var head *store.Item
	for _, item := range w.items {
		switch scope := item.Command.Verb.Scope(); {
		case item.Stage == store.Pasting:
			return item
		case scope == route.InTurn && item.Stage == store.Submitting:
			return nil
		case head == nil && item.Stage == store.Stored && scope != route.AtOnce:
			head = item
		}
	}
	return head
}
