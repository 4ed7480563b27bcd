package terminal

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/botmux/botmux/internal/chat"
)

// In a wide pane, Claude opens a sidebar with the diff once it has edited a file. The sidebar
// runs from the top row down to the input box, or to the last row while a dialog is open.
const (
	// sidebarDivider is drawn dim between the conversation and the sidebar.
	sidebarDivider = "│"
	// sidebarCloseButton ends the top row.
	sidebarCloseButton = "✕"
	// minCharsBeforeSidebar tells the divider from the bar that a dialog draws to the left of a command.
	minCharsBeforeSidebar = 20
)

// withoutSidebar cuts the sidebar off the rows, which leaves the screen as Claude would draw it in a narrower pane.
//
// It stops at the first row that has no divider. So text that merely looks like a
// sidebar can hide nothing of a dialog or of the box, whose top rule would have none.
func withoutSidebar(rows [][]chat.StyledText) [][]chat.StyledText {
	if len(rows) == 0 || !startsSidebar(rows[0]) {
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

func startsSidebar(topRow []chat.StyledText) bool {
	divider := max(lastIndex(topRow, isSidebarDivider), 0)
	charsBefore := 0
	for _, span := range topRow[:divider] {
		charsBefore += utf8.RuneCountInString(span.Text)
	}
	text, _ := readRow(topRow)
	return charsBefore >= minCharsBeforeSidebar && strings.HasSuffix(text, sidebarCloseButton)
}

func isSidebarDivider(span chat.StyledText) bool {
	return span.Dim && strings.HasPrefix(span.Text, sidebarDivider)
}
