package terminal

import (
	"regexp"
	"slices"
	"strings"
)

// Panel is something that Claude draws to ask or to show something, with or without a list of options.
type Panel struct {
	// Whole says that all of it is on the screen.
	Whole bool
	// rows run from below its top rule, or from the top of the screen, to its last hint.
	rows []string
	// hasTop says that its top rule is on the screen.
	hasTop bool
}

var (
	keyHint = regexp.MustCompile(`(?i)\b(enter|esc|tab|space|ctrl\+\w) to \w`)
	// permissionQuestion matches the first row of the question in a permission dialog.
	permissionQuestion = regexp.MustCompile(`^ +(Do you want|Would you like|Claude has written)\b`)
)

// quoteIndent is how far an older Claude indents what a permission dialog is about.
const quoteIndent = 3

func isPanelTop(line string) bool { return isRule(line) || strings.HasPrefix(line, "▔▔▔") }

func isDashedRule(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "╌╌╌") }

// panelAround returns the panel that begins above the row inside, and takes up the rest of the lines.
func panelAround(lines []string, inside int) Panel {
	top := lastIndex(lines[:inside], isPanelTop)
	p := Panel{rows: lines[top+1:], hasTop: top >= 0}
	isCutShort := func(row string) bool { return strings.HasSuffix(row, "…") }
	hidesSomething := slices.ContainsFunc(p.rows, hiddenRows.MatchString) || slices.ContainsFunc(p.Quoted(), isCutShort)
	p.Whole = p.hasTop && !hidesSomething
	return p
}

// Says reports whether the panel has these words, wherever its rows wrap.
func (p Panel) Says(words string) bool {
	return strings.Contains(WithoutSpaces(strings.Join(p.rows, "")), WithoutSpaces(words))
}

// Text is the panel in a form that fits a chat message.
func (p Panel) Text() string { return compact(p.rows) }

// Heading is the panel's first words, as far as its first row has them. It is empty if the top is off the screen.
func (p Panel) Heading() string {
	first := slices.IndexFunc(p.rows, func(row string) bool { return row != "" })
	if !p.hasTop || first < 0 {
		return ""
	}
	return strings.TrimSpace(p.rows[first])
}

// Asks reports whether this question stands right above the panel's numbered options.
func (p Panel) Asks(question string) bool {
	start := lastIndex(p.rows, permissionQuestion.MatchString)
	if start < 0 {
		return false
	}
	rest := p.rows[start:]
	options := slices.IndexFunc(rest, func(row string) bool { return isNumbered(withoutCursor(row)) })
	return options > 0 && strings.HasSuffix(WithoutSpaces(strings.Join(rest[:options], "")), WithoutSpaces(question))
}

// NamesKeys reports whether the panel says which keys to press, and so waits for a person.
func (p Panel) NamesKeys() bool { return slices.ContainsFunc(p.rows, keyHint.MatchString) }

// hints reports whether the panel says that this key does something.
func (p Panel) hints(key string) bool {
	return strings.Contains(strings.ToLower(WithoutSpaces(strings.Join(p.rows, ""))), key+"to")
}

// Quoted returns the rows in which a permission dialog shows what it is about, such as a command, without white space.
// They stand between dashed rules, or in an older Claude are indented.
func (p Panel) Quoted() []string {
	above := p.rows[:max(lastIndex(p.rows, permissionQuestion.MatchString), 0)]
	bottom := lastIndex(above, isDashedRule)
	isBetweenRules := bottom >= 0
	if isBetweenRules {
		top := lastIndex(above[:bottom], isDashedRule)
		above = above[top+1 : bottom]
	}
	var quoted []string
	for _, row := range above {
		text := WithoutSpaces(strings.TrimPrefix(row, " │"))
		if text != "" && (isBetweenRules || indentOf(row) >= quoteIndent) {
			quoted = append(quoted, text)
		}
	}
	return quoted
}
