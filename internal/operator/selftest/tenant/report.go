package tenant

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/lark"
	"github.com/botmux/botmux/internal/operator/control"
)

const (
	fixByReport  = "this needs a change in botmux: please report this output"
	fixByNetwork = "check the network and the proxy, and run the test again"
)

// report hands on the findings of one run, and counts them.
type report struct {
	// Once ctx has ended, calls fail for that reason alone, so nothing more is reported.
	ctx       context.Context
	onFinding func(control.Finding)

	held, notHeld int
}

// assumption is one thing that botmux relies on. One of its methods says how it fared.
type assumption struct {
	report     *report
	name, text string
}

func (r *report) assume(name, text string) assumption { return assumption{r, name, text} }

func (r *report) add(f control.Finding) {
	if r.ctx.Err() != nil {
		return
	}
	switch f.Verdict {
	case control.Held:
		r.held++
	case control.Broken, control.Untried:
		r.notHeld++
	default:
	}
	r.onFinding(f)
}

func (r *report) note(name, observed string) {
	r.add(control.Finding{Check: name, Verdict: control.Noted, Observed: observed})
}

// ending says in the chat how the test went.
func (r *report) ending() chat.Reply {
	var ending chat.Reply
	switch {
	case r.ctx.Err() != nil:
		ending = chat.Notice(chat.SayTestStopped)
	case r.notHeld > 0:
		ending = chat.Notice(chat.SayTestMixed, chat.Number(r.held), chat.Number(r.held+r.notHeld))
		ending.Tone = chat.ToneBad
	default:
		ending = chat.Notice(chat.SayTestPassed, chat.Number(r.held))
		ending.Tone = chat.ToneGood
	}
	ending.Title = chat.SayTestTitle.With()
	return ending
}

func (a assumption) end(verdict control.Verdict, observed, fix string) {
	a.report.add(control.Finding{Check: a.name, Verdict: verdict, Assumption: a.text, Observed: observed, Fix: fix})
}

func (a assumption) held(observed string)         { a.end(control.Held, observed, "") }
func (a assumption) broken(observed, fix string)  { a.end(control.Broken, observed, fix) }
func (a assumption) untried(observed, fix string) { a.end(control.Untried, observed, fix) }

// failed reports a call that failed. What it was for, such as "the upload", begins the sentence.
func (a assumption) failed(what string, err error) {
	observed, fix := describeFailure(err)
	a.broken(fmt.Sprintf("%s %s", what, observed), fix)
}

// describeFailure describes a failed call by its codes alone. Lark's message can quote a card, an id or an address.
func describeFailure(err error) (observed, fix string) {
	failure, isFromLark := errors.AsType[*lark.Error](err)
	if !isFromLark || failure.Code == 0 {
		return "got no proper answer from Lark", fixByNetwork
	}
	observed = fmt.Sprintf("was refused with code %d", failure.Code)
	if second := failure.CardCode(); second != "" {
		observed += ", ErrCode " + second
	}
	if isTransient(err) {
		return observed, cmp.Or(failure.Fix(), "Lark says that this will pass: run the test again")
	}
	return observed, cmp.Or(failure.Fix(), fixByReport)
}

// isTransient reports whether the same call may work a moment later.
func isTransient(err error) bool {
	failure, isFromLark := errors.AsType[*lark.Error](err)
	return isFromLark && (failure.Class == lark.Temporary || failure.Class == lark.Unknown)
}
