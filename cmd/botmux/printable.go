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
