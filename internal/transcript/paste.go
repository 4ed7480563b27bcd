package transcript

import (
	"regexp"
	"strings"
)

var (
	pasteWrapper = regexp.MustCompile(`<pasted_content id="[^"]*">\n|\n</pasted_content id="[^"]*">`)
	pasteEscapes = strings.NewReplacer(`<\pasted_content`, `<pasted_content`, `<\/pasted_content`, `</pasted_content`)
)

// unwrap undoes what Claude Code puts around a long paste.
func unwrap(text string) string {
	if !strings.Contains(text, "pasted_content") {
		return text
	}
	var plain strings.Builder // a paste can be very long, and is copied only once
	plain.Grow(len(text))
	for {
		wrapper := pasteWrapper.FindStringIndex(text)
		if wrapper == nil {
			writeUnescaped(&plain, text)
			return strings.TrimSpace(plain.String())
		}
		writeUnescaped(&plain, text[:wrapper[0]])
		text = text[wrapper[1]:]
	}
}

func writeUnescaped(to *strings.Builder, text string) {
	_, _ = pasteEscapes.WriteString(to, text) // a Builder does not fail
}
