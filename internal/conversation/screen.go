package conversation

import (
	"slices"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/conversation/notice"
)

const (
	// redrawTime is how long the terminal is left to draw after a key.
	redrawTime = 300 * time.Millisecond
	// keyPatience is how long after a key the card waits for the terminal to change.
	keyPatience = 1500 * time.Millisecond
	// Changes that are made at the desk are shown followGap apart, and maxFollowed times between two clicks.
	followGap   = 2 * time.Second
	maxFollowed = 10
)

// ScreenPhase is the state of a screen card.
//
//	offered ─► pressed ◄─► in use
//	   ▲                     │ no key is left, or only the desk uses it
//	   └─────────────────────┘
type ScreenPhase string

// The phases of a screen card.
const (
	ScreenOffered ScreenPhase = "offered" // it lasts as long as the wait that it explains
	ScreenInUse   ScreenPhase = "in_use"  // a person wants the keys, and it lasts as long as there are any
	ScreenPressed ScreenPhase = "pressed" // its click is spent, and it is about to be shown anew
)

// ScreenCard shows the terminal, with keys to press. It is one message, whose card gets a new
// id each time that it is shown anew. So a click names the very view that the person saw.
type ScreenCard struct {
	Phase ScreenPhase
	View  agent.ViewID
	// Shown is when it was last shown or clicked, and Followed counts the patches since a click.
	Shown    time.Time
	Followed int
	// Card is nil if there is none.
	Card *chat.Card
}

// isInUse reports whether a person is working the keys.
func (c ScreenCard) isInUse() bool { return c.Card != nil && c.Phase != ScreenOffered }

// needsScreen reports whether a reason comes with the screen, given the terminal as it is.
func needsScreen(s *step, reason HoldReason) bool {
	use := explanations[reason].screen
	return use == screenAlways || (use == screenIfKeys && len(s.seen.Agent.Terminal.Keys) > 0)
}

// waitsWithoutCard reports whether the agent waits for a person, and the thread has no card to answer.
func waitsWithoutCard(s *step) bool {
	mayGoOn := s.process().takesInput() || s.process().Phase == Starting
	return isAsking(s.seen.Agent) && mayGoOn && isChatWaiting(s) && !hasQuestionToAnswer(s)
}

// waitsThatMayNeedScreen returns the waits that have been told, and whose reason can come with the screen.
func waitsThatMayNeedScreen(s *step) waits {
	return slices.DeleteFunc(slices.Clone(s.state.waits), func(w wait) bool {
		isTold := s.inputs().find(w.message).ToldHold == w.reason
		return !isTold || explanations[w.reason].screen == noScreen
	})
}

// reasonForScreen returns the words of the wait that needs the screen card, if there is one.
func reasonForScreen(s *step) (why chat.Reply, isNeeded bool) {
	for _, w := range slices.Backward(waitsThatMayNeedScreen(s)) {
		if needsScreen(s, w.reason) {
			return holdNotice(s, w.reason, s.inputs().find(w.message)), true
		}
	}
	if waitsWithoutCard(s) {
		return chat.Notice(chat.SayWaitsAtTerminal).Add(adviceForFault(s)), true
	}
	return chat.Reply{}, false
}

// followScreen opens the screen card for a wait that has lasted, and keeps it true until that is over.
func followScreen(s *step) {
	if isInAnothersSession(s) { // the screen has that conversation's text
		closeScreen(s, chat.SayOutdated)
		s.state.screenNeededSince = time.Time{}
		return
	}
	why, isNeeded := reasonForScreen(s)
	if s.state.Cards.Screen.Card != nil {
		s.state.screenNeededSince = time.Time{}
		s.plan.Look.Terminal = true
		if s.seen.Asked.Terminal {
			updateScreen(s, why, isNeeded)
		}
		return
	}
	// Without a look at the terminal it is not known yet whether it has keys.
	if len(waitsThatMayNeedScreen(s)) > 0 {
		s.plan.Look.Terminal = true
	}
	awaitsLook := s.plan.Look.Terminal && !s.seen.Asked.Terminal
	switch {
	case !isNeeded && !awaitsLook:
		s.state.screenNeededSince = time.Time{}
	case isNeeded:
		offerScreen(s, why)
	}
}

func offerScreen(s *step, why chat.Reply) {
	if s.state.screenNeededSince.IsZero() {
		s.state.screenNeededSince = s.now
	}
	if due := s.state.screenNeededSince.Add(screenAfter); s.now.Before(due) {
		s.wakeAt(due)
		return
	}
	s.plan.Look.Terminal = true
	if s.seen.Asked.Terminal {
		openScreen(s, ScreenOffered, currentTarget(s), why)
	}
}

// openScreen posts a screen card, in place of any earlier one.
func openScreen(s *step, phase ScreenPhase, to chat.Target, why chat.Reply) {
	closeScreen(s, chat.SayOutdated)
	terminal := s.seen.Agent.Terminal
	card := s.newRingingCard(to, chat.NeedApprover, notice.Screen(why, terminal))
	card.Rings = phase == ScreenOffered // otherwise someone has asked for it
	s.state.Cards.Screen = ScreenCard{Phase: phase, View: terminal.View, Shown: s.now, Card: card}
	s.postCard(card)
}

// switchToKeys turns the card of a dialog into the screen card.
func switchToKeys(s *step, card *chat.Card, click *Input) {
	closeScreen(s, chat.SayOutdated)
	s.settle(click, chat.Obeyed)
	s.state.Cards.Screen = ScreenCard{Phase: ScreenPressed, Shown: s.now, Card: card}
}

func closeScreen(s *step, why chat.Say) {
	if card := s.state.Cards.Screen.Card; card != nil {
		s.closeCard(card, chat.Notice(why))
		s.state.Cards.Screen = ScreenCard{}
	}
}

// updateScreen moves the screen card on: it closes it, presses the key that was clicked, or shows what has changed.
func updateScreen(s *step, why chat.Reply, isNeeded bool) {
	screen, terminal := &s.state.Cards.Screen, s.seen.Agent.Terminal
	if screen.Phase == ScreenPressed && isRedrawing(s) {
		s.wakeAt(s.now.Add(redrawTime))
		return
	}
	isWanted := screen.Phase != ScreenOffered && len(terminal.Keys) > 0
	if !isNeeded && !isWanted {
		closeScreen(s, wordsForEndedWait(s))
		return
	}
	if click := s.inputs().clickOn(screen.Card); click != nil {
		pressKey(s, click, why)
		return
	}
	if screen.Phase == ScreenPressed {
		screen.Phase = ScreenInUse
		showScreenAnew(s, why)
		return
	}
	if !isWanted {
		screen.Phase = ScreenOffered
	}
	showChangesAtDesk(s, why)
}

func isRedrawing(s *step) bool {
	screen := s.state.Cards.Screen
	elapsed := s.now.Sub(screen.Shown)
	isUnchanged := screen.View == s.seen.Agent.Terminal.View
	return elapsed < redrawTime || (isUnchanged && elapsed < keyPatience)
}

// pressKey plans the key with the commit that settles its click, so that a crash cannot repeat it.
func pressKey(s *step, click *Input, why chat.Reply) {
	screen, terminal := &s.state.Cards.Screen, s.seen.Agent.Terminal
	press, isKey := notice.ReadPress(screen.Card.Reply, click.Content.Click)
	press.View = screen.View
	s.settle(click, chat.Obeyed)
	screen.Followed = 0
	isStillSafe := press.View == terminal.View && slices.Contains(terminal.Keys, press.Key)
	if isKey && isStillSafe {
		screen.Phase = ScreenPressed
		screen.Shown = s.now
		s.do(press)
		return
	}
	if isKey {
		why = why.Add(chat.SayKeyNotPressed)
	}
	screen.Phase = ScreenInUse
	showScreenAnew(s, why)
}

// showChangesAtDesk shows what has changed with no click, a limited number of times.
func showChangesAtDesk(s *step, why chat.Reply) {
	screen, terminal := &s.state.Cards.Screen, s.seen.Agent.Terminal
	isCurrent := screen.View == terminal.View && notice.OffersKeysOf(screen.Card.Reply, terminal)
	if isCurrent || screen.Followed >= maxFollowed {
		return
	}
	if due := screen.Shown.Add(followGap); s.now.Before(due) {
		s.wakeAt(due)
		return
	}
	screen.Followed++
	if screen.Followed == maxFollowed {
		screen.Phase = ScreenOffered
		why = why.Add(chat.SayScreenPaused)
	}
	showScreenAnew(s, why)
}

func showScreenAnew(s *step, why chat.Reply) {
	screen, terminal := &s.state.Cards.Screen, s.seen.Agent.Terminal
	screen.Card = s.renewCard(screen.Card, notice.Screen(why, terminal))
	screen.View = terminal.View
	screen.Shown = s.now
}

// showScreen is /screen.
func showScreen(s *step, command *Input) {
	s.plan.Look.Terminal = true
	if !s.seen.Asked.Terminal {
		return
	}
	report := s.seen.Agent
	reply := chat.Reply{}.AddCode(report.Terminal.Text)
	switch {
	case report.Process.State == agent.NoProcess:
		reply = chat.Notice(chat.SayAsleep)
	case isTerminalUnknown(s):
		reply = chat.Notice(chat.SayTerminalUnknown)
	case report.Process.State == agent.Exited, report.Terminal.Text == "":
		reply = chat.Notice(chat.SayNoScreen)
	case isInAnothersSession(s):
		reply = chat.Notice(chat.SayClash, chat.Text(s.seen.Destination.Holder))
	case len(report.Terminal.Keys) > 0:
		openScreen(s, ScreenInUse, command.Content.To, chat.Reply{})
		s.settle(command, chat.Obeyed)
		return
	}
	s.reply(command, chat.Obeyed, reply)
}
