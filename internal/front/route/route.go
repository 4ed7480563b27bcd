// Package route decides who may do what, and where a message goes. It has no I/O.
package route

import "github.com/botmux/botmux/internal/chat"

// Concerns reports whether a message can be meant for the bot at all. The rest is never stored.
func Concerns(m chat.Message) bool {
	return !m.FromBot && (m.Direct || m.MentionsBot || m.InThread())
}

// ThreadState says whether a thread has a conversation.
type ThreadState uint8

// The states of a thread.
const (
	Unbound ThreadState = iota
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
	// Quote is the message that the agent gets as context.
	Quote chat.MessageID
}

// Find routes a message, given the state of the thread that it is in.
func Find(m chat.Message, command chat.Command, thread ThreadState) Route {
	route := Route{To: chat.Target{Chat: m.Chat, Direct: m.Direct, ReplyTo: m.ID}, Quote: m.Parent}
	if m.InThread() {
		route.To.Root = m.Root
		route.Quote = m.Root
	}
	addressesBot := m.Direct || m.MentionsBot
	// These commands mention the people whom they are about. In any other, a mention says whom it is for.
	isAboutMentions := command.Verb == chat.VerbAllow || command.Verb == chat.VerbRevoke
	addressesOthers := !addressesBot && len(m.Mentions) > 0 && !isAboutMentions
	asksForThread := m.Origin != nil && m.Origin.NewThread
	opens := command.Verb.Rules().Scope == chat.ScopeOpening || asksForThread
	startsAnew := m.MentionsBot || opens || command.Verb == chat.VerbReopen
	switch {
	case addressesOthers:
		route.Way = ToNowhere
	case thread == Bound:
		route.Way = ToThread
		route.Quote = ""
	case thread == Ended && !startsAnew:
		route.Way = ToEnded
	case thread == Unbound && !addressesBot:
		route.Way = ToStray
	case thread == Unbound && m.Direct && !opens:
		route.Way = ToDirect
	default:
		route.Way = ToNew
		if !m.InThread() {
			route.To.Root = m.ID
		}
	}
	return route
}

// Home is where a conversation that is opened on this route posts what answers no message.
func (r Route) Home() chat.Target {
	home := chat.Target{Chat: r.To.Chat, Direct: r.To.Direct}
	if r.Way != ToDirect {
		home.ReplyTo = r.To.Root
		home.Root = r.To.Root
	}
	return home
}
