package tenant

import (
	"context"
	"fmt"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/operator/control"
)

// steps is how many things the owner is asked to do.
const steps = 4

// owner is the person at the other end, who is asked for one thing at a time.
type owner struct {
	id       chat.UserID
	thread   *thread
	listener *Listener
	report   *report

	wait  time.Duration
	timer func(time.Duration) <-chan time.Time
}

// request returns a card that asks for a step, and says how long there is for it.
func (o *owner) request(step int, task chat.Phrase) chat.Reply {
	card := chat.Reply{Title: chat.SayTestStep.With(chat.Number(step), chat.Number(steps)), Tone: chat.ToneAsk}
	card.Blocks = []chat.Block{{Phrase: task}}
	return card.Add(chat.SayTestWait, chat.Span(o.wait))
}

// await tells the terminal what the owner is to do, and waits until that has come, the wait is over or ctx has ended.
// It then calls stop, after which nothing more may come.
func await[T any](ctx context.Context, o *owner, a assumption, task string, comes <-chan T, stop func()) (got T, came bool) {
	observed := fmt.Sprintf("In the test's thread in Lark, %s. You have %s.", task, o.waitInWords())
	o.report.add(control.Finding{Check: a.name, Verdict: control.Waiting, Observed: observed})
	select {
	case got = <-comes:
		stop()
		return got, true
	case <-o.timer(o.wait):
	case <-ctx.Done():
	}
	stop()
	select {
	case got = <-comes: // at the last moment
		return got, true
	default:
		return got, false
	}
}

func (o *owner) waitInWords() string {
	if o.wait%time.Minute == 0 {
		return fmt.Sprintf("%.0f min", o.wait.Minutes())
	}
	return fmt.Sprintf("%.0f s", o.wait.Seconds())
}
