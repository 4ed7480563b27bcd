package front

import (
	"errors"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/route"
)

// errWaitsForRoot leaves a reply in the inbox while the first message of its thread is fetched.
var errWaitsForRoot = errors.New("the first message of its thread has not come")

// clockAllowance is how far our clock may have been set since a conversation was closed.
const clockAllowance = day

// findLateness finds what the front can tell of a message that comes out of order.
// Within an open conversation only its host knows what has run.
func (r *routing) findLateness() (route.Lateness, error) {
	isOvertaken, err := r.isOvertaken()
	if err != nil || isOvertaken {
		return route.Overtaken, err
	}
	m := r.message.Message
	// A reply without @ in a group is for the bot only if its thread had a conversation when it was written.
	isFoundWithoutMention := m.Missed && !m.Direct && !m.MentionsBot && !r.message.IsSentAnew()
	if !isFoundWithoutMention || !r.binding.IsOpen() {
		return route.InOrder, nil
	}
	span, err := r.tx.Inbox().SpanOf(r.binding.Conversation)
	if m.Created.Before(span.First) {
		return route.BeforeConversation, err
	}
	return route.InOrder, err
}

// isOvertaken reports whether a later message has run at the front, or in a conversation that is closed now.
func (r *routing) isOvertaken() (bool, error) {
	rules := r.command.Verb.Rules()
	if rules.OnlyReads || !r.message.WasWritten() {
		return false, nil
	}
	if r.command.Verb == chat.VerbProject { // it only says where later conversations start
		return false, nil
	}
	if rules.Scope == chat.ScopeFront {
		return r.isCommandOvertaken()
	}
	root := r.route.To.Root
	if r.route.Way == route.ToDirect {
		root = ""
	}
	// A conversation that was closed before the message was written cannot have had a later one.
	writtenByOurClock := time.Now().Add(-r.age())
	return r.tx.Inbox().ClosedAfter(r.route.To.Chat, root, r.message.Created, writtenByOurClock.Add(-clockAllowance))
}

// isCommandOvertaken is for /allow, /revoke and /schedule, which may have been taken back in another chat.
func (r *routing) isCommandOvertaken() (bool, error) {
	written := r.message.Created
	wasFollowed, err := r.tx.Inbox().HasCommandAfter(written)
	if err != nil || wasFollowed || !r.binding.IsOpen() {
		return wasFollowed, err
	}
	span, err := r.tx.Inbox().SpanOf(r.binding.Conversation)
	return span.Last.After(written), err
}

// age is how long ago the message was written, or sent anew.
func (r *routing) age() time.Duration { return r.front.history.Now().Sub(r.message.Created) }

// orderUnwritten puts a message of a click, a caller or a schedule behind all that its
// conversation has had. Its time is only our estimate of Lark's clock, and may be a little early.
func (r *routing) orderUnwritten() error {
	if r.message.WasWritten() || !r.binding.IsOpen() {
		return nil
	}
	span, err := r.tx.Inbox().SpanOf(r.binding.Conversation)
	if span.Last.After(r.message.Created) {
		r.message.Created = span.Last
	}
	return err
}

// awaitRoot returns errWaitsForRoot if a reply would be ignored only because the first message of its thread has not come.
func (r *routing) awaitRoot() error {
	root := r.message.Message.Root
	known, err := r.tx.Inbox().WithKey(chat.InputKey(root))
	if err != nil || known != nil {
		return err
	}
	waits := r.front.catchUp.awaitRoot(root)
	if waits {
		return errWaitsForRoot
	}
	return nil
}
