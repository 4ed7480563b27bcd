// Package secret hides the secrets of a process's environment in texts that are about to be posted. It has no I/O.
package secret

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

const (
	// A shorter value than minLength is taken for no secret. Nor is a plain word or number that is shorter than minWordLength:
	// to hide "postgres" wherever it stands would spoil answers, and tell everyone the password.
	minLength     = 8
	minWordLength = 16
	// partLength is how many characters of a secret count as a part of it on a screen.
	partLength = 12
)

var (
	secretName = regexp.MustCompile(`(?i)SECRET|PASSWORD|(^|_)(KEY|APIKEY|TOKEN|PASS|PASSWD|PAT|CREDENTIALS?|HEADERS)(_|$)|_(AUTH|PWD)$`)
	// aboutSecret matches the name of a variable that only says where or which a secret is.
	aboutSecret = regexp.MustCompile(`(?i)_(FILE|PATH|DIR|ID|NAME)$`)
	// filePath matches a path. A key in base64 may begin with a slash too, but has capitals and no dot.
	filePath  = regexp.MustCompile(`^~?/([^A-Z]*$|.*\.)`)
	plainWord = regexp.MustCompile(`^(\pL+|\d+)$`)
	// shownKey matches the end of an API key, as Claude shows it. That key may come from its settings.
	shownKey = regexp.MustCompile(`sk-\s*ant-\s*\.\.\.(\s*[\w-]){1,20}`)
)

type secret struct{ name, value string }

// Mask knows the secrets of one environment. The zero value knows none.
type Mask struct{ secrets []secret }

// NewMask finds the secrets among environment variables: by their names, and as the passwords in URLs.
func NewMask(env []string) Mask {
	var m Mask
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		address, err := url.Parse(value)
		isURL := err == nil && address.Host != ""
		switch {
		case isURL:
			password, hasPassword := address.User.Password()
			if !hasPassword {
				password = address.User.Username() // as in https://TOKEN@host
			}
			m.add(name, password)
			m.add(name, url.QueryEscape(password))
		case secretName.MatchString(name) && !aboutSecret.MatchString(name) && !filePath.MatchString(value):
			m.add(name, value)
			// A card may show a key of several lines with a sign before each, and a header without its name.
			for line := range strings.Lines(value) {
				words := strings.Fields(line)
				if len(words) > 0 && !strings.HasPrefix(line, "-----") {
					m.add(name, words[len(words)-1])
				}
			}
		}
	}
	// One secret may be the start of another.
	slices.SortFunc(m.secrets, func(a, b secret) int { return cmp.Compare(len(b.value), len(a.value)) })
	return m
}

func (m *Mask) add(name, value string) {
	found := secret{name: name, value: value}
	isTooShort := len(value) < minLength || plainWord.MatchString(value) && len(value) < minWordLength
	if !isTooShort && !slices.Contains(m.secrets, found) {
		m.secrets = append(m.secrets, found)
	}
}

func (s secret) standIn() string { return "‹" + s.name + "›" }

// Text replaces each secret with the name of its variable.
func (m Mask) Text(text string) string {
	for _, s := range m.secrets {
		text = strings.ReplaceAll(text, s.value, s.standIn())
	}
	return text
}

// Screen is Text for a terminal's screen, where a secret may be cut short, or wrap from row to row.
func (m Mask) Screen(text string) string {
	for _, s := range m.secrets {
		text = s.hideParts(text)
	}
	return shownKey.ReplaceAllString(text, "sk-ant-...")
}

// hideParts replaces each run of characters that is a part of the secret, whatever white space lies within it.
func (s secret) hideParts(text string) string {
	var visible []byte
	var offsets []int // of each visible byte in text
	for i := range len(text) {
		if text[i] != ' ' && text[i] != '\n' {
			visible = append(visible, text[i])
			offsets = append(offsets, i)
		}
	}
	value := strings.Join(strings.Fields(s.value), "")
	isPart := func(from, to int) bool {
		return to <= len(visible) && strings.Contains(value, string(visible[from:to]))
	}

	var hidden strings.Builder
	copied := 0
	for from := 0; from < len(visible); from++ {
		to := from + min(partLength, len(value))
		if !isPart(from, to) {
			continue
		}
		for isPart(from, to+1) {
			to++
		}
		hidden.WriteString(text[copied:offsets[from]] + s.standIn())
		copied = offsets[to-1] + 1
		from = to - 1
	}
	return hidden.String() + text[copied:]
}
