package front

import (
	"crypto/rand"
	"errors"
	"strings"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/front/request"
	"github.com/botmux/botmux/internal/front/route"
	"github.com/botmux/botmux/internal/store"
)

// routing routes one message, in one transaction.
// It gathers the facts, has package route judge them, and carries out the verdict.
type routing struct {
	front   *Front
	tx      *store.FrontTx
	message store.Message
	command chat.Command
	// list and adoptable are what the hosts have said, if the command is /list or /adopt.
	list      listSurvey
	adoptable *adoptSurvey

	// role is what the bot lets the sender do. A machine may allow less or more.
	role        chat.Role
	destination destination
	route       route.Route
	// binding is the one at the end of the route. It may be closed, or nil.
	binding *store.Binding
	// agent is the one that the front's own replies to the message speak of.
	agent chat.AgentName
}

func commandOf(message store.Message) chat.Command {
	if message.Plain {
		return chat.Command{}
	}
	return route.ParseCommand(message.Message.Text)
}

func (r *routing) run(tx *store.FrontTx) error {
	r.tx = tx
	facts, err := r.gatherFacts()
	if err != nil {
		return err
	}
	r.agent, err = r.agentMeant()
	if err != nil {
		return err
	}
	r.message.To = r.route.To
	r.message.Quote = r.route.Quote

	verdict := route.Judge(facts)
	if verdict.Outcome == chat.Stray {
		if err := r.awaitRoot(); err != nil {
			return err
		}
	}
	switch {
	case verdict.Action == route.RunCommand:
		verdict, err = r.asFrontCommand().run()
		if err != nil {
			return err
		}
		return r.conclude(verdict)
	case verdict.Action != route.Deliver:
		return r.conclude(verdict)
	case r.adoptable.needsList():
		return r.offerAdoptable()
	case r.destination.Machine.Presence != chat.Online:
		return r.deliverToAbsent()
	}
	return r.deliver()
}

func (r *routing) asFrontCommand() frontCommand {
	return frontCommand{
		front:   r.front,
		tx:      r.tx,
		message: r.message.Message,
		command: r.command,
		role:    r.role,
		route:   r.route,
		binding: r.binding,
		list:    r.list,
		agent:   r.agent,
	}
}

// conclude settles a message that goes to no conversation.
func (r *routing) conclude(verdict route.Verdict) error {
	if err := r.tellSender(verdict); err != nil {
		return err
	}
	return settle(r.tx, r.message, verdict.Outcome)
}

func (r *routing) gatherFacts() (route.Request, error) {
	m := r.message.Message
	role, err := r.front.machines.roleWithBot(r.tx, m.Sender, m.Chat)
	if err != nil {
		return route.Request{}, err
	}
	r.role = role
	if err := r.findRoute(); err != nil {
		return route.Request{}, err
	}
	if err := r.orderUnwritten(); err != nil {
		return route.Request{}, err
	}
	lateness, err := r.findLateness()
	if err != nil {
		return route.Request{}, err
	}
	r.destination, err = r.findDestination()
	if err != nil {
		return route.Request{}, err
	}
	wasRecalled, err := r.tx.Inbox().IsRecalled(m.ID)
	m.Recalled = m.Recalled || wasRecalled
	return route.Request{
		Message:         m,
		Command:         r.command,
		Role:            r.role,
		Route:           r.route,
		HasConversation: r.binding.IsOpen(),
		HasEnded:        r.binding != nil && !r.binding.IsOpen(),
		HasExpired:      r.binding.HasExpired(),
		Age:             r.age(),
		Lateness:        lateness,
		Elsewhere:       r.destination.elsewhere,
		MaxAge:          r.front.options.Config.Limits.MaxAge.Duration,
	}, err
}

// deliver sends the message down to its conversation, and opens one if there is none.
func (r *routing) deliver() error {
	if err := r.checkName(); err != nil {
		return err
	}
	opens := !r.binding.IsOpen()
	reopens, err := r.conversationToReopen()
	if err != nil {
		return err
	}
	if opens {
		if err := r.tellOfExpiry(); err != nil {
			return err
		}
		if err := r.bind(); err != nil {
			return err
		}
	}
	r.message.Conversation = r.binding.Conversation
	r.message.State = store.Sent
	input := r.input()
	if opens {
		input.Home = r.route.Home()
		input.Reopens = reopens
		input.Project = r.destination.Project
	}
	if err := r.tx.SendInput(input); err != nil {
		return err
	}

	m := r.message.Message
	if m.Thread != "" {
		if err := r.tx.Places().Upsert(m.Place(), m.Created); err != nil {
			return err
		}
	}
	if r.getsReaction(input) {
		if err := react(r.tx, &r.message); err != nil {
			return err
		}
	}
	if err := r.tx.Inbox().Save(r.message); err != nil {
		return err
	}
	return request.RecordProgress(r.tx, r.message, "")
}

// getsReaction reports whether the message is to be marked as being worked on.
func (r *routing) getsReaction(input chat.Input) bool {
	isCommandWithPrompt := r.command.Verb.Rules().TakesPrompt && input.Command.Args != ""
	mayStartTurn := input.Kind == chat.InputPrompt || isCommandWithPrompt
	isBotsOwnPost := r.message.Message.Origin != nil // which itself shows that it was taken
	return mayStartTurn && !isBotsOwnPost && r.front.options.Config.Progress != config.ProgressOff
}

// conversationToReopen returns, for a /reopen, the last conversation that the thread or direct chat has had.
// It is empty if the /reopen came from the button of an earlier one.
func (r *routing) conversationToReopen() (chat.ConversationID, error) {
	if r.command.Verb != chat.VerbReopen {
		return "", nil
	}
	last := r.binding.Conversation
	offerer, err := r.tx.Bindings().Of(r.message.OfferedBy)
	isEarlier := offerer != nil && offerer.Conversation != last && offerer.Ending != chat.EndingNeverOpened
	if isEarlier {
		return "", err
	}
	return last, err
}

// errNeedsName has a message routed again once its sender's name has been looked up, which is not done in a transaction.
var errNeedsName = errors.New("the sender's name has to be looked up")

// checkName is for a message from a group that the agent will get. The group is told once if Lark gives no names.
func (r *routing) checkName() error {
	m := r.message.Message
	isForAgent := r.command.Verb == "" || r.command.Verb.Rules().TakesPrompt
	if m.Direct || m.Sender.IsCaller() || !isForAgent {
		return nil
	}
	known, isFresh := r.front.names.cached(m.Sender)
	switch {
	case !isFresh:
		return errNeedsName
	case !known.lacksScope:
		return nil
	}
	key := chat.PostKey{Topic: chat.Topic(m.Chat), Kind: chat.PostKind(chat.SayNoNames)}
	return r.tx.Outbox().Add(chat.Send(key, r.route.To, chat.Notice(chat.SayNoNames).About(r.agent)))
}

// tellOfExpiry is for a prompt that opens a conversation in a thread whose last one has closed itself.
// Its sender would otherwise take the new one for the old.
func (r *routing) tellOfExpiry() error {
	if !r.binding.HasExpired() || r.route.Way != route.ToNew || r.command.Verb != "" {
		return nil
	}
	key := chat.PostKey{Topic: chat.Topic(r.message.Key), Kind: chat.PostKind(chat.SayExpiredAnew)}
	return r.tx.Outbox().Add(chat.Send(key, r.route.To, chat.Notice(chat.SayExpiredAnew).About(r.agent)))
}

// bind gives the route's place a new conversation. Its host may yet decline to open it.
func (r *routing) bind() error {
	const idLength = 8
	home := r.route.Home()
	id := chat.ConversationID("c" + strings.ToLower(rand.Text()[:idLength]))
	r.binding = &store.Binding{
		Conversation: id,
		Chat:         home.Chat,
		Root:         home.Root,
		Machine:      r.destination.Machine.ID,
		Adopted:      r.command.Verb == chat.VerbAdopt,
	}
	if err := r.tx.Bindings().Add(*r.binding); err != nil {
		return err
	}
	if home.Root == "" {
		return nil
	}
	found, err := r.tx.Inbox().RouteStraysAgain(home.Root, r.message.Created) // they have overtaken the thread's first message
	if found {
		r.front.router.due.Raise()
	}
	return err
}
