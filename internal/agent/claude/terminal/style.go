package terminal

import (
	"regexp"
	"strings"
)

// escapeSequence matches the sequences in a tmux capture: text attributes (SGR), whose codes are
// the first group; hyperlinks and the like (OSC); and switches of the character set.
var escapeSequence = regexp.MustCompile(`\x1b\[([0-9;:]*)m|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|[\x0e\x0f]`)

// The SGR codes that matter here.
const (
	sgrReset           = "0"
	sgrDim             = "2"
	sgrNotDim          = "22"
	sgrInverse         = "7"
	sgrNotInverse      = "27"
	sgrTextColour      = "38"
	sgrBackground      = "48"
	sgrUnderlineColour = "58"
)

// A colour code is followed by arguments: either "5;index" or "2;red;green;blue".
const (
	paletteArguments = 2
	rgbArguments     = 4
	rgbSelector      = "2"
)

// textStyle holds the attributes that tell typed text from a suggestion. They carry over from row to row.
type textStyle struct{ dim, inverse bool }

// readRow removes the escape sequences from a row. It returns all of the row's text, and the text
// without the dim parts, which are Claude's suggestions.
func (s *textStyle) readRow(row string) (all, typed string) {
	// The cursor is drawn as inverse text. If dim text follows, the cursor is on the first letter of
	// a suggestion. So inverse text is held back until it is known what follows.
	underCursor := ""
	for row != "" {
		text, codes, rest := cutAtEscape(row)
		all += text
		switch {
		case text == "":
		case s.dim:
			underCursor = ""
		case s.inverse:
			underCursor += text
		default:
			typed += underCursor + text
			underCursor = ""
		}
		s.apply(codes)
		row = rest
	}
	return strings.TrimRight(all, " "), typed + underCursor
}

// cutAtEscape splits a row around its first escape sequence. It returns codes only for an SGR sequence.
func cutAtEscape(row string) (before string, codes []string, after string) {
	match := escapeSequence.FindStringSubmatchIndex(row)
	if match == nil {
		return row, nil, ""
	}
	start, end := match[0], match[1]
	codesStart, codesEnd := match[2], match[3]
	if codesStart >= 0 {
		codes = strings.Split(row[codesStart:codesEnd], ";")
	}
	return row[:start], codes, row[end:]
}

// apply changes the style by the codes of one SGR sequence.
func (s *textStyle) apply(codes []string) {
	for i := 0; i < len(codes); i++ {
		switch codes[i] {
		case "", sgrReset:
			*s = textStyle{}
		case sgrDim:
			s.dim = true
		case sgrNotDim:
			s.dim = false
		case sgrInverse:
			s.inverse = true
		case sgrNotInverse:
			s.inverse = false
		case sgrTextColour, sgrBackground, sgrUnderlineColour:
			// Skip the arguments, which could be mistaken for codes.
			if i+1 < len(codes) && codes[i+1] == rgbSelector {
				i += rgbArguments
			} else {
				i += paletteArguments
			}
		}
	}
}
