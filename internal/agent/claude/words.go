package claude

import (
	"slices"
	"strings"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/claude/hook"
	"github.com/botmux/botmux/internal/transcript"
)

const (
	// maxLiveMessages is how many messages are remembered, so that a late call is not taken for a new one.
	maxLiveMessages = 4
	// maxLiveMessageSize is how many bytes of a message are kept. Its start is dropped beyond that.
	maxLiveMessageSize = 64 << 10
)

// liveMessage is a message that Claude is writing, as its display hook reports it piece by piece.
// The hook's calls run side by side, so they can come in any order.
type liveMessage struct {
	session transcript.SessionID
	id      string
	// text is the pieces so far, joined in order.
	text string
	// next is the index of the piece that continues text.
	next int
	// early has the later pieces that have come before that one.
	early      map[int]string
	isComplete bool
}

func (m *liveMessage) add(call hook.Call) {
	m.isComplete = m.isComplete || call.Final
	m.early[call.Index] = call.Delta
	// A call that is made while the daemon is down is lost. Its piece is skipped once more than this many later ones wait.
	const mostEarly = 3
	for len(m.early) > 0 {
		piece, hasCome := m.early[m.next]
		if !hasCome && len(m.early) <= mostEarly {
			break
		}
		m.text += piece
		delete(m.early, m.next)
		m.next++
	}
	m.text = m.text[max(0, len(m.text)-maxLiveMessageSize):]
}

// liveMessages are the latest messages, oldest first.
type liveMessages []*liveMessage

// with adds a call's piece to the message that it belongs to, which may be a new one.
func (messages liveMessages) with(call hook.Call) liveMessages {
	i := slices.IndexFunc(messages, func(m *liveMessage) bool { return m.id == call.Message })
	if i < 0 {
		messages = append(messages[max(0, len(messages)-maxLiveMessages+1):], &liveMessage{session: call.Session, id: call.Message, early: map[int]string{}})
		i = len(messages) - 1
	}
	if call.Index >= messages[i].next {
		messages[i].add(call)
	}
	return messages
}

// growing returns the message that is being written in a session, if there is one.
func (messages liveMessages) growing(session transcript.SessionID) (agent.Words, bool) {
	if len(messages) == 0 {
		return agent.Words{}, false
	}
	last := messages[len(messages)-1]
	text := strings.ToValidUTF8(transcript.AfterReasoningSoFar(last.text), "")
	isGrowing := last.session == session && !last.isComplete && strings.TrimSpace(text) != ""
	return agent.Words{Text: text, Growing: last.id}, isGrowing
}

// end marks all messages as complete when their turn is over, since the hook sends no final call for an interrupted one.
func (messages liveMessages) end() {
	for _, m := range messages {
		m.isComplete = true
	}
}

// observeWords adds what Claude is writing just now to the open turn. It is dropped if no turn of ours is open.
func (d *driver) observeWords(report *agent.Report) {
	hasEnded := slices.ContainsFunc(report.Events, func(event agent.Event) bool { return event.Kind == agent.TurnEnded })
	d.claude.withMailbox(d.id, func(box *mailbox) {
		isOver := hasEnded && report.Turn == nil
		if isOver || d.reader.isInForeignTask() {
			box.live.end()
		}
		if words, isGrowing := box.live.growing(d.saved.Cursor.Session); isGrowing && report.Turn != nil {
			report.Turn.Work.Words = words
		}
	})
}
