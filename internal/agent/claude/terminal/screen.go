package terminal

import (
	"regexp"
	"slices"
	"strings"

	"github.com/botmux/botmux/internal/agent/tmux"
)

// Screen is what Claude's pane showed at one moment.
type Screen struct {
	// Lines are the rows, without colours, trailing blanks or Claude's diff sidebar.
	Lines []string
	Size  tmux.Size
	// Attached says that someone has the pane open in a terminal.
	Attached bool
	// IsBehind says that the screen may not show all that was sent to Claude, as when Claude has yet to read it.
	IsBehind bool
	// IsOutputBlocked says that the terminal takes no output, so Claude stalls at the next thing that it draws.
	IsOutputBlocked bool

	// HasBox says that Claude's input box is on the screen.
	HasBox bool
	// Box is the text in the input box. It leaves out the dim suggestion that Claude shows in an empty box.
	Box string
	// Scrolled says that the box holds more than it shows.
	Scrolled bool

	// Panel is what Claude has drawn in place of the box, or above it if Deferred.
	Panel Panel
	// Dialog is the list of options in the panel, if there is one and it takes keys.
	Dialog Dialog
	// Deferred says that Claude has a question, but takes no answer until the box is empty.
	// Until then, key presses go to the box.
	Deferred bool

	// HasStash says that a draft has been put away already. Putting away another would overwrite it.
	HasStash bool

	// cutOff says that the screen ends within the box, so its last rows may be missing.
	cutOff  bool
	boxRows []string // the rows of the box, as they are drawn
	footer  []string // the rows below the box
}

// deferredHintRows is how many rows above the box are searched for the hint that a question is deferred.
const deferredHintRows = 6

// deferredHint matches that hint, without its spaces. The second form shows for a moment once the box is empty.
var deferredHint = regexp.MustCompile(`Sendorclearyourmessage|Youcananswerinamoment`)

var stashHint = regexp.MustCompile(`draft stashed|› Stashed`)

// ParseScreen reads the output of tmux capture-pane -e.
func ParseScreen(capture string) Screen {
	var s Screen
	var typedRows []string // the same rows as s.Lines, without suggestions
	for _, row := range withoutSidebar(tmux.Paint(capture)) {
		all, typed := readRow(row)
		s.Lines = append(s.Lines, all)
		typedRows = append(typedRows, typed)
	}
	for len(s.Lines) > 0 && s.Lines[len(s.Lines)-1] == "" {
		s.Lines = s.Lines[:len(s.Lines)-1]
	}

	box, found := findBox(s.Lines)
	if !found {
		s.Dialog, s.Panel = parseDialog(s.Lines)
		return s
	}
	s.HasBox = true
	s.Box = boxText(typedRows[box.first:box.end])
	s.Scrolled = box.scrolled
	s.boxRows = s.Lines[box.first:box.end]
	s.footer = s.Lines[box.end:]
	s.cutOff = len(s.footer) == 0
	aboveBox := s.Lines[:max(0, box.first-1)]
	hint := strings.Join(aboveBox[max(0, len(aboveBox)-deferredHintRows):], " ")
	s.HasStash = stashHint.MatchString(hint)
	if deferredHint.MatchString(WithoutSpaces(hint)) {
		s.Deferred = true
		s.Panel = panelAround(aboveBox, len(aboveBox))
	}
	return s
}

// isRule reports whether a row is a horizontal line across the pane. Those of a status line or an answer are indented.
func isRule(line string) bool {
	return strings.HasPrefix(line, "───") && strings.HasSuffix(line, "─")
}

// lastIndex returns the index of the last item that matches, or -1.
func lastIndex[T any](items []T, match func(T) bool) int {
	for i, item := range slices.Backward(items) {
		if match(item) {
			return i
		}
	}
	return -1
}

// WithoutSpaces lets texts be compared wherever their rows wrap.
func WithoutSpaces(text string) string { return strings.Join(strings.Fields(text), "") }

// isInserting reports whether the footer says that vim's insert mode is on.
func (s Screen) isInserting() bool {
	return slices.ContainsFunc(s.footer, func(line string) bool { return strings.Contains(line, "-- INSERT --") })
}

// Text is the screen in a form that fits a chat message: with shorter rules and fewer blank rows.
func (s Screen) Text() string { return compact(s.Lines) }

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

// IsReadable reports whether the screen shows the input box, or something that asks for a key.
func (s Screen) IsReadable() bool {
	return s.HasBox || s.Dialog.Text != "" || s.Panel.NamesKeys()
}
