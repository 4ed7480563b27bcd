package conversation

import (
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/conversation/notice"
)

// settle gives an input its outcome. The front is told, if the input is a message.
func (s *step) settle(input *Input, outcome chat.Outcome) { s.settleWithAnswer(input, outcome, "") }

// settleWithAnswer also hands the agent's answer to the front.
func (s *step) settleWithAnswer(input *Input, outcome chat.Outcome, answer string) {
	if input.isMessage() {
		s.report(chat.Result{Input: input.Key(), Outcome: outcome, Answer: answer})
	}
	if input.isCommand() && outcome == chat.Obeyed {
		noteCarriedOut(s, input)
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
