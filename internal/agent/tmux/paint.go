package tmux

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/botmux/botmux/internal/chat"
)

// escapeSequence matches the sequences in a tmux capture: text attributes (SGR), whose codes are
// the first group; hyperlinks and the like (OSC); and switches of the character set.
var escapeSequence = regexp.MustCompile(`\x1b\[([0-9;:]*)m|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|[\x0e\x0f]`)

// The SGR codes that matter here.
const (
	sgrReset           = "0"
	sgrBold            = "1"
	sgrDim             = "2"
	sgrNotDim          = "22"
	sgrInverse         = "7"
	sgrNotInverse      = "27"
	sgrTextColour      = "38"
	sgrOwnTextColour   = "39"
	sgrOwnBackground   = "49"
	sgrBackground      = "48"
	sgrUnderlineColour = "58"
)

// A colour code is followed by arguments: either "5;index" or "2;red;green;blue".
const (
	paletteArguments = 2
	rgbArguments     = 4
	rgbSelector      = "2"
)

// basicColours are the first 16 of a terminal's palette, for a dark background.
var basicColours = [...]string{
	"#1e1e1e", "#f47067", "#57ab5a", "#c69026", "#539bf5", "#b083f0", "#39c5cf", "#d0d0d0",
	"#768390", "#ff938a", "#6bc46d", "#daaa3f", "#6cb6ff", "#dcbdfb", "#56d4dd", "#ffffff",
}

// Paint returns the rows of a capture with their styles.
func Paint(capture string) [][]chat.StyledText {
	var rows [][]chat.StyledText
	var style chat.Style
	for row := range strings.SplitSeq(strings.TrimRight(capture, "\n"), "\n") {
		spans := []chat.StyledText{}
		for row != "" {
			text, codes, rest := cutAtEscape(row)
			if text != "" {
				spans = append(spans, chat.StyledText{Text: text, Style: style})
			}
			style = restyled(style, codes)
			row = rest
		}
		rows = append(rows, spans)
	}
	return rows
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

// restyled returns a style after the codes of one SGR sequence.
func restyled(style chat.Style, codes []string) chat.Style {
	for len(codes) > 0 {
		code := codes[0]
		codes = codes[1:]
		switch code {
		case "", sgrReset:
			style = chat.Style{}
		case sgrBold:
			style.Bold = true
		case sgrDim:
			style.Dim = true
		case sgrNotDim:
			style.Bold = false
			style.Dim = false
		case sgrInverse, sgrNotInverse:
			style.Inverse = code == sgrInverse
		case sgrTextColour:
			style.Colour, codes = cutColour(codes)
		case sgrBackground:
			style.Background, codes = cutColour(codes)
		case sgrUnderlineColour:
			_, codes = cutColour(codes)
		case sgrOwnTextColour:
			style.Colour = ""
		case sgrOwnBackground:
			style.Background = ""
		default:
			style = withBasicColour(style, number(code))
		}
	}
	return style
}

// withBasicColour applies a code whose last digit picks one of eight colours, and whose other digits say what for.
func withBasicColour(style chat.Style, code int) chat.Style {
	const text, background, brightText, brightBackground, count = 3, 4, 9, 10, 8
	use, colour := code/10, code%10
	switch {
	case colour >= count:
	case use == text:
		style.Colour = basicColours[colour]
	case use == brightText:
		style.Colour = basicColours[count+colour]
	case use == background:
		style.Background = basicColours[colour]
	case use == brightBackground:
		style.Background = basicColours[count+colour]
	}
	return style
}

// cutColour reads the arguments of a colour code, and returns the codes that follow them.
func cutColour(codes []string) (colour string, rest []string) {
	switch {
	case len(codes) >= rgbArguments && codes[0] == rgbSelector:
		return rgb(number(codes[1]), number(codes[2]), number(codes[3])), codes[rgbArguments:]
	case len(codes) >= paletteArguments:
		return paletteColour(number(codes[1])), codes[paletteArguments:]
	}
	return "", nil
}

// paletteColour is one of xterm's 256: the basic ones, then a cube of six levels a side, then greys.
func paletteColour(index int) string {
	const firstGrey = 232
	levels := [...]int{0, 95, 135, 175, 215, 255}
	switch {
	case index < len(basicColours):
		return basicColours[index]
	case index < firstGrey:
		inCube, side := index-len(basicColours), len(levels)
		return rgb(levels[inCube/side/side], levels[inCube/side%side], levels[inCube%side])
	}
	grey := 8 + 10*(index-firstGrey)
	return rgb(grey, grey, grey)
}

func rgb(red, green, blue int) string { return fmt.Sprintf("#%02x%02x%02x", red, green, blue) }

// number reads a code or one of its arguments, which is at most 255.
func number(code string) int {
	n, _ := strconv.ParseUint(code, 10, 8) // 0 changes no colour as a code, and is black as an argument
	return int(n)
}
