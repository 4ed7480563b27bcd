package render

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"strings"

	"github.com/botmux/botmux/internal/chat"
)

// A mark is the element_id of a card's first element, which no reader sees. Lark allows that 20 characters.
const (
	markPrefix = "botmux"
	markBytes  = 7
)

// Marked returns p with a mark that is made from key. Same knows the card again by it.
func (p Part) Marked(key string) Part {
	sum := sha256.Sum256([]byte(key))
	p.mark = markPrefix + hex.EncodeToString(sum[:markBytes])
	return p
}

// Same reports whether a message read back from Lark is the one that was sent. Lark rewrites a card's Markdown,
// so a card is known by its mark. What has no mark is known by its words, and an upload only by its type.
func Same(sent, seen chat.Body) bool {
	if mark := markOf(seen); mark != "" {
		return mark == markOf(sent)
	}
	return sent.Type == seen.Type && visibleText(sent) == visibleText(seen)
}

func markOf(body chat.Body) string {
	for _, e := range decodeCard(body).Body.Elements {
		if strings.HasPrefix(e.ID, markPrefix) {
			return e.ID
		}
	}
	return ""
}

func decodeCard(body chat.Body) card {
	var c card
	_ = json.Unmarshal([]byte(body.Content), &c) // A field of another shape is skipped, and the rest is still read.
	return c
}

// visibleText returns the words of a card or a text message, with single spaces between them.
func visibleText(body chat.Body) string {
	var asText textContent
	_ = json.Unmarshal([]byte(body.Content), &asText) // A card has no such text.
	asCard := decodeCard(body)

	found := []string{asText.Text, asCard.Config.Summary.Content}
	for _, e := range asCard.Body.Elements {
		found = append(found, e.Content)
		if e.Text != nil {
			found = append(found, e.Text.Content)
		}
	}
	return collapseSpaces(strings.Join(found, " "))
}
