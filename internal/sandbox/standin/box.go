package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// A paste beyond either of these limits is shown as a placeholder.
	maxShownNewlines = 2
	maxShownLength   = 800
	// In a pane of up to lowPaneRows, so is any paste of several lines.
	lowPaneRows = 11
	// boxMargins are the columns of a row of the box that hold no text.
	boxMargins = 4
)

// box is the input box.
type box struct {
	units []unit
	// stashed is a draft that was set aside, until the next prompt is submitted.
	stashed []unit
	// cursor is how many units are before it.
	cursor int
	// longPastes counts the long pastes so far, to number their placeholders.
	longPastes int
}

// unit is what one backspace erases: a character, or a long paste.
type unit struct{ text, placeholder string }

func (b *box) isEmpty() bool { return len(b.units) == 0 }

func (b *box) endsInBackslash() bool { return b.cursor > 0 && b.units[b.cursor-1].text == `\` }

func (b *box) press(key string) {
	switch {
	case key == keyClear, key == keyKillLine:
		b.take()
	case key == keyStash && b.isEmpty():
		b.unstash()
	case key == keyStash:
		b.stashed = b.units
		b.take()
	case key == keyLeft:
		b.cursor = max(0, b.cursor-1)
	case key == keyEnd:
		b.cursor = len(b.units)
	case key == keyBackspace && b.cursor > 0:
		b.cursor--
		b.units = slices.Delete(b.units, b.cursor, b.cursor+1)
	case key == keyDelete && b.cursor < len(b.units):
		b.units = slices.Delete(b.units, b.cursor, b.cursor+1)
	case isCharacter(key):
		b.insert(key)
	}
}

func (b *box) unstash() {
	b.units = b.stashed
	b.cursor = len(b.units)
	b.stashed = nil
}

func (b *box) insert(text string) {
	for _, r := range text {
		b.insertUnit(unit{text: string(r)})
	}
}

func (b *box) insertUnit(u unit) {
	b.units = slices.Insert(b.units, b.cursor, u)
	b.cursor++
}

func (b *box) paste(text string, pane size) {
	newlines := strings.Count(text, "\n")
	isTall := newlines > maxShownNewlines || newlines > 0 && pane.rows <= lowPaneRows
	if !isTall && utf8.RuneCountInString(text) <= maxShownLength {
		b.insert(text)
		return
	}
	b.longPastes++
	var lines string
	switch {
	case newlines == 1:
		lines = " +1 line"
	case newlines > 1:
		lines = fmt.Sprintf(" +%d lines", newlines)
	}
	b.insertUnit(unit{text: text, placeholder: fmt.Sprintf("[Pasted text #%d%s]", b.longPastes, lines)})
}

// take empties the box, and returns its text as Claude Code records it.
func (b *box) take() string {
	var typed strings.Builder
	hasLongPaste := false
	for _, u := range b.units {
		typed.WriteString(u.text)
		hasLongPaste = hasLongPaste || u.placeholder != ""
	}
	b.units = nil
	b.cursor = 0
	text := strings.TrimRight(typed.String(), " \n")
	if hasLongPaste {
		return "\n\n<pasted_content id=\"94df\">\n" + text + "\n</pasted_content id=\"94df\">\n"
	}
	return text
}

// rows draws the box with its rules and footer. A tall text scrolls, so that its end shows.
// All this gets half of the pane, and what does not fit is cut off below.
func (b *box) rows(pane size) []string {
	var shown strings.Builder
	for _, u := range b.units {
		shown.WriteString(cmp.Or(u.placeholder, u.text))
	}
	text := hang("❯\u00a0", wrap(shown.String(), pane.columns-boxMargins))

	const leastTextRows, otherRows = 3, 5
	half := pane.rows / 2
	hidden := max(0, len(text)-max(leastTextRows, half-otherRows))
	top := pane.rule("")
	if hidden > 0 {
		top = pane.rule(fmt.Sprintf("─── ↑ %d more ", hidden))
	}
	rows := slices.Concat([]string{"", top}, text[hidden:], []string{pane.rule(""), "  ? for shortcuts"})
	return rows[:min(len(rows), half)]
}
