package main

import (
	"bufio"
	"io"
	"strings"
)

const (
	pasteStart   = "\x1b[200~"
	pasteEnd     = "\x1b[201~"
	keyUp        = "\x1b[A"
	keyDown      = "\x1b[B"
	keyLeft      = "\x1b[D"
	keyDelete    = "\x1b[3~"
	keyEscape    = "\x1b"
	keyEnter     = "\r"
	keyTab       = "\t"
	keyBackspace = "\x7f"
	keyClear     = "\x03" // Ctrl+C
	keyEnd       = "\x05" // Ctrl+E
	keyStash     = "\x13" // Ctrl+S
	keyKillLine  = "\x15" // Ctrl+U
)

func (s *standin) readKeys(from io.Reader) error {
	in := bufio.NewReader(from)
	for {
		key, err := readKey(in)
		if err != nil {
			return err
		}
		s.Lock()
		keepRunning := s.press(key)
		if in.Buffered() == 0 {
			s.show()
		}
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
	startsSequence := key == keyEscape && in.Buffered() > 0
	for err == nil && startsSequence && isUnfinished(key) {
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

// pasted returns the text of a key that is a paste.
func pasted(key string) (text string, isPaste bool) {
	text, isPaste = strings.CutPrefix(key, pasteStart)
	return strings.TrimSuffix(text, pasteEnd), isPaste
}

func isCharacter(key string) bool { return key[0] >= ' ' && key != keyBackspace }

// press handles one key or paste. It reports false if that ends the program.
func (s *standin) press(key string) bool {
	text, isPaste := pasted(key)
	dialogHasKeys := len(s.dialogs) > 0 && s.box.isEmpty()
	switch {
	case dialogHasKeys && (!isPaste || s.dialogs[0].amending):
		s.pressInDialog(key)
	case isPaste:
		s.box.paste(text, paneSize())
	case key == keyEnter && s.box.endsInBackslash():
		s.box.press(keyBackspace)
		s.box.insert("\n")
	case key == keyEnter:
		text := s.box.take()
		if text != "" {
			s.box.unstash()
		}
		return s.submit(text)
	default:
		s.box.press(key)
	}
	return true
}
