package notice

import (
	"slices"
	"strconv"
	"strings"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
)

// The choices on a question's card. The buttons of its options have their numbers as choices.
const (
	choiceAllow  chat.Choice = "allow"
	choiceDeny   chat.Choice = "deny"
	choiceSubmit chat.Choice = "submit"
	choiceCancel chat.Choice = "escape"
	// ChoiceAlways allows the request, and all that its grant covers from now on.
	ChoiceAlways chat.Choice = "always"
	// ChoiceKeys answers nothing, and asks for the screen with its keys.
	ChoiceKeys chat.Choice = "keys"
)

const reasonField = "reason"

// rowOfPlainOptions has the options of a dialog that need no words. They stand above the field of one that does.
const rowOfPlainOptions chat.ButtonRow = 1

// Each item of a form has two fields: for the options that are picked, and for the person's own words.
func pickField(item int) string { return "pick" + strconv.Itoa(item) }
func ownField(item int) string  { return "own" + strconv.Itoa(item) }

// wordsField has the words for an option of a dialog.
func wordsField(option int) string { return "words" + strconv.Itoa(option) }

func button(label chat.Say, tone chat.Tone, choice chat.Choice) chat.Button {
	return chat.Button{Label: label.With(), Tone: tone, Choice: choice}
}

func optionButton(label string, number int) chat.Button {
	return chat.Button{Label: chat.Verbatim(label), Choice: chat.Choice(strconv.Itoa(number))}
}

// Question returns the card of a question, and who may answer it.
func Question(question agent.Question) (chat.Reply, chat.Need) {
	card, need := cardOfKind(question)
	if question.Asker != "" {
		card.Title = chat.SayAskedBy.With(shortLine(question.Asker), chat.Arg{Phrase: card.Title})
	}
	return card, need
}

func cardOfKind(question agent.Question) (chat.Reply, chat.Need) {
	switch question.Kind {
	case agent.Permission:
		return permissionCard(question), chat.NeedApprover
	case agent.Plan:
		return planCard(question), chat.NeedApprover
	case agent.Form:
		return formCard(question.Form), chat.NeedUser
	default:
		return dialogCard(question), chat.NeedApprover
	}
}

func permissionCard(question agent.Question) chat.Reply {
	tool := chat.Text(question.Tool)
	card := chat.Reply{
		Title:   chat.SayAskTool.With(tool),
		Tone:    chat.ToneAsk,
		Blocks:  question.Details,
		Fields:  []chat.Field{{Name: reasonField, Label: chat.SayReason.With()}},
		Buttons: []chat.Button{button(chat.SayAllow, chat.ToneGood, choiceAllow), button(chat.SayDeny, chat.ToneBad, choiceDeny)},
	}
	switch question.Grant.Scope {
	case agent.SameCommand:
		card = card.Add(chat.SayAlwaysCommand)
	case agent.SameFile:
		card = card.Add(chat.SayAlwaysFile)
	case agent.SameTool:
		card = card.Add(chat.SayAlwaysTool, tool)
	default:
		return card
	}
	card.Buttons = slices.Insert(card.Buttons, 1, button(chat.SayAllowAlways, "", ChoiceAlways))
	return card
}

func planCard(question agent.Question) chat.Reply {
	return chat.Reply{
		Title:   chat.SayAskPlan.With(),
		Tone:    chat.ToneAsk,
		Blocks:  question.Details,
		Fields:  []chat.Field{{Name: reasonField, Label: chat.SayFeedback.With()}},
		Buttons: []chat.Button{button(chat.SayApprove, chat.ToneGood, choiceAllow), button(chat.SayKeepPlanning, "", choiceDeny)},
	}
}

func dialogCard(question agent.Question) chat.Reply {
	card := chat.Reply{Title: chat.SayAskDialog.With(), Tone: chat.ToneAsk, Blocks: question.Details}
	for _, option := range question.Options {
		choose := optionButton(option.Label, option.Number)
		if option.TakesWords {
			field := wordsField(option.Number)
			card.Fields = append(card.Fields, chat.Field{Name: field, Label: chat.SayWordsFor.With(chat.Text(option.Label))})
			choose.Requires = [][]string{{field}}
		} else {
			choose.Row = rowOfPlainOptions
		}
		card.Buttons = append(card.Buttons, choose)
	}
	card.Buttons = append(card.Buttons, button(chat.SayEscape, "", choiceCancel), button(chat.SayUseKeys, "", ChoiceKeys))
	return card
}

// isOneTap reports whether a form has one question with one answer. Its options are then buttons.
func isOneTap(form []agent.FormItem) bool { return len(form) == 1 && !form[0].Multiple }

func formCard(form []agent.FormItem) chat.Reply {
	card := chat.Reply{Title: chat.SayAskQuestion.With(), Tone: chat.ToneAsk}
	send := button(chat.SaySend, "", choiceSubmit)
	for i, item := range form {
		lines := []string{item.Text}
		var labels []string
		var buttons []chat.Button
		for number, option := range item.Options {
			lines = append(lines, strings.TrimSuffix("• "+option.Label+": "+option.Description, ": "))
			labels = append(labels, option.Label)
			buttons = append(buttons, optionButton(option.Label, number))
		}
		block := chat.Block{Phrase: chat.Verbatim(strings.Join(lines, "\n"))}
		if isOneTap(form) {
			block.Buttons = buttons
		} else {
			card.Fields = append(card.Fields, chat.Field{Name: pickField(i), Label: chat.Verbatim(item.Text), Options: labels, Multi: item.Multiple})
		}
		card.Blocks = append(card.Blocks, block)
		card.Fields = append(card.Fields, chat.Field{Name: ownField(i), Label: chat.SayOwnAnswer.With()})
		send.Requires = append(send.Requires, []string{pickField(i), ownField(i)})
	}
	card.Buttons = []chat.Button{send}
	return card
}

// ReadAnswer turns a click on a question's card into the answer. It reports false if the click answers nothing.
func ReadAnswer(question agent.Question, click chat.Click) (agent.Answer, bool) {
	card, _ := Question(question)
	pressed, isOffered := card.Button(click.Choice)
	if !isOffered || click.Choice == ChoiceKeys {
		return agent.Answer{}, false
	}
	answer := agent.Answer{Question: question.ID}
	switch {
	case question.Kind == agent.Form:
		answer.Verdict = agent.Fill
		answer.Form = readForm(question.Form, click)
		return answer, !slices.Contains(answer.Form, "")
	case click.Choice == choiceAllow, click.Choice == ChoiceAlways:
		answer.Verdict = agent.Allow
	case click.Choice == choiceDeny:
		answer.Verdict = agent.Deny
		answer.Reason = click.Field(reasonField)
	case click.Choice == choiceCancel:
		answer.Verdict = agent.Cancel
	default:
		answer.Verdict = agent.Choose
		answer.Option, _ = strconv.Atoi(string(click.Choice)) // every other button is an option's
		if takesWords := len(pressed.Requires) > 0; takesWords {
			answer.Reason = oneLine(click.Field(wordsField(answer.Option)))
			return answer, answer.Reason != ""
		}
	}
	return answer, true
}

// readForm returns the answer to each item, which is empty if the item was left out.
func readForm(form []agent.FormItem, click chat.Click) []string {
	answers := make([]string, len(form))
	for i, item := range form {
		picks, own := click.Fields[pickField(i)], click.Field(ownField(i))
		if click.Choice != choiceSubmit {
			picks = []string{string(click.Choice)}
			own = ""
		}
		var parts []string
		for _, pick := range picks {
			number, err := strconv.Atoi(pick)
			if err == nil && number >= 0 && number < len(item.Options) {
				parts = append(parts, item.Options[number].Label)
			}
		}
		if own != "" {
			parts = append(parts, own)
		}
		answers[i] = strings.Join(parts, ", ")
	}
	return answers
}

// Answered is the last form of a question's card: who chose what, and the words that they added.
func Answered(card chat.Reply, click chat.Click, answer agent.Answer) chat.Reply {
	closed := card.Closed(card.Chosen(click))
	words := answer.Reason
	if click.Choice == choiceSubmit {
		words = strings.Join(answer.Form, "; ")
	}
	if words != "" {
		closed.Blocks = slices.Insert(closed.Blocks, 1, chat.Block{Phrase: chat.Verbatim(words)})
	}
	return closed
}
