package render

import (
	"fmt"
	"html"
	"net/url"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Lark makes a link of every web address in Markdown, up to the next space. It can refuse
// the whole card if that is no valid address, and it takes the &reg in &region= for an entity.

var (
	// bareAddress matches what starts like a web address, as far as it is ASCII and not Markdown's own.
	bareAddress = regexp.MustCompile("^(?i:https?)://[^\\x00-\\x20\\x7f-\\x{10ffff}`|\\]]*")
	// addressCharacters are those that a web address may have.
	addressCharacters = regexp.MustCompile(`^[\w.~:/?#@!$&'()*+,;=%-]*$`)
	// unfinishedAddress matches an address that has a separator at its end, other than the slash behind its host.
	unfinishedAddress = regexp.MustCompile(`://[^/]*/.*[/=#-]$`)
	// targetStart matches the second half of a link as far as its address goes, and captures the address.
	targetStart = regexp.MustCompile(`^\]\((` + urlChar + `+` + urlParentheses + `?)`)
)

// closingPunctuation can follow an address without being a part of it.
const closingPunctuation = `.,;:!?)*_~'"`

// escapeAddress escapes the bare web address at the start of s. It returns the replacement for the first length bytes.
func escapeAddress(s string) (replacement string, length int) {
	found := bareAddress.FindString(s)
	address := strings.TrimRight(found, closingPunctuation)
	if !isValidAddress(address) || goesOnInOtherLetters(address, s[len(address):]) {
		return escapeAll(address), len(address) // It reads the same, and is no link.
	}
	replacement = encodeEntityNames(found)
	runsIntoText := len(found) < len(s) && s[len(found)] >= utf8.RuneSelf
	if runsIntoText {
		replacement += " "
	}
	return replacement, len(found)
}

func isValidAddress(address string) bool {
	parsed, err := url.Parse(address)
	return err == nil && parsed.Host != "" && addressCharacters.MatchString(address)
}

// goesOnInOtherLetters reports whether an address seems to go on beyond ASCII, as in /wiki/Köln or ?q=飞书, so that a space
// would cut it. Chinese is written without spaces, so it is taken for prose unless the address plainly lacks its end.
func goesOnInOtherLetters(address, rest string) bool {
	next, _ := utf8.DecodeRuneInString(rest)
	if next < utf8.RuneSelf || !unicode.IsLetter(next) {
		return false
	}
	isWrittenWithoutSpaces := unicode.In(next, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul)
	return !isWrittenWithoutSpaces || unfinishedAddress.MatchString(address)
}

// escapeTarget escapes the address in the second half of a link to the web, with which s starts.
func escapeTarget(s string) (replacement string, length int) {
	match := targetStart.FindStringSubmatch(s)
	var address strings.Builder
	for _, c := range []byte(match[1]) {
		if addressCharacters.Match([]byte{c}) {
			address.WriteByte(c)
		} else {
			address.WriteString(percentEncoded(c))
		}
	}
	return "](" + encodeEntityNames(address.String()), len(match[0])
}

// encodeEntityNames turns &reg into &%72eg, which a server reads alike and Lark leaves alone.
func encodeEntityNames(address string) string {
	return ampersandWord.ReplaceAllStringFunc(address, func(word string) string {
		if !startsWithLooseEntity(word) {
			return word
		}
		return "&" + percentEncoded(word[1]) + word[2:]
	})
}

var ampersandWord = regexp.MustCompile(`&[A-Za-z][A-Za-z0-9]*;?`)

var leadingAmpersandWord = regexp.MustCompile(`^` + ampersandWord.String())

// startsWithLooseEntity reports whether s starts with an entity that lacks its semicolon, which Markdown takes for text.
func startsWithLooseEntity(s string) bool {
	word := leadingAmpersandWord.FindString(s)
	return !strings.HasSuffix(word, ";") && html.UnescapeString(word) != word
}

func percentEncoded(c byte) string { return fmt.Sprintf("%%%02X", c) }
