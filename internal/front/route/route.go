package route

import "github.com/botmux/botmux/internal/chat"

// Concerns reports whether a message can be meant for the bot at all. The rest is never stored.
func Concerns(m chat.Message) bool {
	return !m.FromBot && (m.Direct || m.MentionsBot || m.InThread())
}

// Binding is what a thread has to do with conversations.
type Binding uint8

// The bindings.
const (
	Unbound Binding = iota
	Bound
	Ended // its conversation was closed
)

// Way says where a message goes.
type Way uint8

// The ways.
const (
	ToThread  Way = iota + 1 // its thread's conversation
	ToDirect                 // the direct chat's own conversation, which is made if need be
	ToNew                    // a new conversation, in the thread under Root
	ToEnded                  // nowhere: say that the conversation is over
	ToStray                  // nowhere, unless the thread's first message arrives later
	ToNowhere                // people talking to each other
)

// Route is the way of one message.
type Route struct {
	Way Way
	// To is where its answer goes.
	To chat.Target
	// Quote is the message that Claude gets as context.
	Quote chat.MessageID
}

// Find routes a message, given the binding of the thread that it is in.
func Find(m chat.Message, command Command, thread Binding) Route {
	r := Route{To: chat.Target{Chat: m.Chat, Direct: m.Direct, ReplyTo: m.ID}, Quote: m.Parent}
	if m.InThread() {
		r.To.Root, r.Quote = m.Root, m.Root
	}
	opens := command.Verb == New || command.Verb == Adopt
	switch {
	case !m.Direct && !m.MentionsBot && len(m.Mentions) > 0 && command.Verb == "":
		r.Way = ToNowhere
	case thread == Bound:
		r.Way, r.Quote = ToThread, ""
	case thread == Ended && !m.MentionsBot && !opens:
		r.Way = ToEnded
	case !m.Direct && !m.MentionsBot && thread == Unbound:
		r.Way = ToStray
	case m.Direct && !opens && thread == Unbound:
		r.Way = ToDirect
	default:
		r.Way = ToNew
		if !m.InThread() {
			r.To.Root = m.ID
		}
	}
	return r
}
