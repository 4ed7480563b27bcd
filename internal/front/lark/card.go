package lark

import (
	"encoding/json"
	"html"
	"regexp"
	"slices"
	"strings"
)

// receivedCard is the content of a card that someone sent or forwarded.
type receivedCard struct {
	// Original is the real card, as an object or as JSON inside a string. If it is there,
	// the rest of the content is only a stub that asks the reader to upgrade their client.
	Original json.RawMessage `json:"user_dsl"`
}

// cardNode is an object in a card of any schema, with the fields that can hold text. Depending on the schema
// and on the element, each of them is a string, another node or an array.
type cardNode struct {
	Header   json.RawMessage `json:"header"`
	Title    json.RawMessage `json:"title"`
	Body     json.RawMessage `json:"body"`
	Text     json.RawMessage `json:"text"`
	Content  json.RawMessage `json:"content"`
	Fields   json.RawMessage `json:"fields"`
	Columns  json.RawMessage `json:"columns"`
	Elements json.RawMessage `json:"elements"`
}

func (n cardNode) inReadingOrder() []json.RawMessage {
	return []json.RawMessage{n.Header, n.Title, n.Body, n.Text, n.Content, n.Fields, n.Columns, n.Elements}
}

// maxCardDepth is well beyond the five containers that Lark lets a card nest.
const maxCardDepth = 32

var numericEntity = regexp.MustCompile(`&#\d+;`)

// stubText matches what Lark gives in place of a card's body, when it does not give the card.
var stubText = regexp.MustCompile(`(?i)^(请升级至最新版本客户端，以查看内容|(please )?(upgrade|update) .*\blatest\b.* to view .{0,20})[.。]?$`)

// readCard returns the text of a card, with a line for each element.
func (r *contentReader) readCard(content []byte) string {
	lines := cardLines(originalCard(content), 0)
	if len(lines) == 0 || slices.ContainsFunc(lines, stubText.MatchString) {
		r.noteUnreadable("card")
	}
	lines = slices.DeleteFunc(lines, stubText.MatchString)
	return r.replacePlaceholders(strings.Join(lines, "\n"))
}

// originalCard returns the card behind a stub, or content itself if that is not a stub.
func originalCard(content []byte) []byte {
	var card receivedCard
	decode(content, &card)
	switch {
	case card.Original == nil:
		return content
	case isString(card.Original):
		var original string
		decode(card.Original, &original)
		return []byte(original)
	default:
		return card.Original
	}
}

// cardLines returns the texts in a part of a card.
func cardLines(part []byte, depth int) []string {
	if depth > maxCardDepth {
		return nil
	}
	var children []json.RawMessage
	switch {
	case isString(part):
		var text string
		decode(part, &text)
		if text == "" {
			return nil
		}
		return []string{numericEntity.ReplaceAllStringFunc(text, html.UnescapeString)}
	case isArray(part):
		decode(part, &children)
	case isObject(part):
		var node cardNode
		decode(part, &node)
		children = node.inReadingOrder()
	}
	var lines []string
	for _, child := range children {
		lines = append(lines, cardLines(child, depth+1)...)
	}
	return lines
}
