package terminal

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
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
	if s.Scrolled {
		return false // someone's key may stand in front of it, out of sight
	}
	if strings.Contains(s.Box, probe) {
		return false
	}
	if s.Box == text {
		return text != ""
	}
	name, arguments := cutCommand(text)
	if shownName, shownArguments := cutCommand(s.Box); name != "" && shownName == name && s.Placeholder() != "" {
		s.Box = shownArguments // only they are folded
		return s.Holds(arguments)
	}
	// Claude takes a line that is the path of an image out of the text, and shows a placeholder for it.
	box := strings.TrimSpace(imagePlaceholder.ReplaceAllString(s.Box, ""))
	hasImages := box != s.Box

	if newlines, ok := parsePastePlaceholder(box); ok {
		pastedNewlines := strings.Count(text, "\n")
		if hasImages {
			return newlines <= pastedNewlines
		}
		return newlines == pastedNewlines && s.mayFold(text)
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
	// In a small pane, an older Claude shows only the end of a long text, and no sign of that.
	showsEnd := len(shown) >= minScrolledLetters && strings.HasSuffix(wanted, shown)
	return showsEnd && !strings.HasPrefix(box, shellPrompt)
}

// Placeholder returns the box's text if that is one folded paste, with or without a command before it, or else "".
// Each paste has a number of its own.
func (s Screen) Placeholder() string {
	_, paste := cutCommand(s.Box)
	if _, isFolded := parsePastePlaceholder(paste); !isFolded {
		return ""
	}
	return strings.Join(strings.Fields(s.Box), " ")
}

// HoldsAs is Holds for a text that was seen to get this placeholder, if it is not empty.
// Holds alone cannot tell our folded text from a person's that has as many lines.
func (s Screen) HoldsAs(text, placeholder string) bool {
	isAnotherPaste := placeholder != "" && s.Placeholder() != "" && s.Placeholder() != placeholder
	return s.Holds(text) && !isAnotherPaste
}

// MayHold reports whether the box holds this text, or as much of it as it can show.
func (s Screen) MayHold(text string) bool { return s.Holds(text) || s.showsPartOf(text) }

// showsPartOf reports whether the box is too small for its text, and what it shows is of this one.
func (s Screen) showsPartOf(text string) bool {
	shown, whole := letters(s.Box), letters(text)
	if s.cutOff {
		return shown != "" && strings.Contains(whole, shown)
	}
	return s.Scrolled && strings.HasSuffix(whole, shown)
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
