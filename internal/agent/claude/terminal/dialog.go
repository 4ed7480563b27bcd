package terminal

import (
	"cmp"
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
	// Focus is that option's label with the rows below it, into which a narrow pane wraps it.
	Focus string

	// ListsMessages says that the options are people's messages, as in /rewind.
	ListsMessages bool

	// wholeLabels has each option's label, joined with its wrapped rows as in Focus.
	wholeLabels map[int]string
}

var (
	cursorRow    = regexp.MustCompile(`^ +❯ *[\pL\pN\pP\pS]`)
	optionNumber = regexp.MustCompile(`^\d+\. *`)
	checkbox     = regexp.MustCompile(`^\[.\] `)
	asksForWords = regexp.MustCompile(`^(Type something|Type here|Tell Claude)`)
	costsMoney   = regexp.MustCompile(
		`(?i)upgrade|extra.usage|credit|add funds|\bbuy\b|purchase|\bpay\b|billing|subscri|request more`)
)

func isSelected(line string) bool { return cursorRow.MatchString(line) }

func withoutCursor(line string) string { return strings.Replace(line, "❯", " ", 1) }

// parseDialog finds the row with the cursor, and reads the list of options and the panel around it.
func parseDialog(shown []string) (Dialog, Panel) {
	cursor := lastIndex(shown, isSelected)
	if cursor < 0 {
		return Dialog{}, panelAround(shown, len(shown))
	}
	lines := slices.Clone(shown)
	lines[cursor] = withoutCursor(lines[cursor])
	layout := listLayout{column: indentOf(lines[cursor]), numbered: isNumbered(lines[cursor])}
	isRewind := panelAround(shown, cursor).IsRewind()
	if isRewind && !layout.numbered {
		return parseMessageList(lines, cursor), panelAround(shown, cursor)
	}

	first := cursor
	for first > 0 && layout.contains(lines[first-1]) && !isOptionOne(lines[first]) {
		first--
	}
	end := cursor + 1
	for end < len(lines) && layout.contains(lines[end]) {
		end++
	}

	d := Dialog{wholeLabels: map[int]string{}}
	for i := first; i < end; i++ {
		if i == cursor {
			d.Selected = len(d.Options)
		}
		label := strings.TrimSpace(lines[i])
		if label != "" && layout.isOption(lines[i]) {
			d.wholeLabels[len(d.Options)] = layout.wholeLabel(lines[i:end])
			d.Options = append(d.Options, optionNumber.ReplaceAllString(label, ""))
		}
	}
	d.Focus = layout.wholeLabel(lines[cursor:end])
	// The text stops at the end of the list, because the key hints below it change when the cursor moves.
	top := lastIndex(lines[:first], isPanelTop)
	d.Text = compact(lines[top+1 : end])
	if isRewind {
		d.Text = chosenMessage(d.Text)
	}
	return d, panelAround(shown, first)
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

// wholeLabel returns the label of the option that begins in rows[0], with the rows into which it wraps.
func (l listLayout) wholeLabel(rows []string) string {
	label := optionNumber.ReplaceAllString(strings.TrimSpace(rows[0]), "")
	for _, row := range rows[1:] {
		if indentOf(row) <= l.column || isNumbered(row) {
			break
		}
		label += " " + strings.TrimSpace(row)
	}
	return label
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

func isNumbered(line string) bool { return optionNumber.MatchString(strings.TrimSpace(line)) }

func isOptionOne(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "1. ") }

// trustOptions are the labels of the Yes in the folder trust dialog: at a start, at a start in a git worktree, and after /cd.
var trustOptions = []string{"Yes, I trust this folder", "Yes, I trust this repository", "Yes, move here"}

// Trust returns the option that says yes, if the dialog asks whether to trust a folder.
func (d Dialog) Trust() (int, bool) {
	yes := slices.IndexFunc(d.Options, func(option string) bool {
		return slices.Contains(trustOptions, option)
	})
	isYesOrNo := len(d.Options) == 2
	return yes, yes >= 0 && isYesOrNo
}

// Offered reports whether an option may be chosen from the chat. An option that costs money may not.
func (d Dialog) Offered(option int) bool {
	if option < 0 || option >= len(d.Options) {
		return false
	}
	// What the model asks about may well be an upgrade, but its answer buys nothing.
	isModelsQuestion := slices.ContainsFunc(d.Options, func(label string) bool { return strings.HasPrefix(label, "Type something") })
	return isModelsQuestion || !isPaidFor(cmp.Or(d.wholeLabels[option], d.Options[option]))
}

func isPaidFor(label string) bool {
	// A permission option quotes a command or a path, which may happen to contain a word such as "billing".
	grantsPermission := strings.HasPrefix(label, "Yes, and ")
	return costsMoney.MatchString(label) && !grantsPermission
}

// TakesWords reports whether an option is a field for a person's own words.
func (d Dialog) TakesWords(option int) bool { return asksForWords.MatchString(d.Options[option]) }

// IsOneChoice reports whether choosing one option answers the dialog. In a list of checkboxes it does not.
func (d Dialog) IsOneChoice() bool {
	return len(d.Options) > 0 && !slices.ContainsFunc(d.Options, checkbox.MatchString)
}

// refusal matches the label of the option that refuses a request. An older Claude in a narrow pane draws "N," for "No,".
var refusal = regexp.MustCompile(`^(No$|No[ ,]|N,|Tell Claude|Type here)`)

// isApproval reports whether an option allows just the one request, and changes no rule and no mode.
func isApproval(label string) bool {
	return label == "Yes" || strings.HasPrefix(label, "Yes, manually")
}
