package terminal

import (
	"regexp"
	"slices"
	"strings"
)

// Dialog is a multiple-choice question on Claude's screen. The zero value means that there is none.
type Dialog struct {
	// Text is the question with its options. The cursor is left out, so Text does not change when the cursor moves.
	Text    string
	Options []string
	// Selected is the index of the option under the cursor.
	Selected int
}

var (
	cursorRow    = regexp.MustCompile(`^ +❯ +[\pL\pN\pP\pS]`)
	optionNumber = regexp.MustCompile(`^\d+\. +`)
	keyHint      = regexp.MustCompile(`(?i)\b(enter|esc|tab|space|ctrl\+\w) to \w`)
	costsMoney   = regexp.MustCompile(
		`(?i)upgrade|extra.usage|credit|add funds|\bbuy\b|purchase|\bpay\b|billing|subscri|request more`)
)

func isSelected(line string) bool { return cursorRow.MatchString(line) }

func isDialogTop(line string) bool { return isRule(line) || strings.HasPrefix(line, "▔▔▔") }

// parseDialog finds the row with the cursor, and reads the list of options around it.
func parseDialog(lines []string) Dialog {
	cursor := lastIndex(lines, isSelected)
	if cursor < 0 {
		return Dialog{}
	}
	lines = slices.Clone(lines)
	lines[cursor] = strings.Replace(lines[cursor], "❯", " ", 1)
	layout := listLayout{column: indentOf(lines[cursor]), numbered: isNumbered(lines[cursor])}

	first := cursor
	for first > 0 && layout.contains(lines[first-1]) && !isOptionOne(lines[first]) {
		first--
	}
	end := cursor + 1
	for end < len(lines) && layout.contains(lines[end]) {
		end++
	}

	var d Dialog
	for i := first; i < end; i++ {
		if i == cursor {
			d.Selected = len(d.Options)
		}
		label := strings.TrimSpace(lines[i])
		if label != "" && layout.isOption(lines[i]) {
			d.Options = append(d.Options, optionNumber.ReplaceAllString(label, ""))
		}
	}
	// The text stops at the end of the list, because the key hints below it change when the cursor moves.
	top := lastIndex(lines[:first], isDialogTop)
	d.Text = compact(lines[top+1 : end])
	return d
}

// listLayout is how a dialog draws its options. They all start in one column, and either all or none have a number.
type listLayout struct {
	column   int
	numbered bool
}

func (l listLayout) isOption(line string) bool {
	return indentOf(line) == l.column && isNumbered(line) == l.numbered
}

// contains reports whether a row can be part of the list: an option, a note on an option, or a gap between options.
func (l listLayout) contains(line string) bool {
	label := strings.TrimSpace(line)
	if label == "" || isRule(label) {
		return l.numbered // only numbered lists have gaps
	}
	if indentOf(line) > l.column {
		return true // a note
	}
	return l.isOption(line) && !keyHint.MatchString(label)
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

func isNumbered(line string) bool { return optionNumber.MatchString(strings.TrimSpace(line)) }

func isOptionOne(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "1. ") }

// Trust returns the option that says yes, if the dialog asks whether to trust a folder.
func (d Dialog) Trust() (int, bool) {
	yes := slices.IndexFunc(d.Options, func(option string) bool {
		return option == "Yes, I trust this folder" || option == "Yes, move here"
	})
	isYesOrNo := len(d.Options) == 2
	return yes, yes >= 0 && isYesOrNo
}

// Offered reports whether an option may be chosen from the chat. An option that costs money may not.
func (d Dialog) Offered(option int) bool {
	if option < 0 || option >= len(d.Options) {
		return false
	}
	label := d.Options[option]
	// A permission option quotes a command or a path, which may happen to contain a word such as "billing".
	grantsPermission := strings.HasPrefix(label, "Yes, and ")
	return grantsPermission || !costsMoney.MatchString(label)
}
