package secret

import (
	"slices"
	"strings"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
)

// HideInReport goes through every text of a report that may be posted. The report is not yet shared with anyone.
func (m Mask) HideInReport(report *agent.Report) {
	report.Terminal.Text = m.Screen(report.Terminal.Text)
	m.HideInTurn(report.Turn)
	for i := range report.Events {
		event := &report.Events[i]
		event.Text = m.Text(event.Text)
		m.HideInTurn(event.Turn)
	}
	for i := range report.Tasks {
		report.Tasks[i].Name = m.Screen(report.Tasks[i].Name) // it may be cut short
	}
	for i := range report.Timers {
		report.Timers[i].Prompt = m.Screen(report.Timers[i].Prompt) // so may this
	}
	for i := range report.Questions {
		m.hideInQuestion(&report.Questions[i])
	}
}

// HideInTurn does the same for a turn, which may be nil.
func (m Mask) HideInTurn(turn *agent.Turn) {
	if turn == nil {
		return
	}
	turn.Text = m.Text(turn.Text)
	turn.Work.Step = m.Text(turn.Work.Step)
	turn.Work.Words.Text = m.Text(turn.Work.Words.Text)
	for i := range turn.Passages {
		turn.Passages[i].Text = m.Text(turn.Passages[i].Text)
	}
	for i := range turn.Work.Todos {
		turn.Work.Todos[i].Text = m.Text(turn.Work.Todos[i].Text)
	}
	for i := range turn.OtherPrompts {
		turn.OtherPrompts[i] = m.Text(turn.OtherPrompts[i])
	}
}

func (m Mask) hideInQuestion(question *agent.Question) {
	question.Asker = m.Screen(question.Asker)
	question.Lead = m.Text(question.Lead)
	question.Request.Subject = m.Text(question.Request.Subject)
	for i := range question.Rules {
		question.Rules[i].Shown = m.Text(question.Rules[i].Shown)
	}
	hide := m.Text
	if question.Kind == agent.Dialog {
		hide = m.Screen
	}
	for i := range question.Details {
		block := &question.Details[i]
		block.Code = hide(block.Code)
		block.Markdown = hide(block.Markdown)
		if block.Phrase.Say == chat.SayVerbatim {
			block.Phrase = chat.Verbatim(hide(block.Phrase.Args[0].Text))
		}
	}
	optionLists := [][]agent.Option{question.Options}
	for i := range question.Form {
		question.Form[i].Text = hide(question.Form[i].Text)
		optionLists = append(optionLists, question.Form[i].Options)
	}
	for _, options := range optionLists {
		for i := range options {
			options[i].Label = hide(options[i].Label)
			options[i].Description = hide(options[i].Description)
		}
	}
}

// Rows is Screen for rows with styles. A secret may span styles and rows, so a row that is not as it was loses its styles.
func (m Mask) Rows(rows [][]chat.StyledText) [][]chat.StyledText {
	lines := make([]string, len(rows))
	for i, row := range rows {
		for _, span := range row {
			lines[i] += span.Text
		}
	}
	var shown [][]chat.StyledText
	for i, line := range strings.Split(m.Screen(strings.Join(lines, "\n")), "\n") {
		row := []chat.StyledText{{Text: line}}
		if distance := slices.Index(lines[i:], line); distance >= 0 { // the mask may have joined rows above it
			row = rows[i+distance]
		}
		shown = append(shown, row)
	}
	return shown
}
