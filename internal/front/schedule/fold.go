package schedule

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// lookalikes are the marks that keyboards and editors put in place of plain ones.
var lookalikes = map[rune]rune{
	'“': '"', '”': '"', '‘': '\'', '’': '\'', '–': '-', '—': '-', '\u200b': ' ', '\ufeff': ' ',
}

// ordinaryWords matches words that only begin like a part of a time: "9点整理" is not "9点整" and "理".
var ordinaryWords = anywhere(`[a-z]+'s\b|what time|整[理合个体改顿]|分[析享类配别支组发解页]|半导体|后台|钟表`)

// fold returns the text that the grammar reads: in lower case, with plain digits, marks and spaces, and with ordinary
// words blotted out. It has one character for each of the text's own.
func fold(text string) string {
	return ordinaryWords().ReplaceAllStringFunc(strings.Map(foldRune, text), func(word string) string {
		return strings.Repeat("□", utf8.RuneCountInString(word))
	})
}

func foldRune(r rune) rune {
	if plain, isLookalike := lookalikes[r]; isLookalike {
		return plain
	}
	if unicode.IsSpace(r) && r != '\n' {
		return ' '
	}
	if properties := width.LookupRune(r); properties.Kind() == width.EastAsianFullwidth {
		r = properties.Folded()
	}
	return unicode.ToLower(r)
}

// cutTyped cuts a text after the characters that a prefix of its folded form stands for.
func cutTyped(text, foldedPrefix string) (before, after string) {
	end := 0
	for range utf8.RuneCountInString(foldedPrefix) {
		_, size := utf8.DecodeRuneInString(text[end:])
		end += size
	}
	return text[:end], text[end:]
}

func isBlank(r rune) bool {
	return unicode.IsSpace(foldRune(r))
}
