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

// Screen is one look at Claude's pane.
type Screen struct {
	// Lines are the rows, without colours or trailing blanks.
	Lines []string
	// HasBox says that the input box shows, and Box is what was typed into it. A dim suggestion does not count.
	HasBox bool
	Box    string
	// Dialog is the question that has the keyboard, if its options can be read.
	Dialog Dialog
	// Deferred says that a question waits until the box is empty. Meanwhile keys go to the box.
	Deferred bool

	footer   []string
	question int // the row at which a deferred question starts
}

var escapes = regexp.MustCompile(`\x1b\[([0-9;:]*)m|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|[\x0e\x0f]`)

// ParseScreen reads the output of capture-pane -e.
func ParseScreen(capture string) Screen {
	var s Screen
	var typed []string
	var pen pen
	for row := range strings.SplitSeq(strings.TrimRight(capture, "\n"), "\n") {
		all, bright := pen.draw(row)
		s.Lines, typed = append(s.Lines, all), append(typed, bright)
	}
	for len(s.Lines) > 0 && s.Lines[len(s.Lines)-1] == "" {
		s.Lines = s.Lines[:len(s.Lines)-1]
	}

	// The box lies between the last two rules, and starts in the first column.
	bottom := lastIndex(s.Lines, isRule)
	top := lastIndex(s.Lines[:max(bottom, 0)], isRule)
	if top >= 0 && top+1 < bottom && boxStart.MatchString(s.Lines[top+1]) && !slices.ContainsFunc(s.Lines[bottom:], isSelected) {
		s.HasBox, s.footer = true, s.Lines[bottom+1:]
		s.Box = strings.TrimSpace(strings.TrimPrefix(strings.Join(typed[top+1:bottom], "\n"), "❯"))
		s.Box = argumentHint.ReplaceAllString(s.Box, "$1")
		s.Deferred = slices.ContainsFunc(s.Lines[max(0, top-4):top], func(l string) bool {
			return strings.HasPrefix(strings.TrimSpace(l), "Send or clear your message to answer")
		})
		if s.Deferred {
			s.question = lastIndex(s.Lines[:top], isDialogTop) + 1
		}
	} else {
		s.Dialog = parseDialog(s.Lines)
	}
	return s
}

var boxStart = regexp.MustCompile(`^[❯!](\x{a0}| ?$)`)

// Behind a command, Claude shows what may follow it, in grey rather than dim.
var argumentHint = regexp.MustCompile(`^(/[\w-]+)  [\[<][^\n]*$`)

func isRule(line string) bool {
	return strings.HasPrefix(line, "───") && strings.HasSuffix(line, "─")
}

func lastIndex(lines []string, match func(string) bool) int {
	for i, line := range slices.Backward(lines) {
		if match(line) {
			return i
		}
	}
	return -1
}

// pen is the text attributes in force, which carry over from row to row.
type pen struct{ dim, inverse bool }

// draw returns a row's text, and the same without what is only a suggestion.
func (p *pen) draw(row string) (all, bright string) {
	cursor := "" // it is drawn inverse, over the suggestion's first letter too
	for row != "" {
		text, codes := row, []int{len(row), len(row), -1, -1}
		if found := escapes.FindStringSubmatchIndex(row); found != nil {
			text, codes = row[:found[0]], found
		}
		all += text
		switch {
		case text == "":
		case p.dim:
			cursor = ""
		case p.inverse:
			cursor += text
		default:
			bright, cursor = bright+cursor+text, ""
		}
		if codes[2] >= 0 {
			p.set(strings.Split(row[codes[2]:codes[3]], ";"))
		}
		row = row[codes[1]:]
	}
	return strings.TrimRight(all, " "), bright + cursor
}

func (p *pen) set(codes []string) {
	for i := 0; i < len(codes); i++ {
		switch codes[i] {
		case "", "0":
			*p = pen{}
		case "2", "22":
			p.dim = codes[i] == "2"
		case "7", "27":
			p.inverse = codes[i] == "7"
		case "38", "48", "58": // a colour, whose numbers are no attributes: 5;n or 2;r;g;b
			if i += 2; i < len(codes) && codes[i-1] == "2" {
				i += 2
			}
		}
	}
}

var (
	pasted  = regexp.MustCompile(`^\[Pasted text #\d+(?: \+(\d+) lines?)?\]$`)
	picture = regexp.MustCompile(`\[Image #\d+\]`)
)

// Holds reports whether the box holds this text and nothing else.
func (s Screen) Holds(text string) bool {
	box := strings.TrimSpace(picture.ReplaceAllString(s.Box, ""))
	lostLines := box != s.Box // an image path left the text
	if m := pasted.FindStringSubmatch(strings.Join(strings.Fields(box), " ")); m != nil {
		newlines, _ := strconv.Atoi(m[1]) // none if left out
		want := strings.Count(text, "\n")
		return (newlines == want || lostLines && newlines < want) && (want >= 3 || len(text)+3*strings.Count(text, "\t") > 800 || lostLines)
	}
	// Rows wrap and wide signs are drawn in several ways, so only letters and digits are compared.
	shown, wanted := letters(box), letters(text)
	if lostLines {
		tag, _, _ := strings.Cut(text, " ")
		return strings.HasPrefix(box, tag)
	}
	if shown == wanted {
		return shown != "" && box[0] == text[0] // behind a stray "!" or "/" it would be a command
	}
	const scrolled = 100 // a small pane shows only the end of a long text
	return len(shown) >= scrolled && strings.HasSuffix(wanted, shown) && !strings.HasPrefix(box, "!\u00a0")
}

func letters(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, norm.NFC.String(text))
}

var mode = regexp.MustCompile(`(\w[\w' ]*?) on\b`)

// Mode is the permission mode that the footer shows, such as "auto mode", or empty.
func (s Screen) Mode() string {
	for _, line := range s.footer {
		if m := mode.FindStringSubmatch(line); m != nil && strings.ContainsAny(line, "⏸⏵") {
			return m[1]
		}
	}
	return ""
}

var (
	longRule   = regexp.MustCompile(`([─╌▔]{24})[─╌▔]+`)
	blankLines = regexp.MustCompile(`\n{3,}`)
)

// Text is the screen for a narrow reader: rules shortened, blank rows folded.
func (s Screen) Text() string { return compact(s.Lines) }

// Question is what Claude asks, without the conversation above it. If its start cannot be told, it is the whole screen.
func (s Screen) Question() string { return cmp.Or(s.Dialog.Text, compact(s.Lines[s.question:])) }

func compact(lines []string) string {
	return strings.Trim(blankLines.ReplaceAllString(longRule.ReplaceAllString(strings.Join(lines, "\n"), "$1"), "\n\n"), "\n")
}
