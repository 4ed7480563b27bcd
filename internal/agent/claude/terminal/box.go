package terminal

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// boxStart matches the first row of the box. Its prompt sign is "!" in shell mode.
	boxStart = regexp.MustCompile(`^[❯!](\x{a0}| ?$)`)
	// hiddenRows matches the note, as in a rule, that there is more than is shown.
	hiddenRows = regexp.MustCompile(`[↑↓] ?\d+ more`)
	// dialogHint matches the words below a dialog. No footer of the box has them.
	dialogHint = regexp.MustCompile(`(?i)\b(enter to \w|esc to (cancel|close|exit|reject|go back))`)
	// argumentHint matches a command followed by Claude's hint about its arguments.
	// The hint is grey rather than dim, so it has to be recognised by its text.
	argumentHint = regexp.MustCompile(`^(/[\w-]+)  [\[<][^\n]*$`)
)

// boxPlace is where the input box is: from the row first up to, and not including, the row end.
type boxPlace struct {
	first, end int
	scrolled   bool
}

// findBox finds the lowest input box. It lies between two rules, but in a small pane either may be off the screen.
func findBox(lines []string) (box boxPlace, found bool) {
	for first := range slices.Backward(lines) {
		box, found = boxFrom(lines, first)
		if found {
			return box, !hasDialog(lines[box.end:])
		}
	}
	return boxPlace{}, false
}

// boxFrom reads a box whose text begins in the row first, if there is one.
func boxFrom(lines []string, first int) (box boxPlace, found bool) {
	end := first + 1
	for end < len(lines) && continuesBox(lines[end]) {
		end++
	}
	hasBottomRule := end < len(lines) && isRule(lines[end])
	hasPromptSign := boxStart.MatchString(lines[first])
	box = boxPlace{first: first, end: end, scrolled: hasBottomRule && hiddenRows.MatchString(lines[end])}

	if first == 0 {
		box.scrolled = box.scrolled || !hasPromptSign
		isEndOfBox := hasBottomRule && continuesBox(lines[first]) && hasOnlyFooter(lines[end+1:])
		return box, hasBottomRule && hasPromptSign || isEndOfBox
	}
	top := lines[first-1]
	hidesStart := hiddenRows.MatchString(top)
	box.scrolled = box.scrolled || hidesStart
	isClosed := hasBottomRule || end == len(lines)
	return box, isTopRule(top) && (hasPromptSign || hidesStart) && isClosed
}

// isTopRule allows for the session's name, which can take up all but the end of the box's top rule.
func isTopRule(line string) bool { return isRule(line) || strings.HasSuffix(line, " ─") }

func continuesBox(line string) bool { return line == "" || strings.HasPrefix(line, "  ") }

// hasOnlyFooter tells the rows below a box from a panel, whose top rule looks like the box's bottom one.
func hasOnlyFooter(below []string) bool {
	isOfPanel := func(line string) bool { return !continuesBox(line) || dialogHint.MatchString(line) || isSelected(line) }
	return !slices.ContainsFunc(below, isOfPanel)
}

// hasDialog reports whether the rows below a box hold a dialog, and not just a status line that has a "❯".
func hasDialog(below []string) bool {
	cursor := lastIndex(below, isSelected)
	if cursor < 0 {
		return false
	}
	return isNumbered(withoutCursor(below[cursor])) || slices.ContainsFunc(below[cursor:], dialogHint.MatchString)
}

// boxText joins the rows of the box, and removes what Claude itself has drawn in them.
func boxText(rows []string) string {
	text := strings.TrimPrefix(strings.Join(rows, "\n"), "❯")
	return argumentHint.ReplaceAllString(strings.TrimSpace(text), "$1")
}
