package keymap

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// chord is one or more keystrokes in one spelling, such as "ctrl+x ctrl+k".
type chord string

// synonyms has the other ways to write a key or a modifier.
var synonyms = map[string]string{
	"control": "ctrl",
	"alt":     "meta", "opt": "meta", "option": "meta",
	"command": "cmd", "super": "cmd", "win": "cmd",
	"return": "enter",
	"esc":    "escape",
	"↑":      "up", "↓": "down", "←": "left", "→": "right",
}

func parseChord(written string) chord {
	var strokes []string
	for stroke := range strings.FieldsSeq(strings.ToLower(written)) {
		parts := strings.Split(stroke, "+")
		for i, part := range parts {
			parts[i] = cmp.Or(synonyms[part], part)
		}
		modifiers := parts[:len(parts)-1]
		slices.Sort(modifiers)
		strokes = append(strokes, strings.Join(parts, "+"))
	}
	return chord(strings.Join(strokes, " "))
}

// bytes returns what a terminal sends for the chord, if it can.
func (c chord) bytes() (sent string, canBeSent bool) {
	for stroke := range strings.FieldsSeq(string(c)) {
		parts := strings.Split(stroke, "+")
		encoded := encodeStroke(parts[:len(parts)-1], parts[len(parts)-1])
		if encoded == "" {
			return "", false
		}
		sent += encoded
	}
	return sent, sent != ""
}

var (
	// namedCharacters are the keys that send one character.
	namedCharacters = map[string]string{"enter": "\r", "escape": "\x1b", "tab": "\t", "space": " "}
	// arrows has the letter that ends each arrow key's sequence.
	arrows = map[string]string{"up": "A", "down": "B", "right": "C", "left": "D"}
	// modifierBits are summed, plus one, to name the modifiers in a sequence.
	modifierBits = map[string]int{"shift": 1, "meta": 2, "ctrl": 4, "cmd": 8}
)

// controlMask turns a letter into the byte that it sends with Ctrl.
const controlMask = 0x1f

// encodeStroke returns "" for a key that it does not know.
func encodeStroke(modifiers []string, key string) string {
	held := strings.Join(modifiers, "+")
	code := 1
	for _, modifier := range modifiers {
		code += modifierBits[modifier]
	}
	if arrow, isArrow := arrows[key]; isArrow {
		if held == "" {
			return "\x1b[" + arrow
		}
		return fmt.Sprintf("\x1b[1;%d%s", code, arrow)
	}

	character := cmp.Or(namedCharacters[key], key)
	if len(character) != 1 {
		return ""
	}
	isLetter := character >= "a" && character <= "z"
	switch {
	case held == "":
		return character
	case held == "shift" && key == "tab":
		return "\x1b[Z"
	case held == "meta":
		return "\x1b" + character
	case held == "ctrl" && isLetter:
		return string(character[0] & controlMask)
	}
	return fmt.Sprintf("\x1b[%d;%du", character[0], code) // as in kitty's keyboard protocol
}
