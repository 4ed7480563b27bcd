package terminal

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// Dialog is a question on the screen. The zero value is none.
type Dialog struct {
	// Text is all of it, without the cursor: it is the same wherever that stands.
	Text     string
	Options  []string
	Selected int
}

var (
	cursorRow = regexp.MustCompile(`^ +❯ +[\pL\pN\pP\pS]`)
	numbered  = regexp.MustCompile(`^\d+\. +`)
	keyHint   = regexp.MustCompile(`(?i)\b(enter|esc|tab|space|ctrl\+\w) to \w`)
	paid      = regexp.MustCompile(`(?i)upgrade|extra.usage|credit|add funds|\bbuy\b|purchase|\bpay\b|billing|subscri|request more`)
)

func isSelected(line string) bool { return cursorRow.MatchString(line) }

func isDialogTop(line string) bool { return isRule(line) || strings.HasPrefix(line, "▔▔▔") }

func parseDialog(lines []string) Dialog {
	at := lastIndex(lines, isSelected)
	if at < 0 {
		return Dialog{}
	}
	lines = slices.Clone(lines)
	lines[at] = strings.Replace(lines[at], "❯", " ", 1)
	indent := func(i int) int {
		return utf8.RuneCountInString(lines[i]) - utf8.RuneCountInString(strings.TrimLeft(lines[i], " "))
	}
	label := func(i int) string { return strings.TrimSpace(lines[i]) }
	column, counted := indent(at), numbered.MatchString(label(at))

	// Options stand in one column, with their notes further right. Numbered ones may have gaps between them.
	isOption := func(i int) bool { return indent(i) == column && numbered.MatchString(label(i)) == counted }
	inList := func(i int) bool {
		if label(i) == "" || isRule(label(i)) {
			return counted
		}
		return indent(i) > column || isOption(i) && !keyHint.MatchString(label(i))
	}
	first := at
	for first > 0 && inList(first-1) && !strings.HasPrefix(label(first), "1. ") {
		first--
	}
	var d Dialog
	for i := first; i < len(lines) && (i <= at || inList(i)); i++ {
		if i == at {
			d.Selected = len(d.Options)
		}
		if label(i) != "" && isOption(i) {
			d.Options = append(d.Options, numbered.ReplaceAllString(label(i), ""))
		}
	}
	top := lastIndex(lines[:first], isDialogTop)
	// The hints below change with the cursor.
	end := at + 1
	for end < len(lines) && inList(end) {
		end++
	}
	d.Text = compact(lines[top+1 : end])
	return d
}

// Trust returns the option that trusts a folder, if that is what the dialog asks.
func (d Dialog) Trust() (int, bool) {
	i := slices.IndexFunc(d.Options, func(o string) bool { return o == "Yes, I trust this folder" || o == "Yes, move here" })
	return i, i >= 0 && len(d.Options) == 2
}

// Offered reports whether an option may be chosen from the chat. One that costs money may not.
// A permission's options quote commands and paths, whatever words those have.
func (d Dialog) Offered(option int) bool {
	if option < 0 || option >= len(d.Options) {
		return false
	}
	return !paid.MatchString(d.Options[option]) || strings.HasPrefix(d.Options[option], "Yes, and ")
}
