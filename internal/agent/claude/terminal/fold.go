package terminal

import (
	"regexp"
	"strings"

	"golang.org/x/text/width"
)

// Claude folds a long paste: it shows a placeholder such as "[Pasted text #1 +5 lines]" instead of the text.
const (
	// maxShownNewlines and maxShownLength are the limits up to which a paste is shown as text.
	maxShownNewlines = 2
	maxShownLength   = 800
	// tabWidth is the number of spaces that Claude puts in place of a tab.
	tabWidth = 4
	// In a pane of up to lowRows rows, Claude folds shorter pastes too.
	lowRows = 11
	// narrowColumns is the width below which Claude's hints wrap, and can push the box off the screen.
	narrowColumns = 30
)

// The box is boxMargin columns narrower than the pane. Its height is half the pane's, less boxReserve rows.
const (
	boxMargin  = 4
	boxReserve = 5
)

// manyMarks matches a letter with so many accents that Claude may draw "…" for it.
var manyMarks = regexp.MustCompile(`[\pM\p{Cf}]{5}`)

func (s Screen) isLow() bool { return s.Size.Rows > 0 && s.Size.Rows <= lowRows }

// IsSmall reports whether the pane's size may be the reason why it cannot be read.
func (s Screen) IsSmall() bool {
	return s.isLow() || s.Size.Columns > 0 && s.Size.Columns < narrowColumns
}

// mayFold reports whether Claude could show a placeholder for this text. The pane may have been lower when it was pasted.
func (s Screen) mayFold(text string) bool {
	length := len(text) + (tabWidth-1)*strings.Count(text, "\t")
	return strings.Contains(text, "\n") || length > maxShownLength || s.isLow()
}

func isFolded(text string) bool { return strings.Count(text, "\n") > maxShownNewlines }

// Fold adds blank lines to a prompt, which ends in a space, until Claude is sure to fold it.
// A placeholder fits any pane, and so the box can be seen to hold nothing else.
func Fold(prompt string) string {
	if isFolded(prompt) {
		return prompt
	}
	missing := maxShownNewlines + 1 - strings.Count(prompt, "\n")
	return strings.TrimSuffix(prompt, " ") + strings.Repeat("\n", missing) + " "
}

// Fits reports whether the box is likely to show all of a text that is not folded.
func (s Screen) Fits(text string) bool {
	columns := max(s.Size.Columns-boxMargin, 1)
	rows := 0
	for line := range strings.SplitSeq(text, "\n") {
		rows++
		if cells := cellsOf(strings.TrimRight(line, " ")); cells > columns {
			rows += cells/columns + 1 // the last is for what word wrap wastes
		}
	}
	isMistakable := manyMarks.MatchString(text) || strings.Contains(text, probe)
	return rows <= max(s.Size.Rows/2-boxReserve, 1) && !isMistakable
}

// cellsOf is the width of a line on the screen.
func cellsOf(line string) (cells int) {
	for _, r := range line {
		switch kind := width.LookupRune(r).Kind(); {
		case r == '\t':
			cells += tabWidth
		case kind == width.EastAsianWide, kind == width.EastAsianFullwidth:
			cells += 2
		default:
			cells++
		}
	}
	return cells
}
