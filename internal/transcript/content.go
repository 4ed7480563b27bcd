package transcript

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	fastjson "github.com/goccy/go-json"
)

// block is one part of a message's content: text, an image, a tool call or a tool's result.
type block struct {
	Type    string          `json:"type"`
	Text    string          `json:"text"`
	ID      string          `json:"id"`
	Name    string          `json:"name"`
	Input   json.RawMessage `json:"input"`
	Call    string          `json:"tool_use_id"`
	Output  json.RawMessage `json:"content"`
	IsError bool            `json:"is_error"`

	// abridgedInput is set if Input is long.
	abridgedInput json.RawMessage
}

// content is written either as a list of blocks or as a bare string.
type content []block

func (c *content) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte(`"`)) {
		*c = content{{Type: "text"}}
		return fastjson.Unmarshal(data, &(*c)[0].Text)
	}
	return fastjson.Unmarshal(data, (*[]block)(c))
}

func (c content) hasImage() bool {
	return slices.ContainsFunc(c, func(b block) bool { return b.Type == "image" })
}

// text joins the text blocks that are not blank.
func (c content) text() string {
	var parts []string
	for _, b := range c {
		if b.Type == "text" && strings.TrimSpace(b.Text) != "" {
			parts = append(parts, b.Text)
		}
	}
	return strings.Join(parts, "\n\n")
}

// noteName matches the elements that editors, hooks and Claude Code add to a prompt.
const noteName = `(ide[_-][a-z_]+|system-reminder|[a-z-]+-hook)`

var (
	leadingNote  = regexp.MustCompile(`^\s*<` + noteName + `>`)
	trailingNote = regexp.MustCompile(`^</` + noteName + `>\s*$`)
)

// withoutNotes joins the text blocks, less the notes that stand before and after the words in each.
// A single block that is known to be a person's own keeps whatever ends it, and is never left empty.
func (c content) withoutNotes(human bool) string {
	if human && len(c) == 1 {
		if words := afterNotes(c.text()); words != "" {
			return words
		}
		return c.text()
	}
	var words content
	for _, b := range c {
		if b.Type == "text" {
			words = append(words, block{Type: b.Type, Text: beforeNotes(afterNotes(b.Text))})
		}
	}
	return words.text()
}

// afterNotes returns what follows the notes that open a text.
func afterNotes(text string) string {
	for {
		if !strings.HasPrefix(strings.TrimSpace(text), "<") { // as nearly always, and quicker to see
			return text
		}
		match := leadingNote.FindStringSubmatch(text)
		if match == nil {
			return text
		}
		_, rest, isClosed := strings.Cut(text, "</"+match[1]+">")
		if !isClosed {
			return text
		}
		text = strings.TrimSpace(rest)
	}
}

// beforeNotes returns what precedes the notes that end a text on lines of their own.
func beforeNotes(text string) string {
	for {
		lastTag := strings.LastIndex(text, "</")
		if lastTag < 0 {
			return text
		}
		match := trailingNote.FindStringSubmatch(text[lastTag:])
		if match == nil {
			return text
		}
		start := strings.LastIndex(text, "\n<"+match[1]+">")
		if start < 0 {
			return text
		}
		text = strings.TrimSpace(text[:start])
	}
}
