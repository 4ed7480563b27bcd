package claude

import (
	"slices"
	"strings"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/claude/hook"
	"github.com/botmux/botmux/internal/transcript"
)

const (
	// maxDrafts is how many messages are remembered, so that a late call is not taken for a new one.
	maxDrafts = 4
	// maxDraftSize is how many bytes of a message are kept. Its start is dropped beyond that.
	maxDraftSize = 64 << 10
)

// draft is a message that Claude is writing, as its display hook tells of it.
// The calls run side by side, so they can come in any order.
type draft struct {
	session transcript.SessionID
	message string
	// text has the pieces before the index next, and early those that have overtaken that one.
	text       string
	next       int
	early      map[int]string
	isComplete bool
}

func (d *draft) add(call hook.Call) {
	d.isComplete = d.isComplete || call.Final
	d.early[call.Index] = call.Delta
	// A call is lost while the daemon is down. The pieces behind it do not wait for ever.
	const mostEarly = 3
	for len(d.early) > 0 {
		piece, hasCome := d.early[d.next]
		if !hasCome && len(d.early) <= mostEarly {
			break
		}
		d.text += piece
		delete(d.early, d.next)
		d.next++
	}
	d.text = d.text[max(0, len(d.text)-maxDraftSize):]
}

// drafts are the latest messages, oldest first.
type drafts []*draft

// with returns the drafts once a call has been added to its own.
func (ds drafts) with(call hook.Call) drafts {
	i := slices.IndexFunc(ds, func(d *draft) bool { return d.message == call.Message })
	if i < 0 {
		ds = append(ds[max(0, len(ds)-maxDrafts+1):], &draft{session: call.Session, message: call.Message, early: map[int]string{}})
		i = len(ds) - 1
	}
	if call.Index >= ds[i].next {
		ds[i].add(call)
	}
	return ds
}

// growing returns the message that is being written in a session, if there is one.
func (ds drafts) growing(session transcript.SessionID) (agent.Words, bool) {
	if len(ds) == 0 {
		return agent.Words{}, false
	}
	last := ds[len(ds)-1]
	text := strings.ToValidUTF8(transcript.AfterReasoningSoFar(last.text), "")
	isGrowing := last.session == session && !last.isComplete && strings.TrimSpace(text) != ""
	return agent.Words{Text: text, Growing: last.message}, isGrowing
}

// end is for a turn that is over. An interrupted message gets no last call.
func (ds drafts) end() {
	for _, d := range ds {
		d.isComplete = true
	}
}

// observeWords adds what Claude is writing just now to the open turn. It is dropped if no turn of ours is open.
func (d *driver) observeWords(report *agent.Report) {
	hasEnded := slices.ContainsFunc(report.Events, func(event agent.Event) bool { return event.Kind == agent.TurnEnded })
	d.claude.withMailbox(d.id, func(box *mailbox) {
		if hasEnded && report.Turn == nil || d.reader.isInForeignTask() {
			box.drafts.end()
		}
		if words, isGrowing := box.drafts.growing(d.saved.Cursor.Session); isGrowing && report.Turn != nil {
			report.Turn.Work.Words = words
		}
	})
}
