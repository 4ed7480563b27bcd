package render

import (
	"strings"
	"unicode/utf8"

	"github.com/botmux/botmux/internal/chat"
)

const (
	// maxBody is how many bytes a request may hold. Lark allows a card 30 KB, and counts styles
	// for more than their length.
	maxBody = 28000
	// maxLabel is the most characters of a title, a button or an option.
	maxLabel = 100
	// maxSummary is the most characters of a card's summary, and maxSummarySource of the text that it is made from.
	maxSummary       = 60
	maxSummarySource = 4 * maxSummary
	// maxParts is the most cards that one reply becomes. A longer one is sent as a file.
	maxParts = 10
)

// cost is how much of each of a card's limits something uses, or how much of each is free.
type cost struct {
	bytes    int
	elements int
	tables   int
}

const (
	// reservedBytes of a card are for its title, its summary, its part number and notes.
	reservedBytes = 2500
	// plainElementCount is how many elements Lark counts for plain text: the div, and the text in it.
	plainElementCount = 2
)

// cardRoom is what a card has for its pieces. Lark allows 200 elements, and the rest of them are reserved too.
var cardRoom = cost{bytes: maxBody - reservedBytes, elements: 180, tables: 3}

func (c cost) minus(other cost) cost {
	return cost{bytes: c.bytes - other.bytes, elements: c.elements - other.elements, tables: c.tables - other.tables}
}

func (c cost) fitsIn(room cost) bool {
	return c.bytes <= room.bytes && c.elements <= room.elements && c.tables <= room.tables
}

type kind int

const (
	kindPlain    kind = iota // text that is shown as it is
	kindProse                // Markdown without code blocks
	kindCode                 // code, which gets a fence of its own in every part that it reaches
	kindPeople               // a phrase that names people or has a link; it is never cut
	kindControls             // buttons or a form; they are never cut
)

// piece is a stretch of a reply that becomes one element of a card. Lark parses each
// element separately, so Markdown that is left open in one piece cannot affect the next.
type piece struct {
	kind      kind
	text      string               // not yet escaped
	language  string               // set for code
	tableHead string               // set for a table: the lines to repeat when it is cut
	fold      string               // the line behind which it is hidden, if any
	draw      func(filter) element // set for a piece that is never cut
}

func (p piece) canBeCut() bool { return p.draw == nil }
func (p piece) isTable() bool  { return p.tableHead != "" }

// element renders p, and counts the tables in it.
func (p piece) element(f filter) (e element, tables int) {
	switch p.kind {
	case kindPlain:
		return plainElement(f(p.text)), 0
	case kindProse:
		escaped, tables := escapeProse(f(p.text))
		return markdownElement(escaped), tables
	case kindCode:
		return markdownElement(chat.FenceCode(disableLarkTags(f(p.text)), p.language)), 0
	default:
		return p.draw(f), 0
	}
}

// source is the piece as it stands in a text message or a file.
func (p piece) source() string {
	if p.kind == kindCode {
		return chat.FenceCode(p.text, p.language)
	}
	return strings.TrimRight(p.text, "\n")
}

func (p piece) cost() cost {
	e, tables := p.element(unchanged)
	asPlainText := plainElement(p.text)
	if p.fold != "" { // It may be the first of its panel on a card.
		e = foldedPanel(p.fold, e)
		asPlainText = foldedPanel(p.fold, asPlainText)
	}
	content := encode(e)
	size := wireSize(content)
	if p.kind == kindProse {
		// The piece has to fit as plain text too, and that can be longer than the escaped Markdown.
		size = max(size, wireSize(encode(asPlainText)))
	}
	return cost{bytes: size, elements: strings.Count(content, `"tag":`), tables: tables}
}

// isBlank reports whether p would be an element with nothing in it.
func (p piece) isBlank() bool {
	isText := p.kind == kindPlain || p.kind == kindProse
	return isText && strings.TrimSpace(p.text) == ""
}

// pack fills cards with the pieces, in order. Each card has the given room.
// It stops early once it has more than maxCards cards.
func pack(pieces []piece, room cost, maxCards int) [][]piece {
	packer := packer{room: room, free: room, maxCards: maxCards}
	for _, p := range pieces {
		packer.add(p)
	}
	packer.closeCard()
	return packer.cards
}

// packer is the state of pack.
type packer struct {
	room     cost // of an empty card
	maxCards int

	cards   [][]piece // the cards that are full
	current []piece   // the card that is being filled
	free    cost      // what is left of the current card
}

// add puts p on the current card, and what does not fit there on further cards.
func (k *packer) add(p piece) {
	for !p.isBlank() && len(k.cards) <= k.maxCards {
		if pieceCost, ok := k.takesWhole(p); ok {
			k.current = append(k.current, p)
			k.free = k.free.minus(pieceCost)
			return
		}
		if len(k.current) == 0 || k.worthCutting(p) {
			front, rest := p.cut(k.free)
			if !front.isBlank() {
				k.current = append(k.current, front)
			}
			p = rest
		}
		k.closeCard()
	}
}

// takesWhole reports whether all of p goes on the current card, and what it costs if so.
func (k *packer) takesWhole(p piece) (cost, bool) {
	if p.canBeCut() && len(p.text) > k.free.bytes {
		return cost{}, false // This saves rendering a long text only to measure it.
	}
	pieceCost := p.cost()
	// What cannot be cut goes on an empty card even if it is too big. Lark then refuses it, and it is sent as text.
	hasNoBetterPlace := !p.canBeCut() && len(k.current) == 0
	return pieceCost, pieceCost.fitsIn(k.free) || hasNoBetterPlace
}

// worthCutting reports whether p should start on the current card rather than on the next.
func (k *packer) worthCutting(p piece) bool {
	quarterIsFree := k.free.bytes > k.room.bytes/4
	elementsAreFree := k.free.elements > plainElementCount
	tableFits := !p.isTable() || k.free.tables > 0
	return p.canBeCut() && quarterIsFree && elementsAreFree && tableFits
}

// closeCard starts a new card, unless the current one is empty.
func (k *packer) closeCard() {
	if len(k.current) == 0 {
		return
	}
	k.cards = append(k.cards, k.current)
	k.current = nil
	k.free = k.room
}

// When the front of a cut does not fit, the next try is shorter.
const (
	// shrinkPercent of its length is tried if it had too many tables or elements.
	shrinkPercent = 90
	// marginPercent of the length that should just fit is tried if it had too many bytes.
	marginPercent = 98
)

// cut divides p so that its front fits the room. The front has at least one character.
func (p piece) cut(room cost) (front, rest piece) {
	front = p
	rest = p
	limit := min(len(p.text)-1, room.bytes)
	for {
		length := cutPoint(p.text, limit)
		front.text = p.text[:length]
		rest.text = p.text[length:]
		frontCost := front.cost()
		if frontCost.fitsIn(room) || limit <= utf8.UTFMax {
			break
		}
		if frontCost.bytes > room.bytes {
			shouldFit := length * room.bytes / frontCost.bytes
			limit = shouldFit * marginPercent / 100
		} else {
			limit = length * shrinkPercent / 100
		}
	}

	// A table's head is repeated only if the front took much more than the head, so that the rest keeps shrinking.
	tookRows := len(front.text) > 2*len(p.tableHead)
	cutBetweenRows := strings.HasSuffix(front.text, "\n")
	switch {
	case p.isTable() && tookRows && cutBetweenRows:
		rest.text = p.tableHead + rest.text
	case p.kind == kindProse:
		rest.text = outdent(rest.text)
	}
	return front, rest
}

// cutPoint returns the best place at or before limit to cut s. That is the end of a paragraph, a line, a sentence
// or a word, if there is one in the second half. It is never inside a character, nor before the first one.
func cutPoint(s string, limit int) int {
	for _, separator := range []string{"\n\n", "\n", "。", " "} {
		if i := strings.LastIndex(s[:limit], separator); i > limit/2 {
			return i + len(separator)
		}
	}
	for limit > 0 && !utf8.RuneStart(s[limit]) {
		limit--
	}
	_, firstCharSize := utf8.DecodeRuneInString(s)
	return max(limit, firstCharSize)
}
