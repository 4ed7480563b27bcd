package bridge

import (
	"context"
	"errors"
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/agent/claude/usagelimit"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/convstream"
	"github.com/botmux/botmux/internal/front/route"
	"github.com/botmux/botmux/internal/notice"
	"github.com/botmux/botmux/internal/store"
	"github.com/botmux/botmux/internal/transcript"
	"github.com/botmux/botmux/internal/transcript/follow"
	"github.com/botmux/botmux/internal/turnqueue"
)

// A turn with no closing record ends once Claude is at rest and the file is quiet.
// Claude says "idle" before its answer is on disk, so a turn without one gets longer.
const (
	quietAnswered   = time.Second
	quietUnanswered = 3 * time.Second
)

// reading is where a worker stands in its transcript.
type reading struct {
	queue    turnqueue.Queue
	offset   int64       // the queue's cursor lags behind it while a turn is open
	file     follow.File // as it was at the last read
	grew     time.Time
	lastRead time.Time
	foreign  bool // another process has the same session
	blind    bool // the last read failed
	streamed convstream.Source
}

func (w *worker) moveTo(offset int64) {
	w.offset, w.file = offset, follow.File{}
	w.queue.MoveTo(offset, w.conv.Cursor.History)
}

// findFile looks for the session's file where it was, and else by its id: Claude makes it late, and moves it.
func (w *worker) findFile() (follow.File, bool) {
	file, ok := follow.Stat(w.conv.Cursor.Path)
	if !ok {
		configDir := w.conv.Terminal.ConfigDir
		if !w.hasPane() {
			configDir = terminal.ConfigDir(w.Launcher.Env)
		}
		file, ok = follow.Find(configDir, w.conv.Cursor.Session)
	}
	if ok {
		w.conv.Cursor.Path = file.Path
	}
	return file, ok
}

// follow reads what is new, moves to another file if Claude has, and ends a turn that has fallen silent.
func (w *worker) follow(ctx context.Context) error {
	if !w.hasPane() {
		w.stream(false)
		return nil
	}
	w.read()
	if err := w.rotate(ctx); err != nil {
		return err
	}
	turn, quiet := w.queue.Open(), quietUnanswered
	if turn == nil {
		return nil
	}
	if turn.HasAnswer() || w.escaped.After(turn.Started) {
		quiet = quietAnswered
	}
	switch {
	case w.gone && !turn.HasAnswer():
		w.queue.End() // its messages are lost with the process
	case w.gone, w.status.State.AtRest() && w.due(later(w.grew, w.status.Changed).Add(quiet)):
		w.handle(w.queue.End())
	}
	return nil
}

func (w *worker) read() {
	file, ok := w.findFile()
	if !ok && (w.status.State == terminal.Busy || len(w.queue.Waiting()) > 0) {
		w.poll(later(w.stepped, w.status.Changed)) // there is nothing to watch yet
	}
	if !ok || file == w.file {
		w.stream(false)
		return
	}
	checked := false
	progress, err := follow.Read(file.Path, w.offset, func(r transcript.Record) bool {
		if w.queue.Doubts(r) {
			if !checked {
				checked, w.foreign = true, slices.Contains(w.conv.Terminal.Claimed(), w.conv.Cursor.Session)
			}
			if w.foreign {
				w.conv.Cursor.Shared = max(w.conv.Cursor.Shared, r.End)
			}
			if r.End <= w.conv.Cursor.Shared {
				r = transcript.Record{End: r.End}
			}
		}
		w.lastRead = later(w.lastRead, r.Time)
		w.handle(w.queue.Step(r))
		w.noteAside(r)
		return true
	})
	if errors.Is(err, follow.ErrRewritten) {
		w.log.Warn("the transcript was rewritten, and is read again")
		w.handle(w.queue.End())
		w.conv.Cursor.History, w.conv.Cursor.Shared = w.lastRead, 0
		w.moveTo(0)
		w.read()
		return
	}
	if err != nil && !w.blind {
		w.log.Error("the transcript cannot be read, so answers wait", zap.Error(err))
		w.tell(chat.Topic(file.Session), chat.SayUnreadable, chat.Text(err.Error()))
	}
	if w.blind = err != nil; w.blind {
		file = follow.File{} // to try again
	}
	if progress.Unreadable > 0 {
		w.unreadable.Add(int64(progress.Unreadable))
		w.log.Warn("skipped unreadable transcript lines", zap.Int("lines", progress.Unreadable))
	}
	w.offset, w.file, w.grew = progress.End, file, time.Now()
	w.stream(true)
}

func (w *worker) stream(grew bool) {
	source := convstream.Source{Session: w.conv.Cursor.Session, Path: w.conv.Cursor.Path, Foreign: w.foreign}
	if grew || source != w.streamed {
		w.streamed = source
		w.Streams.Follow(w.id, source)
	}
}

// noteAside takes the records that are no part of a turn.
func (w *worker) noteAside(r transcript.Record) {
	switch r.Kind {
	case transcript.KindResumeArmed:
		w.conv.Limit.Armed = !w.conv.Limit.Hit.IsZero()
	case transcript.KindPrinted:
		for _, item := range w.items {
			if item.Command.Verb != "" && item.Stage == store.Submitting && r.Time.After(item.TypedAt) {
				w.concludeTyped(item, r.Text)
			}
		}
	default:
	}
}

func (w *worker) item(id chat.MessageID) *store.Item {
	has := func(i *store.Item) bool { return i.ID == id }
	if i := slices.IndexFunc(w.items, has); i >= 0 {
		return w.items[i]
	}
	if i := slices.IndexFunc(w.late, has); i >= 0 {
		return w.late[i]
	}
	return nil
}

// keepLate goes on looking out for a message whose sender has been told of an unhappy end.
func (w *worker) keepLate(item *store.Item) {
	w.late = append(w.late, item)
	w.expect(item)
}

func (w *worker) handle(events []turnqueue.Event) {
	for _, e := range events {
		item := w.item(e.Message)
		switch {
		case e.Kind == turnqueue.Ended:
			w.finish(e.Turn)
		case e.Kind == turnqueue.Running:
			if !slices.Contains(w.items, item) {
				w.items = append(w.items, item)
			}
			w.late = slices.DeleteFunc(w.late, func(i *store.Item) bool { return i.ID == item.ID })
			item.Stage, item.Outcome = store.InTurn, ""
			w.save(item)
		case item.Stage == store.InTurn: // its open turn is being read again
		case e.Kind == turnqueue.Accepted:
			item.Stage = store.Accepted
			w.save(item)
		case e.Kind == turnqueue.Withdrawn:
			w.offerAgain(item, chat.Withdrawn, chat.Notice(chat.SayWithdrawn))
			w.keepLate(item)
		case e.Kind == turnqueue.Blocked:
			w.conclude(item, chat.Blocked, chat.Notice(chat.SayBlocked, chat.Text(notice.Clip(e.Reason, 500))))
			w.keepLate(item)
			w.conv.Leftover = item.Text
		}
	}
}

// target is where a turn's replies go: to its last message, or else home.
func (w *worker) target(t *turnqueue.Turn) chat.Target {
	if t == nil || len(t.Messages) == 0 {
		return w.conv.Home
	}
	return w.item(t.Messages[len(t.Messages)-1]).To
}

// finish stores a turn's reply and the outcome of each message that it served.
func (w *worker) finish(t *turnqueue.Turn) {
	w.log.Info("a turn ended", zap.String("outcome", string(t.Outcome)), zap.Int("messages", len(t.Messages)), zap.String("code", string(t.Failure.Code)))
	key, to := chat.PostKey{Conversation: w.id, Topic: chat.Topic(t.ID), Kind: kindReply}, w.target(t)
	limit, limited := usagelimit.Parse(t.Failure, t.Text, t.Ended, time.Local)
	if t.Replied && !limited {
		w.endLimit()
	}
	switch reply, retry := notice.Turn(t); {
	case limited:
		t.Outcome = chat.RateLimited
		w.hitLimit(limit, t, key, to)
	case !notice.IsNews(t):
	case retry:
		w.offerContinue(key, to, reply)
	default:
		w.send(key, to, reply)
	}
	w.conv.Active, w.conv.Leftover = w.now, ""
	w.turnOver(t)
	for _, id := range t.Messages {
		item := w.item(id)
		if t.Outcome == chat.Interrupted && !t.Replied {
			w.conv.Leftover = item.Text
		}
		w.settle(item, t.Outcome)
	}
	w.Metrics.Turn(t.Outcome)
}

func (w *worker) offerContinue(key chat.PostKey, to chat.Target, r chat.Reply) {
	w.watch(store.ContinueCard, key, to, route.NeedUser, notice.WithButton(r, chat.SayContinue))
}

// Submission names the chat message that a prompt in a conversation's transcript is, if any.
func Submission(st *store.Store, id chat.ConversationID, prompt string) chat.MessageID {
	tag, _ := turnqueue.CutTag(prompt)
	if tag == "" {
		return ""
	}
	if item, _ := st.Tagged(id, tag); item != nil { // the stream stands without it
		return item.Message.ID
	}
	return ""
}
