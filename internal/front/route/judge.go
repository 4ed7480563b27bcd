package route

import (
	"time"

	"github.com/botmux/botmux/internal/chat"
)

// MaxTextKB bounds the text of a message. A file may be larger.
const MaxTextKB = 100

// Request is a message with all that the front knows of it.
type Request struct {
	Message chat.Message
	Command chat.Command
	Role    chat.Role
	Route   Route
	// HasConversation says that the route leads to an open conversation.
	HasConversation bool
	// HasEnded says that it leads to one which is closed, and HasExpired that this has closed itself.
	HasEnded, HasExpired bool
	Age, MaxAge          time.Duration
	Lateness             Lateness
	// Elsewhere is set unless the message is for the front's own machine.
	Elsewhere *Elsewhere
}

// Elsewhere is what Judge needs to know if a message is for a machine other than the front's.
type Elsewhere struct {
	Name string
	// Role is what the machine itself lets the sender do.
	Role chat.Role
	// Obstacle says why the message cannot go there, whoever sends it. It is zero if it can.
	Obstacle chat.Phrase
}

// Lateness says whether a message has come out of order.
type Lateness uint8

// The kinds of lateness.
const (
	InOrder            Lateness = iota
	Overtaken                   // a later message has run
	BeforeConversation          // it was said without @, before its thread had a conversation
)

// Action is what the front does with a message.
type Action uint8

// The actions.
const (
	Deliver     Action = iota // send it to its conversation, which is opened if need be
	RunCommand                // carry out a command that needs no conversation
	Drop                      // settle it without a word
	Refuse                    // settle it with the notice
	OfferResend               // settle it with the notice, and a button to send it again
	DropRecall                // settle it, and say so if there is still a thread
	SayEnded                  // settle it, and say that the conversation is over
	SayExpired                // settle it, and say that the conversation has closed itself
	SayNotLetIn               // settle it, and say that the machine does not let its sender in
)

// Verdict is an action, with the outcome and the notice of one that settles the message.
type Verdict struct {
	Action  Action
	Outcome chat.Outcome
	Notice  chat.Reply
	// Shortcuts are buttons for the notice. Owners may press them, and so may ShortcutsFor if that is set.
	Shortcuts    []chat.Shortcut
	ShortcutsFor chat.UserID
}

// Refusal settles a message with a notice that says why it was not run.
func Refusal(why chat.Say, args ...chat.Arg) Verdict {
	return Verdict{Action: Refuse, Outcome: chat.Refused, Notice: chat.Notice(why, args...)}
}

// Judge makes the front's checks of a message, whether it is new or was sent anew by a click.
func Judge(r Request) Verdict {
	scope := r.Command.Verb.Rules().Scope
	needsNoConversation := scope == chat.ScopeFront || scope == chat.ScopeOpening
	switch {
	case r.Role == chat.RoleStranger, r.Route.Way == ToNowhere:
		return Verdict{Action: Drop, Outcome: chat.Ignored}
	case r.Route.Way == ToStray, r.Lateness == BeforeConversation:
		return Verdict{Action: Drop, Outcome: chat.Stray}
	case r.Message.Recalled:
		return Verdict{Action: DropRecall, Outcome: chat.Recalled, Notice: chat.Notice(chat.SayRecalled)}
	case r.Route.Way == ToEnded && !needsNoConversation && r.HasExpired:
		return Verdict{Action: SayExpired, Outcome: chat.Refused, Notice: chat.Notice(chat.SayExpired)}
	case r.Route.Way == ToEnded && !needsNoConversation:
		return Verdict{Action: SayEnded, Outcome: chat.Refused, Notice: chat.Notice(chat.SayEnded)}
	case r.Age > r.MaxAge:
		return Verdict{Action: OfferResend, Outcome: chat.TooOld, Notice: chat.Notice(chat.SayTooOld, chat.Span(r.MaxAge))}
	case r.Lateness == Overtaken:
		return Verdict{Action: OfferResend, Outcome: chat.Overtaken, Notice: chat.Notice(chat.SayOvertaken)}
	case len(r.Message.Text) > MaxTextKB<<10:
		return Refusal(chat.SayTooLong, chat.Number(MaxTextKB))
	case r.Elsewhere != nil && r.Elsewhere.Obstacle.Say != "":
		return Refusal(r.Elsewhere.Obstacle.Say, r.Elsewhere.Obstacle.Args...)
	case r.Elsewhere != nil && r.Elsewhere.Role == chat.RoleStranger:
		notice := chat.Notice(chat.SayNotLetOnMachine, chat.Text(r.Elsewhere.Name), chat.Text(r.Message.Sender))
		return Verdict{Action: SayNotLetIn, Outcome: chat.Refused, Notice: notice}
	case r.Command.Verb != "":
		return judgeCommand(r)
	case !isEmpty(r):
		return Verdict{Action: Deliver}
	case len(r.Message.Unreadable) > 0:
		return Refusal(chat.SayUnsupported, chat.Unreadable(r.Message.Unreadable))
	}
	return Refusal(chat.SayEmpty)
}

func judgeCommand(r Request) Verdict {
	verb := r.Command.Verb
	rules := verb.Rules()

	switch {
	case rules.OwnersOnly && r.Elsewhere != nil && r.Elsewhere.Role != chat.RoleOwner:
		return Refusal(chat.SayOnlyMachineOwners, chat.Text(r.Elsewhere.Name))
	case rules.OwnersOnly && r.Elsewhere == nil && r.Role != chat.RoleOwner:
		return Refusal(chat.SayOwnersOnly)
	case r.Command.Args != "" && !rules.TakesArgs:
		return Refusal(chat.SayNoArgs, chat.Text(verb))
	case rules.Scope == chat.ScopeFront:
		return Verdict{Action: RunCommand}
	case rules.Scope == chat.ScopeOpening && r.HasConversation:
		return Refusal(chat.SayThreadTaken, chat.Text(verb))
	case rules.Scope == chat.ScopeOpening, r.HasConversation, rules.MayComeFirst:
		return Verdict{Action: Deliver}
	case verb == chat.VerbReopen && r.HasEnded:
		return Verdict{Action: Deliver}
	case verb == chat.VerbReopen:
		return Refusal(chat.SayNothingToReopen)
	case r.Route.Way == ToDirect:
		return Refusal(chat.SayNoneYet)
	}
	return Refusal(chat.SayNoConversation)
}

// isEmpty reports whether a message has nothing for the agent. A quotation is
// something, unless the message itself could not be read.
func isEmpty(r Request) bool {
	m := r.Message
	onlyQuotes := r.Route.Quote != "" && len(m.Unreadable) == 0
	return chat.IsBlank(m.Text) && len(m.Attachments) == 0 && !m.Forwarded && !onlyQuotes
}
