package terminal

import (
	"slices"
	"strings"

	"github.com/botmux/botmux/internal/chat"
)

// In a wide pane, Claude opens a sidebar with the diff once it has edited a file. The sidebar
// runs from the top row down to the input box, or to the last row while a dialog is open.
const (
	// sidebarDivider is drawn dim between the conversation and the sidebar.
	sidebarDivider = "│"
	// sidebarCloseButton ends the top row.
	sidebarCloseButton = "✕"
)

// withoutSidebar cuts the sidebar off the rows, which leaves the screen as Claude would draw it in a narrower pane.
//
// It stops at the first row that has no divider. So text that merely looks like a
// sidebar can hide nothing of a dialog or of the box, whose top rule would have none.
func withoutSidebar(rows [][]chat.StyledText) [][]chat.StyledText {
	if len(rows) == 0 {
		return rows
	}
	topRow, _ := readRow(rows[0])
	if !strings.HasSuffix(topRow, sidebarCloseButton) {
		return rows
	}
	cut := slices.Clone(rows)
	for i, row := range rows {
		divider := lastIndex(row, isSidebarDivider)
		if divider < 0 {
			break
		}
		cut[i] = row[:divider]
	}
	return cut
}

func isSidebarDivider(span chat.StyledText) bool {
	return span.Dim && strings.HasPrefix(span.Text, sidebarDivider)
}
