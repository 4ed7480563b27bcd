package conversation

import (
	"slices"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/conversation/notice"
)

// QuestionPhase is how far a question has come.
//
//	asked ─► answered ─► (forgotten, once the agent no longer asks it)
//
// Answered is committed before the answer is given. The click stays stored until
// the question is gone, so that an answer which a crash held back can be given again.
type QuestionPhase string

// The phases of a question.
const (
	QuestionAsked    QuestionPhase = "asked"
	QuestionAnswered QuestionPhase = "answered"
	// QuestionNoteOwed is QuestionAnswered, with words that the answer had no room for. They follow it as a prompt.
	QuestionNoteOwed QuestionPhase = "note_owed"
)

// Question is the machine of one question that has a card.
type Question struct {
	ID    agent.QuestionID
	Phase QuestionPhase
	Asked time.Time
	Card  *chat.Card
}

func (q *Question) answer(owesNote bool) {
	q.Phase = QuestionAnswered
	if owesNote {
		q.Phase = QuestionNoteOwed
	}
}

// handleQuestions gives each of the agent's questions a card, and each card's click to its question.
func handleQuestions(s *step) {
	s.plan.Look.SkipDialogs = !isChatWaiting(s)
	report := s.seen.Agent
	if !s.process().exists() {
		report = agent.Report{}
	}
	if report.QuestionsUnknown {
		return
	}

	var kept []Question
	for _, question := range s.state.Cards.Questions {
		if question.Asked.IsZero() {
			question.Asked = s.now // an earlier release did not store it
		}
		keepsCard := followQuestion(s, &question, findQuestion(report.Questions, question.ID))
		if keepsCard {
			kept = append(kept, question)
		}
	}
	s.state.Cards.Questions = kept

	if isInAnothersSession(s) {
		return // what it asks there is not for this thread to read
	}
	for _, asked := range report.Questions {
		hasCard := slices.ContainsFunc(kept, func(q Question) bool { return q.ID == asked.ID })
		if !hasCard {
			takeNewQuestion(s, asked)
		}
	}
}

func findQuestion(questions []agent.Question, id agent.QuestionID) *agent.Question {
	if i := slices.IndexFunc(questions, func(q agent.Question) bool { return q.ID == id }); i >= 0 {
		return &questions[i]
	}
	return nil
}

// isChatWaiting reports whether anyone in the chat waits for the agent. A menu that
// someone opened at the terminal is nobody else's business until then.
func isChatWaiting(s *step) bool {
	hasWork := s.inputs().has(isOpenMessage) || s.seen.Agent.Turn != nil || hasSubagents(s) || s.limit().exists()
	return hasWork || s.process().isComingUp() || len(s.state.Cards.Questions) > 0
}

// isAsking reports whether the agent waits for a person, whether or not it can say what for.
func isAsking(report agent.Report) bool {
	return report.Activity == agent.Asking || len(report.Questions) > 0
}

// hasQuestionToAnswer reports whether the thread has a question's card that still takes a click.
func hasQuestionToAnswer(s *step) bool {
	return slices.ContainsFunc(s.state.Cards.Questions, func(q Question) bool {
		return q.Phase == QuestionAsked && s.inputs().clickOn(q.Card) == nil
	})
}

// followQuestion moves on a question that has a card. asked is nil if the agent no longer asks it.
// It returns false if the card is done with. A question that the agent still asks then gets a new one.
func followQuestion(s *step, question *Question, asked *agent.Question) (keepsCard bool) {
	if asked == nil {
		endQuestion(s, question)
		return false
	}
	takeWrittenReply(s, question, *asked)
	click := s.inputs().clickOn(question.Card)
	switch {
	case asked.State == agent.Unreachable:
		return true
	case click == nil:
		return question.Phase == QuestionAsked
	case click.Content.Click.Choice == notice.ChoiceKeys:
		switchToKeys(s, question.Card, click)
		return false
	}
	return answerByClick(s, question, *asked, click.Content.Click)
}

// endQuestion is for a question that the agent no longer asks.
func endQuestion(s *step, question *Question) {
	s.state.askedUntil = s.now
	click := s.inputs().clickOn(question.Card)
	switch {
	case question.Phase == QuestionAsked:
		s.closeCard(question.Card, question.Card.Reply.Closed(whyNotAsked(s, question).With()))
	case question.Phase == QuestionNoteOwed && click != nil && !s.process().isEnding():
		click.becomePrompt(notice.NoteOf(click.Content.Click))
	}
}

// whyNotAsked says what has become of a question that nobody answered in the chat.
func whyNotAsked(s *step, question *Question) chat.Say {
	wasStoppedSince := !s.state.stoppedAt.Before(question.Asked)
	switch {
	case isLettingGo(s):
		return chat.SayLeftAtDesk
	case !s.process().exists(), wasStoppedSince:
		return chat.SayStoppedAsk
	case s.record().Adopted:
		return chat.SayAtDesk
	}
	return chat.SayNotAsked
}

// answerByClick gives the agent the answer that was clicked, for the first time or again.
// It returns false if the click cannot be used.
func answerByClick(s *step, question *Question, asked agent.Question, click chat.Click) (given bool) {
	card := question.Card
	answer, fitsQuestion := notice.ReadAnswer(asked, click)
	if !fitsQuestion {
		s.closeCard(card, card.Reply.Closed(chat.SayOutdated.With()))
		return false
	}
	isRepeat := question.Phase != QuestionAsked
	if isRepeat && !asked.Repeatable {
		return false // the first time may have worked, and this may be another question that looks the same
	}
	if !isRepeat {
		owesNote := answer.Verdict == agent.Allow && answer.Reason != notice.NoteOf(click)
		question.answer(owesNote)
		s.closeCard(card, notice.Answered(card.Reply, click, answer))
		if click.Choice == notice.ChoiceAlways {
			s.state.Grants = append(s.state.Grants, grantsFor(asked)...)
		}
	}
	giveAnswer(s, answer)
	return true
}

// giveAnswer plans an answer. If the agent then waits for something else, the time until the screen card begins anew.
func giveAnswer(s *step, answer agent.Answer) {
	s.do(answer)
	s.state.screenNeededSince = time.Time{}
}

// takeNewQuestion answers a question by a standing rule, or else asks the thread.
func takeNewQuestion(s *step, asked agent.Question) {
	if asked.State == agent.Unreachable {
		return
	}
	allowed, known := checkStandingRules(s, asked)
	if !known {
		return
	}
	if allowed {
		giveAnswer(s, agent.Answer{Question: asked.ID, Verdict: agent.Allow})
		return
	}
	isDialog := asked.Kind == agent.Dialog || asked.Kind == agent.FolderTrust
	concernsOnlyTheDesk := isDialog && !isChatWaiting(s)
	isOnScreenCard := isDialog && s.state.Cards.Screen.isInUse()
	if asked.State == agent.Arriving || concernsOnlyTheDesk || isOnScreenCard {
		return
	}
	nameOf := func(dir string) string { return shortNameOf(s, dir) }
	reply, need := notice.Question(asked, s.record().Workdir, nameOf)
	card := s.newRingingCard(questionTarget(s, asked), need, reply)
	s.state.Cards.Questions = append(s.state.Cards.Questions, Question{ID: asked.ID, Phase: QuestionAsked, Asked: s.now, Card: card})
	s.postCard(card)
}

// checkStandingRules finds out whether a person's grant or the configuration answers a question.
// The configuration trusts a folder within its roots, when botmux itself takes the agent there.
func checkStandingRules(s *step, asked agent.Question) (allowed, known bool) {
	if asked.Kind != agent.FolderTrust {
		isGranted := asked.Grant.Action != "" && slices.Contains(s.state.Grants, grantOf(asked))
		return isGranted, true
	}
	var folder Directory
	switch command := s.inputs().first(isRunningCommand); {
	case command != nil && command.verb() == chat.VerbCd:
		folder, known = checkCd(s, command)
	case s.process().Phase == Starting:
		folder, known = checkPath(s, s.record().Workdir, ".")
	default:
		return false, true
	}
	return folder.Problem == "", known
}
