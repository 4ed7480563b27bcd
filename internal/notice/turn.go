// Package notice words what botmux says about turns, limits and conversations, as
// replies that have no language yet. It has no I/O.
package notice

import (
	"strings"
	"time"

	"github.com/botmux/botmux/internal/agent/claude/usagelimit"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/transcript"
	"github.com/botmux/botmux/internal/turnqueue"
)

// How many characters of other people's words a notice repeats.
const (
	maxPrompt   = 1000
	maxError    = 600
	maxStep     = 200
	maxTodos    = 20
	maxExchange = 4000
)

// Clip cuts text to at most n characters, and shows that it did.
func Clip(text string, n int) string {
	for i := range text {
		if n--; n < 0 {
			return text[:i] + "…"
		}
	}
	return text
}

// Turn is the reply to a turn that has ended in anything but a usage limit.
// The second result says that asking Claude to continue may help.
func Turn(t *turnqueue.Turn) (r chat.Reply, retry bool) {
	r.Blocks = typedAtTerminal(t)
	if len(t.Messages) == 0 {
		r.Title = map[transcript.Origin]chat.Say{
			transcript.OriginHuman: chat.SayAtTerminal, transcript.OriginTask: chat.SayAfterTask, transcript.OriginAuto: chat.SayByItself,
		}[t.Origin].With()
	} else if r.Blocks != nil {
		r.Blocks = append(chat.Notice(chat.SayAtTerminal).Blocks, r.Blocks...)
	}
	switch t.Outcome {
	case chat.Answered:
		r.Blocks = append(r.Blocks, chat.Block{Markdown: t.Text})
		return r, false
	case chat.Interrupted:
		return r.Add(chat.SayInterrupted), false
	case chat.RateLimited:
		return r.Add(chat.SayThrottled), true
	case chat.Failed:
		advice := chat.SayAdviceOther
		if t.Failure.Code.Retryable() {
			advice = chat.SayAdviceRetry
		} else if t.Failure.Code == transcript.CodeAuthentication {
			advice = chat.SayAdviceSignIn
		}
		r = r.Add(chat.SayFailed, chat.Text(t.Failure.Code), chat.Arg{Phrase: advice.With()})
		return r.Add(chat.SayVerbatim, chat.Text(Clip(t.Text, maxError))), t.Failure.Code.Retryable()
	default:
		return r.Add(chat.SayNoAnswer), false
	}
}

// IsNews reports whether a turn is worth a message. One that nobody in the chat
// waits for is not, if it was taken back at once or had nothing to say.
func IsNews(t *turnqueue.Turn) bool {
	silent := t.Outcome == chat.NoAnswer || t.Outcome == chat.Interrupted
	return len(t.Messages) > 0 || !silent || t.Replied && t.Origin == transcript.OriginHuman
}

func typedAtTerminal(t *turnqueue.Turn) (blocks []chat.Block) {
	for _, p := range t.Prompts {
		if !p.Ours {
			blocks = append(blocks, quotedPrompt(p))
		}
	}
	return blocks
}

func quotedPrompt(p turnqueue.Prompt) chat.Block {
	_, text := turnqueue.CutTag(p.Text)
	return chat.Block{Phrase: chat.Verbatim("❯ " + Clip(strings.TrimSpace(text), maxPrompt))}
}

// Adopted opens an adopted pane's thread, with its last exchange if it has had one.
func Adopted(pane, dir string, last *turnqueue.Turn) chat.Reply {
	r := chat.Notice(chat.SayAdopted, chat.Text(pane), chat.Text(dir))
	if last != nil {
		r = r.Add(chat.SayLastExchange)
		for _, p := range last.Prompts {
			r.Blocks = append(r.Blocks, quotedPrompt(p))
		}
		r.Blocks = append(r.Blocks, chat.Block{Markdown: Clip(last.Text, maxExchange)})
	}
	return r
}

// Limit announces a usage limit.
func Limit(e usagelimit.Episode, now time.Time) chat.Reply {
	kind := map[usagelimit.Kind]chat.Say{
		usagelimit.Session: chat.SayLimitSession, usagelimit.Weekly: chat.SayLimitWeekly,
		usagelimit.Spend: chat.SayLimitSpend, usagelimit.Other: chat.SayLimitOther,
	}[e.Kind]
	r := chat.Notice(chat.SayLimitHit, chat.Arg{Phrase: kind.With()})
	switch {
	case e.ResetsAt.IsZero():
		return r.Add(chat.SayLimitUnknown)
	case !e.ResetsAt.After(now):
		return r.Add(chat.SayLimitWasReset, chat.Arg{Time: e.ResetsAt})
	}
	r = r.Add(chat.SayLimitResets, chat.Arg{Time: e.ResetsAt}, span(e.ResetsAt.Sub(now)))
	if e.Armed {
		return r.Add(chat.SayLimitArmed)
	}
	return r.Add(chat.SayLimitUnarmed)
}

func span(d time.Duration) chat.Arg { return chat.Arg{Span: max(d.Round(time.Second), time.Second)} }

// ProgressDue is when a turn's progress card is next shown or patched: after ten
// seconds, then ever more slowly. That makes 18 calls in ten minutes.
func ProgressDue(started, patched time.Time) time.Time {
	const first = 10 * time.Second
	if patched.IsZero() {
		return started.Add(first)
	}
	return patched.Add(max(first, patched.Sub(started)/5))
}

// Progress shows a running turn.
func Progress(a transcript.Activity, elapsed time.Duration) chat.Reply {
	r := chat.Notice(chat.SayThinking)
	if a.Calls > 0 {
		r = chat.Notice(chat.SayStep, chat.Number(a.Calls), chat.Text(Clip(a.Tool+" "+strings.Join(strings.Fields(a.Subject), " "), maxStep)))
	}
	var lines []string
	for _, todo := range a.Todos[:min(len(a.Todos), maxTodos)] {
		box := "○ "
		switch todo.Status {
		case transcript.TodoActive:
			box = "▸ "
		case transcript.TodoDone:
			box = "✓ "
		default:
		}
		lines = append(lines, box+Clip(todo.Text, maxStep))
	}
	if lines != nil {
		r = r.Add(chat.SayVerbatim, chat.Text(strings.Join(lines, "\n")))
	}
	r.Title = chat.SayWorking.With(span(elapsed))
	return r
}

// ProgressOver replaces the progress of a turn that has ended.
func ProgressOver(elapsed time.Duration) chat.Reply {
	return chat.Notice(chat.SayWorked, span(elapsed))
}
