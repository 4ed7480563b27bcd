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

// The choices on a question's card. The buttons of its options have their numbers as choices.
const (
	choiceAllow  chat.Choice = "allow"
	choiceEdits  chat.Choice = "edits" // allows the request, and every edit from now on
	choiceDeny   chat.Choice = "deny"
	choiceSubmit chat.Choice = "submit"
	choiceCancel chat.Choice = "escape"
	// ChoiceAlways allows the request, and all that its grant or its rules cover from now on.
	ChoiceAlways chat.Choice = "always"
	// ChoiceKeys answers nothing, and asks for the screen with its keys.
	ChoiceKeys chat.Choice = "keys"
)

const (
	// maxSubject is how many characters of a command or a name stand in a title or on a button.
	maxSubject = 40
	// maxLead is how many bytes of the text before a question are on its card. All of it comes with the answer.
	maxLead = 8000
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

// Question returns the card of a question, and who may answer it. workdir is the conversation's
// directory, and nameOf says what people call a directory.
func Question(question agent.Question, workdir string, nameOf func(dir string) string) (chat.Reply, chat.Need) {
	card, need := cardOfKind(question, workdir, nameOf)
	card.Tone = chat.ToneAsk
	if question.Asker != "" {
		card.Title = chat.SayAskedBy.With(shortLine(question.Asker), chat.Arg{Phrase: card.Title})
	}
	if question.Lead != "" {
		card.Blocks = slices.Insert(slices.Clone(card.Blocks), 0, chat.Block{Markdown: lastLines(question.Lead, maxLead)})
	}
	return card, need
}

func cardOfKind(question agent.Question, workdir string, nameOf func(dir string) string) (chat.Reply, chat.Need) {
	switch question.Kind {
	case agent.Permission:
		return permissionCard(question, workdir, nameOf), chat.NeedApprover
	case agent.Plan:
		return planCard(question), chat.NeedApprover
	case agent.Form:
		return formCard(question.Form), chat.NeedUser
	default:
		return dialogCard(question), chat.NeedApprover
	}
}

// requestWords has the title of each kind of request. For those about one file, it also has the label of the "always" button.
var requestWords = map[agent.Action]struct{ title, grantForFile chat.Say }{
	agent.RunCommand:  {title: chat.SayAskCommand},
	agent.EditFile:    {title: chat.SayAskEdit, grantForFile: chat.SayGrantEdit},
	agent.ChangeFiles: {title: chat.SayAskChange},
	agent.WriteFile:   {title: chat.SayAskWrite, grantForFile: chat.SayGrantWrite},
	agent.ReadFile:    {title: chat.SayAskRead, grantForFile: chat.SayGrantRead},
	agent.FetchPage:   {title: chat.SayAskFetch},
	agent.UseTool:     {title: chat.SayAskUse},
}

// subjectAndPlace names what a request is about, and the directory where it happens. That of a file
// outside the conversation's directory is given in full, so that it is not taken for the project's.
func subjectAndPlace(question agent.Question, workdir string, nameOf func(dir string) string) (subject, place string) {
	subject = question.Request.Subject
	isFile := requestWords[question.Request.Action].grantForFile != ""
	if !isFile {
		return chat.OneLine(subject, maxSubject), nameOf(cmp.Or(question.Grant.Directory, workdir))
	}
	place = path.Dir(subject)
	if strings.HasPrefix(path.Clean(subject), workdir+"/") {
		place = nameOf(workdir)
	}
	return chat.OneLine(path.Base(subject), maxSubject), place
}

func permissionCard(question agent.Question, workdir string, nameOf func(dir string) string) chat.Reply {
	subject, place := subjectAndPlace(question, workdir, nameOf)
	card := chat.Reply{
		Title:   requestWords[question.Request.Action].title.With(chat.Text(subject), chat.Text(place)),
		Blocks:  question.Details,
		Fields:  []chat.Field{{Name: reasonField, Label: chat.SayNoteOrDeny.With()}},
		Buttons: []chat.Button{button(chat.SayAllow, chat.ToneGood, choiceAllow)},
	}
	always := grantLabel(question, subject)
	if always.Say == chat.SayGrantRules {
		var shown []string
		for _, rule := range question.Rules {
			shown = append(shown, rule.Shown)
		}
		card = card.Add(chat.SayGrantLasts).AddCode(strings.Join(shown, "\n"))
	}
	if always.Say != "" {
		card.Buttons = append(card.Buttons, chat.Button{Label: always, Choice: ChoiceAlways})
	}
	if question.OffersEdits {
		card.Buttons = append(card.Buttons, button(chat.SayAcceptEdits, "", choiceEdits))
	}
	card.Buttons = append(card.Buttons, button(chat.SayDeny, chat.ToneBad, choiceDeny))
	return card
}

// grantLabel says what ChoiceAlways would allow. It is zero if there is no such choice.
func grantLabel(question agent.Question, subject string) chat.Phrase {
	rules := question.Rules
	switch {
	case len(rules) == 1 && chat.OneLine(rules[0].Shown, maxSubject) == rules[0].Shown:
		return chat.SayGrantNamed.With(chat.Text(rules[0].Shown))
	case len(rules) > 0:
		return chat.SayGrantRules.With()
	case question.Grant.Scope == agent.SameCommand:
		return chat.SayGrantCommand.With()
	case question.Grant.Scope == agent.SameFile:
		return requestWords[question.Request.Action].grantForFile.With(chat.Text(subject))
	case question.Grant.Scope == agent.SameTool && question.Request.Action == agent.UseTool:
		return chat.SayGrantNamed.With(chat.Text(subject))
	}
	return chat.Phrase{}
}

func planCard(question agent.Question) chat.Reply {
	card := chat.Reply{
		Title:   chat.SayAskPlan.With(),
		Blocks:  question.Details,
		Fields:  []chat.Field{{Name: reasonField, Label: chat.SayNoteOrReplan.With()}},
		Buttons: []chat.Button{button(chat.SayApprove, chat.ToneGood, choiceAllow), button(chat.SayKeepPlanning, "", choiceDeny)},
	}
	if question.OffersEdits {
		card.Buttons = slices.Insert(card.Buttons, 0, button(chat.SayApproveEdits, chat.ToneGood, choiceEdits))
	}
	return card
}

func dialogCard(question agent.Question) chat.Reply {
	card := chat.Reply{Title: cmp.Or(question.Heading, chat.SayAskDialog).With(), Blocks: question.Details}
	for _, option := range question.Options {
		choose := optionButton(option.Label, option.Number)
		if option.Meaning != "" {
			choose.Label = option.Meaning.With()
		}
		if option.TakesWords {
			field := wordsField(option.Number)
			card.Fields = append(card.Fields, chat.Field{Name: field, Label: chat.SayWordsFor.With(chat.Text(option.Label))})
			choose.Requires = [][]string{{field}}
		} else {
			choose.Row = rowOfPlainOptions
		}
		card.Buttons = append(card.Buttons, choose)
	}
	card.Buttons = append(card.Buttons, button(chat.SayEscape, "", choiceCancel))
	if question.Heading == "" {
		card.Buttons = append(card.Buttons, button(chat.SayUseKeys, "", ChoiceKeys))
	}
	return card
}

// isOneTap reports whether a form has one question with one answer. Its options are then buttons.
func isOneTap(form []agent.FormItem) bool { return len(form) == 1 && !form[0].Multiple }

func formCard(form []agent.FormItem) chat.Reply {
	card := chat.Reply{Title: chat.SayAskQuestion.With()}
	send := button(chat.SaySend, "", choiceSubmit)
	for i, item := range form {
		lines := []string{item.Text}
		var labels []string
		for _, option := range item.Options {
			lines = append(lines, strings.TrimSuffix("• "+option.Label+": "+option.Description, ": "))
			labels = append(labels, option.Label)
		}
		card = card.Add(chat.SayVerbatim, chat.Text(strings.Join(lines, "\n")))
		send.Requires = append(send.Requires, []string{pickField(i), ownField(i)})
		if isOneTap(form) {
			card.Fields = []chat.Field{{Name: ownField(i), Label: chat.SayWriteAnswer.With()}}
			card.Buttons = optionButtons(labels) // they submit the field too, so that its words are not lost
			continue
		}
		card.Fields = append(card.Fields,
			chat.Field{Name: pickField(i), Label: chat.Verbatim(item.Text), Options: labels, Multi: item.Multiple},
			chat.Field{Name: ownField(i), Label: chat.SayOwnAnswer.With()})
	}
	card.Buttons = append(card.Buttons, send)
	return card
}

func optionButtons(labels []string) []chat.Button {
	var buttons []chat.Button
	for number, label := range labels {
		option := optionButton(label, number)
		option.Tone = chat.ToneAsk
		buttons = append(buttons, option)
	}
	return buttons
}
