package chat

import (
	"slices"
	"strings"
	"unicode"
)

// Clip cuts text to at most limit characters, and shows that it did.
func Clip(text string, limit int) string {
	characters := 0
	for offset := range text {
		if characters == limit {
			return text[:offset] + "…"
		}
		characters++
	}
	return text
}

// OneLine is Clip for a text that is to stand in one line, with single spaces between its words.
func OneLine(text string, limit int) string {
	const mostBytesEach = 16 // so that a huge text is not taken apart whole
	start := text[:min(len(text), limit*mostBytesEach)]
	return Clip(strings.Join(strings.Fields(strings.ToValidUTF8(start, "")), " "), limit)
}

// JoinParagraphs puts a blank line between the paragraphs that are not empty. One that stands alone is not copied.
// It overwrites the slice that it is given.
func JoinParagraphs(paragraphs ...string) string {
	isEmpty := func(paragraph string) bool { return paragraph == "" }
	return strings.Join(slices.DeleteFunc(paragraphs, isEmpty), "\n\n")
}

// IsBlank reports whether text holds nothing but white space and control characters.
func IsBlank(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsSpace(r) && !unicode.IsControl(r) })
}

// IsInvisible reports whether r is white space, or a character of no width that came with a paste.
func IsInvisible(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) }

// CutWord splits text into its first word and the rest.
func CutWord(text string) (word, rest string) {
	text = strings.TrimFunc(text, IsInvisible)
	end := strings.IndexFunc(text, IsInvisible)
	if end < 0 {
		return text, ""
	}
	return text[:end], strings.TrimFunc(text[end:], IsInvisible)
}

// FenceCode returns a Markdown code block whose fence is longer than any run of backticks in the code.
func FenceCode(code, language string) string {
	const shortestFence = 3
	length := shortestFence
	for backticks := range strings.FieldsFuncSeq(code, func(r rune) bool { return r != '`' }) {
		length = max(length, len(backticks)+1)
	}
	fence := strings.Repeat("`", length)
	return fence + language + "\n" + strings.TrimSuffix(code, "\n") + "\n" + fence
}
