package conversation

import (
	"slices"
	"strconv"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/conversation/notice"
)

// step is one call of Step: the state as the rules change it, and the plan that they add to.
type step struct {
	now   time.Time
	seen  Observation
	state State
	plan  Plan
	// cardsMade counts the cards of this step, for their ids.
	cardsMade int
}

func newStep(now time.Time, state State, seen Observation) *step {
	state.Inputs = slices.Clone(state.Inputs)
	state.Cards.Questions = slices.Clone(state.Cards.Questions)
	state.Grants = slices.Clip(state.Grants)
	return &step{now: now, seen: seen, state: state}
}

func (s *step) record() *Record   { return &s.state.Record }
func (s *step) process() *Process { return &s.state.Record.Process }
func (s *step) limit() *Limit     { return &s.state.Record.Limit }
func (s *step) inputs() queue     { return s.state.Inputs }

// do plans an effect.
func (s *step) do(effect agent.Effect) { s.plan.Do = append(s.plan.Do, effect) }

// wakeAt asks for another step at t, or sooner.
func (s *step) wakeAt(t time.Time) {
	if s.plan.Wake.IsZero() || t.Before(s.plan.Wake) {
		s.plan.Wake = t
	}
}

// wakeAtIfAhead is wakeAt for a time that may have passed, which asks for nothing.
func (s *step) wakeAtIfAhead(t time.Time) {
	if s.now.Before(t) {
		s.wakeAt(t)
	}
}

// post and addCard have a reply speak of the agent that the conversation has just now, unless it names another.
func (s *step) post(post chat.Post) {
	post.Reply = post.Reply.About(agentMeant(s))
	update := &s.plan.Commit.Update
	update.Posts = append(update.Posts, post)
}

func (s *step) addCard(card chat.Card) {
	card.Reply = card.Reply.About(agentMeant(s))
	update := &s.plan.Commit.Update
	update.Cards = append(update.Cards, card)
}

// send posts a new message. The front drops it if it has had one with the same topic and kind.
func (s *step) send(topic chat.Topic, kind chat.PostKind, to chat.Target, reply chat.Reply) {
	s.post(chat.Send(chat.PostKey{Conversation: s.record().ID, Topic: topic, Kind: kind}, to, reply))
}

// tell posts a notice that is no input's outcome, and that may be needed again.
func (s *step) tell(to chat.Target, reply chat.Reply) {
	s.send(chat.Topic(s.newID()), chat.PostReply, to, reply)
}

func (s *step) tellHome(reply chat.Reply) { s.tell(s.record().Home, reply) }

func (s *step) newID() chat.CardID {
	s.cardsMade++
	return chat.CardID(s.seen.Seed + strconv.Itoa(s.cardsMade))
}

// newCard makes a card. On an adopted pane, only owners may click it.
func (s *step) newCard(to chat.Target, need chat.Need, reply chat.Reply) *chat.Card {
	if s.record().Adopted {
		need = chat.NeedOwner
	}
	card := chat.NewCard(s.newID(), s.record().ID, to, need, reply)
	return &card
}

// newRingingCard makes a card that the agent waits for. The front notifies those who can answer it.
func (s *step) newRingingCard(to chat.Target, need chat.Need, reply chat.Reply) *chat.Card {
	card := s.newCard(to, need, reply)
	card.Rings = true
	card.Asker = s.record().Asker
	return card
}

func (s *step) postCard(card *chat.Card) {
	s.addCard(*card)
	s.post(card.Send())
}

// patchCard quietly changes what a card shows. It keeps its id, and so its one click.
func (s *step) patchCard(card *chat.Card, reply chat.Reply) *chat.Card {
	patched := card.Showing(card.ID, reply)
	s.post(patched.Patch(chat.PostKind(s.newID()), reply))
	return &patched
}

// renewCard quietly puts a new card in the message of an old one, on which no click counts after that.
func (s *step) renewCard(old *chat.Card, reply chat.Reply) *chat.Card {
	card := old.Showing(s.newID(), reply)
	s.addCard(card)
	update := &s.plan.Commit.Update
	update.ClosedCards = append(update.ClosedCards, old.ID)
	s.post(card.Patch(chat.PostKind(card.ID), reply))
	return &card
}

// closeCard gives a card its last form. No click on it counts after that.
func (s *step) closeCard(card *chat.Card, last chat.Reply) {
	update := &s.plan.Commit.Update
	update.ClosedCards = append(update.ClosedCards, card.ID)
	s.post(card.Close(last))
}

// settle gives an input its outcome. The front is told, if the input is a message.
func (s *step) settle(input *Input, outcome chat.Outcome) { s.settleWithAnswer(input, outcome, "") }

// settleWithAnswer also hands the agent's answer to the front.
func (s *step) settleWithAnswer(input *Input, outcome chat.Outcome, answer string) {
	if input.isMessage() {
		s.report(chat.Result{Input: input.Key(), Outcome: outcome, Answer: answer})
	}
	if input.isCommand() && outcome == chat.Obeyed {
		noteTurnTaken(s, input)
	}
	input.settle(outcome)
}

func (s *step) report(result chat.Result) {
	update := &s.plan.Commit.Update
	update.Results = append(update.Results, result)
}

// reply settles a message with a reply of its own.
func (s *step) reply(input *Input, outcome chat.Outcome, reply chat.Reply) {
	s.send(chat.Topic(input.Key()), chat.PostKind(outcome), input.Content.To, reply)
	s.settle(input, outcome)
}

func (s *step) refuse(input *Input, why chat.Say, args ...chat.Arg) {
	s.reply(input, chat.Refused, chat.Notice(why, args...))
}

// offerResend settles a message that did not run, with a button to send it again.
func (s *step) offerResend(input *Input, outcome chat.Outcome, why chat.Reply) {
	card := chat.NewResendCard(s.newID(), *input.Content, why)
	s.postCard(&card)
	s.settle(input, outcome)
}

// postMenu answers a message with a reply whose buttons stand for commands, if it has any.
func (s *step) postMenu(input *Input, kind chat.PostKind, menu notice.Menu) {
	if len(menu.Shortcuts) == 0 {
		s.send(chat.Topic(input.Key()), kind, input.Content.To, menu.Reply)
		return
	}
	card := chat.NewShortcutCard(s.newID(), *input.Content, menu.Reply, menu.Shortcuts)
	s.postCard(&card)
}

// offerShortcuts settles a message with a menu.
func (s *step) offerShortcuts(input *Input, outcome chat.Outcome, menu notice.Menu) {
	s.postMenu(input, chat.PostKind(outcome), menu)
	s.settle(input, outcome)
}

// finish works out what has to be committed, and when the next step is due.
func (s *step) finish(before State) (State, Plan) {
	change := &s.plan.Commit
	change.Update.Conversation = s.record().ID
	change.Update.Agent = s.record().Agent
	change.Inputs = s.inputs().changedFrom(before.Inputs, s.seen.Arrivals)
	change.Grants = s.state.Grants
	if !change.DropsGrants {
		change.Grants = s.state.Grants[len(before.Grants):]
	}
	if record := s.state.Record; record.stored() != before.Record.stored() {
		change.Record = &record
	}
	if cards := s.state.Cards; !cards.equal(before.Cards) {
		change.Cards = &cards
	}
	if tasks := s.state.Tasks; !slices.Equal(tasks, before.Tasks) {
		change.Tasks = &tasks
	}
	if held := before.Record.heldSession(); held != s.record().heldSession() {
		change.LeftSession = held
	}
	if s.process().Phase != before.Record.Process.Phase || s.inputs().hasMovedFrom(before.Inputs) {
		s.state.movedAt = s.now
	}
	s.state.Inputs = s.inputs().withoutFinished()

	if !s.seen.Agent.Wake.IsZero() {
		s.wakeAt(s.seen.Agent.Wake)
	}
	// One rule's change can give an earlier rule something to do, and an effect changes what there is to see.
	if !change.IsEmpty() || len(s.plan.Do) > 0 || s.plan.Look != s.seen.Asked {
		s.wakeAt(s.now)
	}
	return s.state, s.plan
}

// stored is r without what is kept only in memory.
func (r Record) stored() Record {
	r.Process = Process{Phase: r.Process.Phase}
	return r
}

// heldSession is the session that no other conversation may follow.
func (r Record) heldSession() agent.SessionID {
	if r.Process.Phase == Closed {
		return ""
	}
	return r.Session
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}
