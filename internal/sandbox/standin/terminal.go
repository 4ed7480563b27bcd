package main

import (
	"bufio"
	"fmt"
	"io"
	"strings"
)

const (
	pasteStart  = "\x1b[200~"
	pasteEnd    = "\x1b[201~"
	keyUp       = "\x1b[A"
	keyDown     = "\x1b[B"
	keyEnter    = "\r"
	keyClear    = "\x03" // Ctrl+C
	keyKillLine = "\x15" // Ctrl+U
)

// The sequences that draw the screen.
const (
	alternateScreen = "\x1b[?1049h"
	cursorHome      = "\x1b[H"
	eraseRestOfLine = "\x1b[K"
	eraseBelow      = "\x1b[J"
)

const (
	historyLines = 8
	historyWidth = 90
	ruleWidth    = 100
	// A paste beyond either of these limits is shown as a placeholder.
	maxShownNewlines = 2
	maxShownLength   = 800
)

// terminal is what the screen shows.
type terminal struct {
	// box is what was typed, and shown the same with placeholders for long pastes.
	box, shown string
	// hasLongPaste says that the box's text will be recorded inside a wrapper.
	hasLongPaste bool
	// longPastes counts the long pastes so far, to number their placeholders.
	longPastes int
	history    []string
	question   *question
}

// question is a permission dialog. While the box holds text, the dialog waits and keys go to the box.
type question struct {
	command    string
	noSelected bool
	answer     chan bool
}

func (s *standin) readKeys(from io.Reader) error {
	in := bufio.NewReader(from)
	for {
		key, err := readKey(in)
		if err != nil {
			return err
		}
		s.Lock()
		keepRunning := s.press(key)
		s.show()
		s.Unlock()
		if !keepRunning {
			return nil
		}
	}
}

// readKey returns a character, an escape sequence or a whole paste.
func readKey(in *bufio.Reader) (string, error) {
	r, _, err := in.ReadRune()
	key := string(r)
	for err == nil && r == '\x1b' && isUnfinished(key) {
		var next rune
		next, _, err = in.ReadRune()
		key += string(next)
	}
	for err == nil && strings.HasPrefix(key, pasteStart) && !strings.HasSuffix(key, pasteEnd) {
		var more string
		more, err = in.ReadString('~')
		key += more
	}
	return key, err
}

// isUnfinished reports whether an escape sequence lacks its end.
// A whole one has at least ESC, "[" and a final byte from "@" up.
func isUnfinished(sequence string) bool {
	const shortest = 3
	return len(sequence) < shortest || sequence[len(sequence)-1] < '@'
}

// press handles one key or paste. It reports false if that ends the program.
func (s *standin) press(key string) bool {
	text, isPaste := strings.CutPrefix(key, pasteStart)
	dialogHasKeys := s.question != nil && s.box == ""
	switch {
	case isPaste:
		s.paste(strings.TrimSuffix(text, pasteEnd))
	case dialogHasKeys:
		s.pressInDialog(key)
	case key == keyEnter && strings.HasSuffix(s.box, `\`):
		s.box = strings.TrimSuffix(s.box, `\`) + "\n"
		s.shown = strings.TrimSuffix(s.shown, `\`) + "\n"
	case key == keyEnter:
		return s.submit(s.takeBox())
	case key == keyClear, key == keyKillLine:
		s.takeBox()
	case key[0] >= ' ':
		s.box += key
		s.shown += key
	}
	return true
}

func (t *terminal) pressInDialog(key string) {
	switch key {
	case keyEnter:
		t.question.answer <- !t.question.noSelected
		t.question = nil
	case keyDown:
		t.question.noSelected = true
	case keyUp:
		t.question.noSelected = false
	}
}

func (t *terminal) paste(text string) {
	t.box += text
	newlines := strings.Count(text, "\n")
	if newlines <= maxShownNewlines && len(text) <= maxShownLength {
		t.shown += text
		return
	}
	t.longPastes++
	t.hasLongPaste = true
	if newlines == 0 {
		t.shown += fmt.Sprintf("[Pasted text #%d]", t.longPastes)
	} else {
		t.shown += fmt.Sprintf("[Pasted text #%d +%d lines]", t.longPastes, newlines)
	}
}

// takeBox empties the box, and returns its text as Claude Code records it.
func (t *terminal) takeBox() string {
	text := strings.TrimRight(t.box, " \n")
	if t.hasLongPaste {
		text = "\n\n<pasted_content id=\"94df\">\n" + text + "\n</pasted_content id=\"94df\">\n"
	}
	t.box = ""
	t.shown = ""
	t.hasLongPaste = false
	return text
}

// print adds a text to the history, as one line.
func (t *terminal) print(text string) {
	oneLine := strings.Join(strings.Fields(text), " ")
	t.history = append(t.history, fmt.Sprintf("● %.*s", historyWidth, oneLine))
	t.history = t.history[max(0, len(t.history)-historyLines):]
}

var rule = strings.Repeat("─", ruleWidth)

func (t *terminal) draw() {
	screen := strings.Join(t.history, "\n") + "\n"
	switch {
	case t.question == nil:
		screen += t.boxText()
	case t.box != "":
		screen += t.question.text("   1. Yes\n   2. No", "  Send or clear your message to answer\n\n") + t.boxText()
	case t.question.noSelected:
		screen += t.question.text("   1. Yes\n ❯ 2. No", " Esc to cancel")
	default:
		screen += t.question.text(" ❯ 1. Yes\n   2. No", " Esc to cancel")
	}
	screen = strings.ReplaceAll(screen, "\n", eraseRestOfLine+"\r\n")
	fmt.Print(alternateScreen + cursorHome + screen + eraseBelow)
}

func (t *terminal) boxText() string {
	return rule + "\n❯\u00a0" + strings.ReplaceAll(t.shown, "\n", "\n  ") + "\n" + rule + "\n  ? for shortcuts"
}

func (q *question) text(options, hint string) string {
	return fmt.Sprintf("%s\n Bash command\n\n   %s\n\n Do you want to proceed?\n%s\n\n%s",
		rule, q.command, options, hint)
}
