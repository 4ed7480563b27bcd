package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

var options = []string{"Yes", "Yes, and switch to auto mode · auto mode handles these prompts for you", "No"}

var optionNo = len(options) - 1

// dialog asks for the permission to run a command. While the box holds text, it waits and keys go to the box.
type dialog struct {
	command      string
	fromSubagent bool
	selected     int
	// amending says that Tab has opened the row of No for a reason.
	amending bool
	reason   string
	answer   chan verdict
}

// verdict is a person's answer. A No without a reason ends the main agent's turn.
type verdict struct {
	allowed bool
	reason  string
}

// askPermission waits for a person's answer to a dialog. Only sleep runs without one.
func (s *standin) askPermission(command string, fromSubagent bool) verdict {
	if strings.HasPrefix(command, "sleep ") {
		return verdict{allowed: true}
	}
	answer := make(chan verdict, 1)
	s.dialogs = append(s.dialogs, &dialog{command: command, fromSubagent: fromSubagent, answer: answer})
	s.show()
	s.Unlock()
	defer s.Lock()
	return <-answer
}

func (s *standin) pressInDialog(key string) {
	d := s.dialogs[0]
	text, isPaste := pasted(key)
	switch {
	case key == keyEnter:
		s.closeDialog(verdict{allowed: d.selected != optionNo, reason: strings.TrimSpace(d.reason)})
	case key == keyEscape:
		s.closeDialog(verdict{})
	case key == keyDown:
		d.moveTo((d.selected + 1) % len(options))
	case key == keyUp:
		d.moveTo((d.selected + len(options) - 1) % len(options))
	case key == keyTab && d.selected == optionNo:
		d.amending = !d.amending
	case d.amending && key == keyBackspace && d.reason != "":
		characters := []rune(d.reason)
		d.reason = string(characters[:len(characters)-1])
	case d.amending && (isPaste || isCharacter(key)):
		d.reason += text
	}
}

// moveTo selects an option. The row of No stays open only if it holds a reason.
func (d *dialog) moveTo(option int) {
	d.selected = option
	d.amending = option == optionNo && d.reason != ""
}

func (s *standin) closeDialog(v verdict) {
	s.dialogs[0].answer <- v
	s.dialogs = s.dialogs[1:]
	s.answered++
	if len(s.dialogs) == 0 {
		s.answered = 0
	}
}

// dialogRows draws the first dialog. If the box holds text, that shows below it and the dialog has no cursor.
func (s *standin) dialogRows(pane size) []string {
	d := s.dialogs[0]
	rows := d.heading(pane, s.answered+1, s.answered+len(s.dialogs))
	needed := 0 // the rows up to the end of the selected option
	for option := range options {
		cursor := " "
		isSelected := option == d.selected && s.box.isEmpty()
		if isSelected {
			cursor = "❯"
		}
		rows = append(rows, pane.paragraph(fmt.Sprintf(" %s %d. ", cursor, option+1), d.label(option))...)
		if isSelected {
			needed = len(rows)
		}
	}

	below := pane.paragraph(" ", d.hint())
	if !s.box.isEmpty() {
		below = append([]string{"  Send or clear your message to answer · ctrl+s to stash"}, s.box.rows(pane)...)
	}
	room := max(0, pane.rows-len(below)-1)
	switch {
	case len(rows) <= room:
		return slices.Concat(rows, []string{""}, below)
	case needed <= room:
		return slices.Concat(rows[:room], []string{fmt.Sprintf(" ↓ %d more lines", len(rows)-room)}, below)
	}
	return slices.Concat(rows[needed-room:needed], []string{fmt.Sprintf(" ↑ %d more lines", needed-room)}, below)
}

// heading draws all that is above the options, for the dialog with this number among some that are open together.
func (d *dialog) heading(pane size, number, of int) []string {
	title := "Bash command"
	if d.fromSubagent {
		title += " · from the " + subagentType + " agent"
	}
	if of > 1 {
		title += fmt.Sprintf("   %d of %d", number, of)
	}
	dashes := []string{strings.Repeat("╌", pane.columns)}
	return slices.Concat(
		[]string{pane.rule("")},
		pane.paragraph(" ", title+"\nRun shell command"),
		dashes,
		pane.paragraph(" ", d.command),
		dashes,
		pane.paragraph(" ", "Do you want to proceed?"),
	)
}

func (d *dialog) label(option int) string {
	if option == optionNo && (d.amending || d.reason != "") {
		return "No, " + cmp.Or(d.reason, "and tell Claude what to do differently")
	}
	return options[option]
}

func (d *dialog) hint() string {
	var keys []string
	if !d.amending {
		keys = append(keys, "tab to amend")
	}
	if d.fromSubagent {
		keys = append(keys, "ctrl+x ctrl+k twice to stop background agents")
	}
	return strings.Join(append(keys, "esc to cancel"), " · ")
}
