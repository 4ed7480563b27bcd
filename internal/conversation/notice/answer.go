package notice

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
)

// choiceWritten is on no button. It stands for a reply in the chat, whose words are in reasonField.
const choiceWritten chat.Choice = "written"

// maxAnswerShown is how many characters of an answer stay on its card.
const maxAnswerShown = 300

// WrittenReply is the click that a reply in the chat stands for. It never allows anything.
func WrittenReply(by chat.UserID, card chat.CardID, words string) chat.Click {
	return chat.Click{By: by, Card: card, Choice: choiceWritten, Fields: map[string][]string{reasonField: {words}}}
}

// NoteOf returns the words that came with a click on a permission or a plan.
func NoteOf(click chat.Click) string { return click.Field(reasonField) }

// ReadAnswer turns a click on a question's card into the answer. It reports false if the click answers nothing.
func ReadAnswer(question agent.Question, click chat.Click) (agent.Answer, bool) {
	if click.Choice == choiceWritten {
		return readWords(question, NoteOf(click))
	}
	card, _ := Question(question, "", path.Base)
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
	case click.Choice == choiceAllow, click.Choice == choiceEdits, click.Choice == ChoiceAlways:
		answer.Verdict = agent.Allow
		answer.AcceptEdits = click.Choice == choiceEdits
		answer.KeepRules = click.Choice == ChoiceAlways && len(question.Rules) > 0
		if question.AllowTakesWords {
			answer.Reason = NoteOf(click)
		}
	case click.Choice == choiceDeny:
		answer.Verdict = agent.Deny
		answer.Reason = NoteOf(click)
	case click.Choice == choiceCancel:
		answer.Verdict = agent.Cancel
	default:
		answer.Verdict = agent.Choose
		answer.Option, _ = strconv.Atoi(string(click.Choice)) // every other button is an option's
		takesWords := len(pressed.Requires) > 0
		if takesWords {
			answer.Reason = withoutControls(click.Field(wordsField(answer.Option)))
			return answer, answer.Reason != ""
		}
	}
	return answer, true
}

// readWords makes an answer of a reply in the chat. It reports false for a dialog that has no room for words.
func readWords(question agent.Question, words string) (agent.Answer, bool) {
	answer := agent.Answer{Question: question.ID}
	switch question.Kind {
	case agent.Permission, agent.Plan:
		answer.Verdict = agent.Deny
		answer.Reason = words
	case agent.Form:
		answer.Verdict = agent.Fill
		answer.Form = slices.Repeat([]string{words}, len(question.Form)) // the model can tell which part is for which item
	default:
		field := slices.IndexFunc(question.Options, func(option agent.Option) bool { return option.TakesWords })
		if field < 0 {
			return agent.Answer{}, false
		}
		answer.Verdict = agent.Choose
		answer.Option = question.Options[field].Number
		answer.Reason = withoutControls(words)
	}
	return answer, true
}

// readForm returns the answer to each item, which is empty if the item was left out.
func readForm(form []agent.FormItem, click chat.Click) []string {
	answers := make([]string, len(form))
	for i, item := range form {
		picks := click.Fields[pickField(i)]
		if click.Choice != choiceSubmit {
			picks = []string{string(click.Choice)}
		}
		var parts []string
		for _, pick := range picks {
			number, err := strconv.Atoi(pick)
			if err == nil && number >= 0 && number < len(item.Options) {
				parts = append(parts, item.Options[number].Label)
			}
		}
		if own := click.Field(ownField(i)); own != "" {
			parts = append(parts, own)
		}
		answers[i] = strings.Join(parts, ", ")
	}
	return answers
}

// Answered is the last form of a question's card: one line that says who answered what.
func Answered(card chat.Reply, click chat.Click, answer agent.Answer) chat.Reply {
	who := chat.Arg{Person: click.By}
	words := cmp.Or(NoteOf(click), answer.Reason, strings.Join(answer.Form, "; "))
	shown := chat.Text(chat.OneLine(words, maxAnswerShown))
	switch {
	case click.Choice == choiceWritten && answer.Verdict == agent.Deny:
		return card.Closed(chat.SayWroteInstead.With(who, shown))
	case click.Choice == choiceWritten, answer.Verdict == agent.Fill:
		return card.Closed(chat.SayAnswered.With(who, shown))
	case words == "":
		return card.Closed(card.Chosen(click))
	}
	return card.Closed(chat.SaySeries.With(chat.Arg{Phrase: card.Chosen(click)}, shown))
}
