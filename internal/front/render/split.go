package render

import (
	"strings"
	"unicode/utf8"
)

const (
	// maxBody is what a request may hold. Lark allows a card 30 KB, and counts styles for more than their length.
	maxBody = 28000
	// maxLabel is the most characters of a title, a button or an option.
	maxLabel   = 100
	maxSummary = 60
	// maxParts is the most cards that one reply becomes. A longer one is sent as a file.
	maxParts = 10
)

// cost is how much of each of a card's limits something uses.
type cost struct{ bytes, elements, tables int }

// cardRoom is what a card has for its pieces. The rest of maxBody and of Lark's 200
// elements is kept for the title, the summary, the part number and notes.
var cardRoom = cost{bytes: maxBody - 2500, elements: 180, tables: 3}

func (c cost) less(d cost) cost {
	return cost{c.bytes - d.bytes, c.elements - d.elements, c.tables - d.tables}
}

func (c cost) within(room cost) bool {
	return c.bytes <= room.bytes && c.elements <= room.elements && c.tables <= room.tables
}

type kind int

const (
	kindPlain    kind = iota // shown as it is
	kindProse                // Markdown without code blocks
	kindCode                 // fenced again in every part that it reaches
	kindPeople               // a phrase that names people; never cut
	kindControls             // buttons or a form; never cut
)

// piece is a stretch of a reply that becomes one element of a card, so that no
// piece's Markdown can reach into the next.
type piece struct {
	kind     kind
	text     string               // not yet escaped
	language string               // of code
	head     string               // of a table: the lines to repeat when it is cut
	draw     func(filter) element // of a piece that is never cut
}

func (p piece) element(f filter) (e element, tables int) {
	switch p.kind {
	case kindPlain:
		return div(f(p.text)), 0
	case kindProse:
		s, tables := escapeProse(f(p.text))
		return markdown(s), tables
	case kindCode:
		return markdown(fence(defuse(f(p.text)), p.language)), 0
	default:
		return p.draw(f), 0
	}
}

// source is the piece as it stands in a text message or a file.
func (p piece) source() string {
	if p.kind == kindCode {
		return fence(p.text, p.language)
	}
	return strings.TrimRight(p.text, "\n")
}

func (p piece) cost() cost {
	e, tables := p.element(asIs)
	content := encode(e)
	size := wireSize(content)
	if p.kind == kindProse { // escaping can also shorten it, and the plain form has to fit too
		size = max(size, wireSize(encode(div(p.text))))
	}
	return cost{size, strings.Count(content, `"tag":`), tables}
}

// blank reports whether p would be an element with nothing in it.
func (p piece) blank() bool {
	return (p.kind == kindPlain || p.kind == kindProse) && strings.TrimSpace(p.text) == ""
}

// pack fills cards with the pieces, in order. It stops once it has more than limit cards.
func pack(pieces []piece, room cost, limit int) [][]piece {
	var cards [][]piece
	var open []piece
	left := room
	for i := 0; i < len(pieces) && len(cards) <= limit; i++ {
		p := pieces[i]
		for !p.blank() && len(cards) <= limit {
			if len(p.text) <= left.bytes || p.draw != nil {
				// What cannot be cut goes alone even if it is too big; Lark's refusal makes it text.
				if c := p.cost(); c.within(left) || p.draw != nil && open == nil {
					open, left = append(open, p), left.less(c)
					break
				}
			}
			if open == nil || p.worthCutting(left, room) {
				var front piece
				if front, p = p.cut(left); !front.blank() {
					open = append(open, front)
				}
			}
			if open != nil {
				cards, open, left = append(cards, open), nil, room
			}
		}
	}
	if open != nil {
		cards = append(cards, open)
	}
	return cards
}

// worthCutting reports whether p should start on a card with only this much left,
// rather than on the next.
func (p piece) worthCutting(left, room cost) bool {
	return p.draw == nil && left.bytes > room.bytes/4 && left.elements > 2 && (p.head == "" || left.tables > 0)
}

// cut divides p so that its front fits the room. The front has at least one character.
func (p piece) cut(room cost) (front, rest piece) {
	front, rest = p, p
	for limit := min(len(p.text)-1, room.bytes); ; {
		n := boundary(p.text, limit)
		front.text, rest.text = p.text[:n], p.text[n:]
		c := front.cost()
		if c.within(room) || limit <= utf8.UTFMax {
			break
		}
		limit = n * 9 / 10
		if c.bytes > room.bytes {
			limit = n * room.bytes / c.bytes * 49 / 50
		}
	}
	switch {
	case p.head != "" && len(front.text) > 2*len(p.head) && strings.HasSuffix(front.text, "\n"):
		rest.text = p.head + rest.text
	case p.kind == kindProse:
		rest.text = outdent(rest.text)
	}
	return front, rest
}

// boundary is the best place at or before limit to cut s: after a paragraph, a
// line, a sentence or a word, and never inside a character.
func boundary(s string, limit int) int {
	for _, end := range []string{"\n\n", "\n", "。", " "} {
		if i := strings.LastIndex(s[:limit], end); i > limit/2 {
			return i + len(end)
		}
	}
	for limit > 0 && !utf8.RuneStart(s[limit]) {
		limit--
	}
	_, first := utf8.DecodeRuneInString(s)
	return max(limit, first)
}
