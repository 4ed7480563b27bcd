package tenant

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/support/retry"
)

// settleTime is how long Lark is given to show a change, or to undo it, before the card is fetched.
const settleTime = 1500 * time.Millisecond

// mark tells one version of a card from another, however Lark rewrites its Markdown.
type mark string

const (
	inResponse mark = "click-response"
	inPatch    mark = "later-patch"
)

// on returns the reply with the mark as its last line.
func (m mark) on(reply chat.Reply) chat.Reply { return reply.Add(chat.SayTestMark, chat.Text(m)) }

// checkStays fetches a card that has just been changed, once Lark has had time to change its mind.
func checkStays(ctx context.Context, t *thread, a assumption, card chat.MessageID, m mark) {
	_ = retry.Sleep(ctx, settleTime) // Once ctx has ended, the fetch fails unreported.
	fetched, err := t.fetch(ctx, card)
	later := fmt.Sprintf("fetched %.1f s later, the card", settleTime.Seconds())
	switch {
	case err != nil:
		a.failed("fetching the card", err)
	case len(fetched.Unreadable) > 0:
		a.untried(later+" came as a stub with no text", "see in Lark whether it has changed, and please report this output")
	case !strings.Contains(fetched.Text, string(m)):
		a.broken(later+" lacked the new version's mark", fixByReport)
	default:
		a.held(later + " had the new version's mark")
	}
}

func checkPatchStays(ctx context.Context, t *thread, a assumption, card chat.MessageID, reply chat.Reply) {
	if err := t.patch(ctx, card, inPatch.on(reply)); err != nil {
		a.failed("the patch", err)
		return
	}
	checkStays(ctx, t, a, card, inPatch)
}
