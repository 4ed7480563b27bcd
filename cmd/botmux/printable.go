package main

import (
	"strings"
	"unicode"
)

// withoutControls drops the characters by which someone else's text could steer the terminal.
func withoutControls(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
}

// asTableCell keeps a text from another machine on one line: it puts a space for each run of control characters.
func asTableCell[Text ~string](text Text) string {
	return strings.Join(strings.FieldsFunc(string(text), unicode.IsControl), " ")
}
