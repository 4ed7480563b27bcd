package terminal

import (
	"strings"

	"github.com/botmux/botmux/internal/chat"
)

// readRow returns all of a row's text, and the text without the dim parts, which are Claude's suggestions.
func readRow(spans []chat.StyledText) (all, typed string) {
	// The cursor is drawn as inverse text. If dim text follows, the cursor is on the first letter of
	// a suggestion. So inverse text is held back until it is known what follows.
	underCursor := ""
	for _, span := range spans {
		all += span.Text
		switch {
		case span.Dim:
			underCursor = ""
		case span.Inverse:
			underCursor += span.Text
		default:
			typed += underCursor + span.Text
			underCursor = ""
		}
	}
	return strings.TrimRight(all, " "), typed + underCursor
}
