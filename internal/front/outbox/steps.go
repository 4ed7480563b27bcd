package outbox

import (
	"cmp"
	"fmt"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/lark"
	"github.com/botmux/botmux/internal/front/render"
	"github.com/botmux/botmux/internal/store"
)

// The functions in this file decide how a post goes on after each answer from Lark. They do no I/O.

// currentForm returns the form in which to try a part. The stored index can be
// too large if another release of botmux began the post.
func currentForm(p store.Progress, part render.Part) render.Form {
	return part.Forms[min(p.Form, len(part.Forms)-1)]
}

// afterAccepted returns the progress after Lark has taken a part.
func afterAccepted(p store.Progress, part render.Part, sent lark.Sent) store.Progress {
	p.Sent = append(p.Sent, sent.ID)
	p.Thread = cmp.Or(sent.Thread, p.Thread)
	if form := currentForm(p, part); form == render.FormCard || form == render.FormPlainCard {
		p.Card = sent.ID
		p.CardPlain = form == render.FormPlainCard
		p.CardMasked = p.Masked
	}
	return nextPart(p)
}

func nextPart(p store.Progress) store.Progress {
	p.Part++
	p.Refusals = 0
	p.Form = 0
	p.Masked = false
	return p
}

// afterRefused returns the progress after Lark has refused a part of a post for the intended target.
func afterRefused(p store.Progress, parts []render.Part, intended chat.Target, refusal *lark.Error) store.Progress {
	part := parts[p.Part]
	p.Refusals++
	if refusal.ShutsBotOut() {
		p.Part = len(parts)
		p.Loss = refusal.Error()
		return p
	}
	if part.Forms[0] == render.FormCard {
		p.Card = "" // A patch is meant for the last card, and must not replace an earlier part instead.
	}

	targetRefused := refusal.Class == lark.AnchorGone || refusal.Class == lark.NoThreads
	if targetRefused {
		tried := cmp.Or(p.Detour, intended)
		next, found := otherTarget(intended, tried, refusal.Class)
		p.Detour = next
		if !found {
			p.Part = len(parts)
			p.Loss = fmt.Sprintf("its thread is gone (code %d)", refusal.Code)
		}
		return p
	}

	p, found := simplerForm(p, part, refusal.Class)
	if currentForm(p, part) == render.FormNotice {
		p.Loss = fmt.Sprintf("Lark refused it (code %d)", refusal.Code)
	}
	if !found {
		return nextPart(p)
	}
	return p
}

// simplerForm chooses the form to try after a refusal, and reports false if none is left. Text that the
// content audit refuses even when masked goes straight to the notice: no other form is used to evade the audit.
func simplerForm(p store.Progress, part render.Part, class lark.Class) (store.Progress, bool) {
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

// otherTarget finds another way to the intended readers, after Lark has refused the target that was tried.
// It reports false if there is none. A reply for a thread in a group is never posted loose in the group.
func otherTarget(intended, tried chat.Target, class lark.Class) (chat.Target, bool) {
	triedTheThread := tried == intended && intended.Root != ""
	chatHasSameReaders := intended.Direct || intended.Root == ""
	next := intended
	switch {
	case triedTheThread && class == lark.NoThreads:
		next.Root = "" // Quote the question instead of opening a thread under it.
	case triedTheThread && class == lark.AnchorGone && intended.ReplyTo != intended.Root:
		next.ReplyTo = intended.Root
	case tried.ReplyTo != "" && chatHasSameReaders:
		next.ReplyTo = ""
		next.Root = ""
	default:
		return tried, false
	}
	return next, next.Chat != ""
}

// endsAtOnce reports whether a post is given up where others would be parked. A request for a chat that
// the bot cannot post in is refused to whoever made it, since its chat id may well be a mistake.
func endsAtOnce(post chat.Post, e *lark.Error) bool {
	return post.Key.Kind == chat.PostRequest && e.ShutsBotOut()
}

// parks reports whether a post that meets this failure is kept until a person has mended the cause.
func parks(e *lark.Error) bool { return e.Class == lark.Parked || e.Class == lark.Unfamiliar }

// parkedReason leaves out Lark's words for a code that we do not know, because they can quote the reply.
func parkedReason(e *lark.Error) string {
	if e.Class == lark.Unfamiliar {
		return fmt.Sprintf("lark: refused with code %d, which botmux does not know: look it up in Lark's list of error codes", e.Code)
	}
	return e.Error()
}

// worthRetrying reports whether a thread should wait for a failed read-back to work. Unlike a spent
// quota, a missing scope is no reason to hold up a thread whose messages can still be sent.
func worthRetrying(e *lark.Error) bool {
	if e.LacksScope() {
		return false
	}
	return e.Class == lark.Temporary || e.Class == lark.Unknown || e.Class == lark.Parked
}
