package conversation

import (
	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/conversation/notice"
)

// takeWrittenReply makes a click of the first message that was written in reply to a question's card.
// It leaves a subagent's question alone: whoever writes meanwhile is talking to the agent itself.
func takeWrittenReply(s *step, question *Question, asked agent.Question) {
	takesReply := question.Phase == QuestionAsked && asked.State == agent.Waiting && asked.Asker == ""
	if !takesReply || s.inputs().clickOn(question.Card) != nil || s.process().isEnding() {
		return
	}
	reply := s.inputs().first(func(i Input) bool {
		mayChoose := asked.Kind != agent.Dialog || i.Content.From.MayApprove() // anyone may say no, or answer a question
		return mayChoose && i.isOnlyWords() && i.Content.WrittenAt().After(question.Asked)
	})
	if reply == nil {
		return
	}
	click := notice.WrittenReply(reply.Content.From.User, question.Card.ID, reply.Content.Text)
	if _, isAnswer := notice.ReadAnswer(asked, click); isAnswer {
		noteCarriedOut(s, reply)
		s.report(chat.Result{Input: reply.Key(), Outcome: chat.OnCard})
		reply.becomeClick(click)
	}
}
