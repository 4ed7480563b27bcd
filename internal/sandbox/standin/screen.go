package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
	"golang.org/x/text/width"
)

// The sequences that draw the screen.
const (
	alternateScreen = "\x1b[?1049h"
	reportFocus     = "\x1b[?1004h" // Claude Code asks for that, and tmux treats its pane differently then
	cursorHome      = "\x1b[H"
	eraseLine       = "\x1b[2K"
	eraseBelow      = "\x1b[J"
)

const (
	historyLines = 8
	historyWidth = 90
)

// size is that of the pane.
type size struct{ columns, rows int }

func paneSize() size {
	window, err := unix.IoctlGetWinsize(int(os.Stdin.Fd()), unix.TIOCGWINSZ)
	if err != nil {
		os.Exit(1) // the pane is gone
	}
	return size{int(window.Col), int(window.Row)}
}

// print adds a text to the history, as one line.
func (s *standin) print(text string) {
	oneLine := strings.Join(strings.Fields(text), " ")
	s.history = append(s.history, fmt.Sprintf("● %.*s", historyWidth, oneLine))
	s.history = s.history[max(0, len(s.history)-historyLines):]
}

func (s *standin) draw() {
	pane := paneSize()
	bottom := s.box.rows(pane)
	if len(s.dialogs) > 0 {
		bottom = s.dialogRows(pane)
	}
	rows := slices.Concat(s.history, bottom)
	rows = rows[max(0, len(rows)-pane.rows):]
	for i, row := range rows {
		rows[i] = eraseLine + clip(row, pane.columns)
	}
	screen := strings.Join(rows, "\r\n")
	if len(rows) < pane.rows {
		screen += "\r\n" + eraseBelow
	}
	fmt.Print(alternateScreen + reportFocus + cursorHome + screen)
}

// rule is a line across the pane, which may start with a label.
func (pane size) rule(label string) string {
	return label + strings.Repeat("─", max(0, pane.columns-columnsOf(label)))
}

// paragraph wraps a text to the right of a prefix.
func (pane size) paragraph(prefix, text string) []string {
	return hang(prefix, wrap(text, pane.columns-columnsOf(prefix)-1))
}

// hang puts a prefix before the first row, and as many blanks before the others.
func hang(prefix string, rows []string) (hung []string) {
	for _, row := range rows {
		hung = append(hung, prefix+row)
		prefix = strings.Repeat(" ", columnsOf(prefix))
	}
	return hung
}

// wrap breaks a text into rows: between words, and inside a word that is wider than a row.
func wrap(text string, columns int) (rows []string) {
	const widestCharacter = 2
	columns = max(columns, widestCharacter)
	for line := range strings.SplitSeq(text, "\n") {
		line = strings.TrimRight(line, " ")
		for columnsOf(line) > columns {
			row := clip(line, columns)
			endsInWord := line[len(row)] != ' '
			if space := strings.LastIndex(row, " "); endsInWord && space > 0 {
				row = row[:space]
			}
			rows = append(rows, row)
			line = strings.TrimLeft(line[len(row):], " ")
		}
		rows = append(rows, line)
	}
	return rows
}

// clip returns as much of a row as fits.
func clip(row string, columns int) string {
	for i, r := range row {
		columns -= columnsOfRune(r)
		if columns < 0 {
			return row[:i]
		}
	}
	return row
}

func columnsOf(text string) (columns int) {
	for _, r := range text {
		columns += columnsOfRune(r)
	}
	return columns
}

func columnsOfRune(r rune) int {
	kind := width.LookupRune(r).Kind()
	if kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}
