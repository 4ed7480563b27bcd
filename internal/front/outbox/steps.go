package outbox

import (
	"cmp"
	"fmt"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/lark"
	"github.com/botmux/botmux/internal/front/render"
	"github.com/botmux/botmux/internal/store"
)

// formOf is the form to try. The bound matters when another release began the post.
func formOf(p store.Progress, part render.Part) render.Form {
	return part.Forms[min(p.Form, len(part.Forms)-1)]
}

// accepted is the progress after Lark has taken a part.
func accepted(p store.Progress, part render.Part, sent lark.Sent) store.Progress {
	p.Sent, p.Thread = append(p.Sent, sent.ID), cmp.Or(sent.Thread, p.Thread)
	if formOf(p, part) == render.FormCard {
		p.Card = sent.ID
	}
	return nextPart(p)
}

func nextPart(p store.Progress) store.Progress {
	p.Part, p.Refusals, p.Form, p.Masked = p.Part+1, 0, 0, false
	return p
}

// refused is the progress after Lark has refused a part of a post that was meant for to.
func refused(p store.Progress, parts []render.Part, to chat.Target, e *lark.Error) store.Progress {
	part := parts[p.Part]
	if p.Refusals++; part.Forms[0] == render.FormCard {
		p.Card = "" // a patch must not take an earlier part for the last
	}
	if e.Class == lark.AnchorGone || e.Class == lark.NoThreads {
		var ok bool
		if p.Detour, ok = detour(to, cmp.Or(p.Detour, to), e.Class); !ok {
			p.Part, p.Loss = len(parts), fmt.Sprintf("its thread is gone (code %d)", e.Code)
		}
		return p
	}
	p, ok := simpler(p, part, e.Class)
	if formOf(p, part) == render.FormNotice {
		p.Loss = fmt.Sprintf("Lark refused it (code %d)", e.Code)
	}
	if !ok {
		return nextPart(p)
	}
	return p
}

// simpler chooses the form to try after a refusal, if one is left. What the audit
// refuses even masked is not slipped past it in another form.
func simpler(p store.Progress, part render.Part, class lark.Class) (store.Progress, bool) {
	notice := len(part.Forms) - 1
	switch {
	case p.Form >= notice:
		return p, false
	case class != lark.Audit:
		p.Form++
	case !p.Masked && part.Maskable():
		p.Masked = true
	default:
		p.Form = notice
	}
	return p, true
}

// detour finds another way to the same readers, once Lark has refused the target tried.
func detour(meant, tried chat.Target, class lark.Class) (chat.Target, bool) {
	next := meant
	switch {
	case class == lark.NoThreads && tried == meant && meant.Root != "":
		next.Root = "" // the reply then stands where the question does
	case class == lark.AnchorGone && tried == meant && meant.Root != "" && meant.ReplyTo != meant.Root:
		next.ReplyTo = meant.Root
	case tried.ReplyTo != "" && (meant.Direct || meant.Root == ""):
		next.ReplyTo, next.Root = "", ""
	default:
		return tried, false
	}
	return next, next.Chat != ""
}

// lacksScope reports whether the app is denied this kind of call. Unlike a spent
// quota, that is no reason to hold up a thread whose messages can still be sent.
func lacksScope(e *lark.Error) bool { return e.Code == 99991672 || e.Code == 230027 }

// hopeless reports whether a failed reading is not worth waiting for.
func hopeless(e *lark.Error) bool {
	return lacksScope(e) || e.Class != lark.Passing && e.Class != lark.Unknown && e.Class != lark.Parked
}
