package terminal

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Screen is what Claude's pane showed at one moment.
type Screen struct {
	// Lines are the rows, without colours or trailing blanks.
	Lines []string
	// HasBox says that Claude's input box is on the screen.
	HasBox bool
	// Box is the text in the input box. It leaves out the dim suggestion that Claude shows in an empty box.
	Box string
	// Dialog is the question that key presses would answer, if there is one and its options can be read.
	Dialog Dialog
	// Deferred says that Claude has a question, but takes no answer until the box is empty.
	// Until then, key presses go to the box.
	Deferred bool

	footer      []string // the rows below the box
	questionRow int      // the row at which a deferred question starts
}

// deferredHintRows is how many rows above the box are searched for the hint that a question is deferred.
const deferredHintRows = 4

var (
	// boxStart matches the first row of the box. Its prompt sign is "!" in shell mode.
	boxStart = regexp.MustCompile(`^[❯!](\x{a0}| ?$)`)
	// argumentHint matches a command followed by Claude's hint about its arguments.
	// The hint is grey rather than dim, so it has to be recognised by its text.
	argumentHint = regexp.MustCompile(`^(/[\w-]+)  [\[<][^\n]*$`)
)

// ParseScreen reads the output of tmux capture-pane -e.
func ParseScreen(capture string) Screen {
	var s Screen
	var typedRows []string // the same rows as s.Lines, without suggestions
	var style textStyle
	for row := range strings.SplitSeq(strings.TrimRight(capture, "\n"), "\n") {
		all, typed := style.readRow(row)
		s.Lines = append(s.Lines, all)
		typedRows = append(typedRows, typed)
	}
	for len(s.Lines) > 0 && s.Lines[len(s.Lines)-1] == "" {
		s.Lines = s.Lines[:len(s.Lines)-1]
	}

	top, bottom, found := findBox(s.Lines)
	if !found {
		s.Dialog = parseDialog(s.Lines)
		return s
	}
	s.HasBox = true
	s.Box = boxText(typedRows[top+1 : bottom])
	s.footer = s.Lines[bottom+1:]
	aboveBox := s.Lines[max(0, top-deferredHintRows):top]
	if slices.ContainsFunc(aboveBox, isDeferredHint) {
		s.Deferred = true
		s.questionRow = lastIndex(s.Lines[:top], isDialogTop) + 1
	}
	return s
}

// findBox returns the rows of the two horizontal rules around the input box. They are the last two on the screen.
func findBox(lines []string) (top, bottom int, found bool) {
	bottom = lastIndex(lines, isRule)
	if bottom < 0 {
		return 0, 0, false
	}
	top = lastIndex(lines[:bottom], isRule)
	if top < 0 || top+1 == bottom {
		return 0, 0, false
	}
	hasPromptSign := boxStart.MatchString(lines[top+1])
	hasDialogBelow := slices.ContainsFunc(lines[bottom:], isSelected)
	return top, bottom, hasPromptSign && !hasDialogBelow
}

// boxText joins the rows of the box, and removes what Claude itself has drawn in them.
func boxText(rows []string) string {
	text := strings.TrimPrefix(strings.Join(rows, "\n"), "❯")
	return argumentHint.ReplaceAllString(strings.TrimSpace(text), "$1")
}

func isDeferredHint(line string) bool {
	return strings.HasPrefix(strings.TrimSpace(line), "Send or clear your message to answer")
}

// isRule reports whether a row is a horizontal line.
func isRule(line string) bool {
	return strings.HasPrefix(line, "───") && strings.HasSuffix(line, "─")
}

// lastIndex returns the index of the last line that matches, or -1.
func lastIndex(lines []string, match func(string) bool) int {
	for i, line := range slices.Backward(lines) {
		if match(line) {
			return i
		}
	}
	return -1
}

// Claude shows a long paste as a placeholder such as "[Pasted text #1 +5 lines]" instead of its text.
const (
	// maxShownNewlines and maxShownLength are the limits up to which a paste is shown as text.
	maxShownNewlines = 2
	maxShownLength   = 800
	// tabWidth is the number of spaces that Claude puts in place of a tab.
	tabWidth = 4
)

// minScrolledLetters is how many bytes of letters and digits identify a text of which only the end is visible.
const minScrolledLetters = 100

// shellPrompt starts the box when Claude would run its text as a shell command.
const shellPrompt = "!\u00a0"

var (
	pastePlaceholder = regexp.MustCompile(`^\[Pasted text #\d+(?: \+(\d+) lines?)?\]$`)
	imagePlaceholder = regexp.MustCompile(`\[Image #\d+\]`)
)

// Holds reports whether the box holds this text and nothing else. Enter is pressed only if it does.
func (s Screen) Holds(text string) bool {
	// Claude takes a line that is the path of an image out of the text, and shows a placeholder for it.
	box := strings.TrimSpace(imagePlaceholder.ReplaceAllString(s.Box, ""))
	hasImages := box != s.Box

	if newlines, ok := parsePastePlaceholder(box); ok {
		pastedNewlines := strings.Count(text, "\n")
		if hasImages {
			return newlines <= pastedNewlines
		}
		return newlines == pastedNewlines && isLongPaste(text)
	}
	if hasImages {
		// Some lines are missing, so only the tag that opens the message is compared.
		tag, _, _ := strings.Cut(text, " ")
		return strings.HasPrefix(box, tag)
	}

	// Rows wrap and wide symbols are drawn in several ways, so only letters and digits are compared.
	shown, wanted := letters(box), letters(text)
	if shown == wanted {
		// The first byte must match too: a stray "!" or "/" in front would turn the text into a command.
		return shown != "" && box[0] == text[0]
	}
	// A small pane shows only the end of a long text.
	showsEnd := len(shown) >= minScrolledLetters && strings.HasSuffix(wanted, shown)
	return showsEnd && !strings.HasPrefix(box, shellPrompt)
}

// parsePastePlaceholder returns the number of newlines in the paste, if the box holds only a placeholder.
func parsePastePlaceholder(box string) (newlines int, ok bool) {
	unwrapped := strings.Join(strings.Fields(box), " ")
	match := pastePlaceholder.FindStringSubmatch(unwrapped)
	if match == nil {
		return 0, false
	}
	newlines, _ = strconv.Atoi(match[1]) // the number is left out if it is 0
	return newlines, true
}

// isLongPaste reports whether Claude would show a placeholder for this text.
func isLongPaste(text string) bool {
	length := len(text) + (tabWidth-1)*strings.Count(text, "\t")
	return strings.Count(text, "\n") > maxShownNewlines || length > maxShownLength
}

// letters returns only the letters and digits of a text, with accents composed as Claude composes them.
func letters(text string) string {
	return strings.Map(func(r rune) rune {
		if isLetterOrDigit(r) {
			return r
		}
		return -1
	}, norm.NFC.String(text))
}

func isLetterOrDigit(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

var permissionMode = regexp.MustCompile(`(\w[\w' ]*?) on\b`)

// Mode is the permission mode that the footer shows, such as "auto mode". It is empty if none is shown.
func (s Screen) Mode() string {
	for _, line := range s.footer {
		match := permissionMode.FindStringSubmatch(line)
		if match != nil && strings.ContainsAny(line, "⏸⏵") {
			return match[1]
		}
	}
	return ""
}

// Text is the screen in a form that fits a chat message: with shorter rules and fewer blank rows.
func (s Screen) Text() string { return compact(s.Lines) }

// Question is what Claude asks, without the conversation above it.
// If the start of the question cannot be found, it is the whole screen.
func (s Screen) Question() string { return cmp.Or(s.Dialog.Text, compact(s.Lines[s.questionRow:])) }

var (
	longRule   = regexp.MustCompile(`([─╌▔]{24})[─╌▔]+`)
	blankLines = regexp.MustCompile(`\n{3,}`)
)

// compact joins rows, shortens long rules, and reduces each run of blank rows to one.
func compact(lines []string) string {
	text := strings.Join(lines, "\n")
	text = longRule.ReplaceAllString(text, "$1")
	text = blankLines.ReplaceAllString(text, "\n\n")
	return strings.Trim(text, "\n")
}
