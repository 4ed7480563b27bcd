package transcript

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Normalise gives the same result for a text as typed and as recorded. Claude
// Code composes accents, drops invisible characters and rewrites white space.
func Normalise(text string) string {
	visible := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, text)
	var words strings.Builder
	words.Grow(len(visible))
	for word := range strings.FieldsSeq(norm.NFC.String(visible)) {
		if words.Len() > 0 {
			words.WriteByte(' ')
		}
		words.WriteString(word)
	}
	return words.String()
}
