package bridge

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/agent/claude/prompt"
	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/route"
	"github.com/botmux/botmux/internal/notice"
	"github.com/botmux/botmux/internal/store"
)

// obey deals with the items that are not typed, or not as they are.
func (w *worker) obey(ctx context.Context) error {
	for _, item := range w.items {
		maxAge := w.Config.Limits.MaxAge.Duration
		switch verb := item.Command.Verb; {
		case item.Stage != store.Stored, w.conv.Phase == store.Closing:
		case !w.conv.IsOpen(): // the router finds it another way, or says that there is none
			w.unreact(item)
			item.Conversation, item.Tag, item.Text, item.Held = "", "", "", ""
		case item.Message.Recalled:
			w.dropRecalled(item)
		case item.Held == "" && w.now.Sub(item.Created) > maxAge:
			w.offerAgain(item, chat.TooOld, chat.Notice(chat.SayTooOld, chat.Arg{Span: maxAge}))
		case verb == route.Stop:
			if err := w.stop(ctx, item); err != nil {
				return err
			}
		case verb.Scope() == route.AtOnce:
			w.obeyAtOnce(ctx, item)
		case verb != "" && item.Text == "":
			w.wordCommand(item)
		}
	}
	return w.commit(ctx)
}

func (w *worker) obeyAtOnce(ctx context.Context, item *store.Item) {
	done := func(what chat.Say) { w.conclude(item, chat.Obeyed, chat.Notice(what)) }
	switch verb := item.Command.Verb; {
	case verb == route.Status:
		w.conclude(item, chat.Obeyed, w.describe(ctx))
	case verb == route.Screen && !w.hasPane():
		done(chat.SayAsleep)
	case verb == route.Screen:
		screen, err := w.conv.Terminal.Look(ctx)
		if err != nil || w.gone || w.conv.Adopted && !w.conv.Terminal.InForeground() {
			done(chat.SayNoScreen)
			return
		}
		w.conclude(item, chat.Obeyed, notice.WithScreen(chat.Reply{}, screen.Text()))
	case verb == route.Restart && w.conv.Adopted:
		w.refuse(item, chat.SayNotManaged)
	case verb == route.Restart:
		w.restart()
		w.wanted = true
		done(chat.SayRestarting)
	case verb == route.Detach && !w.conv.Adopted:
		w.refuse(item, chat.SayNotAdopted)
	default:
		for _, earlier := range w.items[:slices.Index(w.items, item)] {
			if earlier.Stage == store.Stored {
				w.refuse(earlier, chat.SayEnded)
			}
		}
		if w.enter(store.Closing); w.conv.Adopted {
			done(chat.SayDetached)
		} else {
			done(chat.SayClosed)
		}
	}
}

func (w *worker) restart() {
	if w.conv.Phase != store.Asleep {
		w.enter(store.Restarting)
	}
}

func (w *worker) waiting() (n int) {
	for _, item := range w.items {
		if item.Stage != store.Settled && item.Stage != store.InTurn && item.Command.Verb.Scope() != route.AtOnce {
			n++
		}
	}
	return n
}

func (w *worker) describe(ctx context.Context) chat.Reply {
	mode := chat.Arg{Phrase: chat.SayUnknown.With()}
	if w.hasPane() {
		if screen, _ := w.conv.Terminal.Look(ctx); screen.Mode() != "" { // a terminal that does not answer has no known mode
			mode = chat.Text(screen.Mode())
		}
	}
	return chat.Notice(chat.SayStatus, chat.Text(w.id), chat.Text(w.conv.Workdir), notice.State(w.currentState()),
		mode, chat.Number(w.waiting()), chat.Text("botmux attach "+w.id))
}

// stop is /stop. It lets a message that has just been typed get going first, since that is what it means to stop.
func (w *worker) stop(ctx context.Context, item *store.Item) error {
	justTyped := w.status.State.AtRest() && slices.ContainsFunc(w.items, func(i *store.Item) bool {
		return i.Stage == store.Pasting || i.Stage == store.Submitting
	})
	if justTyped && !w.due(w.stepped.Add(keyGap)) || !w.due(w.escaped.Add(keyGap)) {
		return nil
	}
	reply := chat.Notice(chat.SayNothingRuns)
	if w.canInterrupt() {
		reply = chat.Notice(chat.SayStopping)
	}
	if n := w.waiting(); n > 0 && !justTyped {
		reply = reply.Add(chat.SayStillWaiting, chat.Number(n))
	}
	w.conclude(item, chat.Obeyed, reply)
	return w.interrupt(ctx)
}

func (w *worker) canInterrupt() bool {
	return w.status.State == terminal.Busy || w.status.State == terminal.Waiting || w.conv.Limit.Armed || w.holding == chat.SayHeldDialog
}

// interrupt presses Esc, once what asked for it is stored as done: a crash must not press it twice.
func (w *worker) interrupt(ctx context.Context) error {
	press := w.canInterrupt()
	w.conv.Limit.Armed = false
	if err := w.commit(ctx); err != nil || !press {
		return err
	}
	w.escaped = w.now
	if err := w.conv.Terminal.Press(ctx, terminal.KeyEscape); err != nil {
		w.log.Warn("Claude could not be interrupted", zap.Error(err))
	}
	return nil
}

// wordCommand checks a command that waits its turn, and gives it the text to type.
func (w *worker) wordCommand(item *store.Item) {
	verb, args := item.Command.Verb, item.Command.Args
	switch {
	case verb == route.Model && !route.IsModelName(args):
		w.refuse(item, chat.SayUsageModel)
		return
	case verb == route.Model && !w.conv.Adopted:
		w.changeModel(item)
		return
	case verb == route.Cd && args == "":
		w.refuse(item, chat.SayUsageCd)
		return
	case verb == route.Cd && w.head() != item: // it is relative to where earlier commands lead
		return
	case verb == route.Cd:
		if path, rest, _ := route.CutPath(args); rest == "" {
			args = path
		}
		dir, err := w.Config.Claude.Dir(w.conv.Workdir, args)
		if err != nil || dir != prompt.Clean(dir) || strings.ContainsAny(dir, "\n\t") {
			w.conclude(item, chat.Refused, w.badDir(args, err))
			w.again()
			return
		}
		args = dir
	default:
		args = prompt.Defuse(notice.Clip(strings.Join(strings.Fields(prompt.Clean(args)), " "), 250))
	}
	item.Text = strings.TrimSpace(fmt.Sprintf("/%s %s", verb, args)) + " "
	w.save(item)
}

// changeModel restarts a managed Claude with --model. Typing /model would also
// make it the default for every later Claude of this account.
func (w *worker) changeModel(item *store.Item) {
	if !w.isQuiet() || w.head() != item && !w.conv.Limit.Holds(w.now) {
		return
	}
	w.conv.Model = item.Command.Args
	w.endLimit() // another model may have another limit
	w.restart()
	w.conclude(item, chat.Obeyed, chat.Notice(chat.SayModelSet, chat.Text(w.conv.Model)))
	w.again()
}

// concludeTyped replies to a typed command with what Claude printed.
func (w *worker) concludeTyped(item *store.Item, printed string) {
	reply := chat.Notice(chat.SayRan, chat.Text(item.Command.Verb))
	if item.Command.Verb == route.Clear {
		reply = chat.Notice(chat.SayCleared)
	} else if printed != "" {
		reply = chat.Notice(chat.SayVerbatim, chat.Text(notice.Clip(printed, 1000)))
	}
	w.conclude(item, chat.Obeyed, reply)
}
