package render

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/botmux/botmux/internal/chat"
)

const (
	// openingSize is how many bytes of a very long reply are shown before its file.
	openingSize   = 2000
	buttonsPerRow = 10
)

// Parts divides a reply into the messages to send, in order: its cards, the last of
// which has the reply's buttons, and then its file.
func (r *Renderer) Parts(reply chat.Reply) []Part {
	parts := r.cards(reply)
	if f := reply.File; f.Path != "" {
		forms := []Form{FormImage, FormFile, FormNotice}
		if !f.Image {
			forms = forms[1:]
		}
		parts = append(parts, Part{Forms: forms, r: r, file: &Upload{Name: f.Name, Path: f.Path}})
	}
	return parts
}

func (r *Renderer) cards(reply chat.Reply) []Part {
	pieces, whole := r.pieces(reply, maxParts*maxBody)
	cards := pack(append(pieces, r.controls(reply)...), cardRoom, maxParts)
	if !whole || len(cards) > maxParts {
		opening := r.oneCard(reply, openingSize, wordAsFile)
		file := Part{Forms: []Form{FormFile, FormNotice}, r: r, file: &Upload{Name: "reply.md", Text: r.document(reply)}}
		if len(reply.Buttons) > 0 { // nobody is asked before all of it is there to read
			return []Part{file, opening}
		}
		return []Part{opening, file}
	}
	if len(cards) == 0 && (reply.File.Path == "" || reply.Title.Say != "") {
		cards = [][]piece{nil}
	}
	parts := make([]Part, len(cards))
	for i, pieces := range cards {
		parts[i] = r.part(reply, pieces)
		if len(cards) > 1 {
			parts[i].number = fill(r.pick(wordPart), strconv.Itoa(i+1), strconv.Itoa(len(cards)))
		}
	}
	return parts
}

// Patch is a reply as the one card that replaces another. What does not fit is cut, and the card says so.
func (r *Renderer) Patch(reply chat.Reply) Part {
	p := r.oneCard(reply, maxBody, wordCut)
	p.Forms = []Form{FormCard, FormPlainCard, FormNoticeCard}
	return p
}

// oneCard shows at most limit bytes of a reply, then the note if that is not all, then its buttons.
func (r *Renderer) oneCard(reply chat.Reply, limit int, note text) Part {
	controls, room := r.controls(reply), cardRoom
	for _, p := range controls {
		room = room.less(p.cost())
	}
	room.bytes, room.elements = max(room.bytes, openingSize), max(room.elements, 2)
	pieces, whole := r.pieces(reply, limit)
	cards := pack(pieces, room, 1)
	var first []piece
	if len(cards) > 0 {
		first = cards[0]
	}
	if !whole || len(cards) > 1 {
		first = append(first, piece{kind: kindPlain, text: r.pick(note)})
	}
	return r.part(reply, append(first, controls...))
}

func (r *Renderer) part(reply chat.Reply, pieces []piece) Part {
	return Part{
		Forms: []Form{FormCard, FormText, FormFile, FormNotice},
		r:     r, title: clip(r.Phrase(reply.Title), maxLabel), tone: reply.Tone, pieces: pieces,
	}
}

// pieces takes apart the first limit bytes of a reply's blocks, and says whether that is all of them.
func (r *Renderer) pieces(reply chat.Reply, limit int) (pieces []piece, whole bool) {
	whole = true
	take := func(s string) string {
		if len(s) > limit {
			s, whole = s[:boundary(s, limit)], false
		}
		limit = max(limit-len(s), 0)
		return strings.ToValidUTF8(s, "\uFFFD")
	}
	if title := r.Phrase(reply.Title); clip(title, maxLabel) != title {
		pieces = append(pieces, piece{kind: kindPlain, text: take(title)})
	}
	for _, b := range reply.Blocks {
		switch {
		case !whole:
			return pieces, false
		case b.Markdown != "":
			pieces = append(pieces, divide(take(b.Markdown))...)
		case b.Code != "":
			pieces = append(pieces, piece{kind: kindCode, text: take(b.Code), language: language.FindString(b.Language)})
		default:
			pieces = append(pieces, r.phrasePiece(b.Phrase, take(r.Phrase(b.Phrase))))
		}
		pieces = append(pieces, r.buttonRows(b.Buttons)...)
	}
	return pieces, whole
}

var openID = regexp.MustCompile(`^[\w-]+$`)

// phrasePiece is plain text, unless a short phrase names people: only Markdown has
// the tag that shows a person's name without notifying them.
func (r *Renderer) phrasePiece(p chat.Phrase, spelled string) piece {
	if !namesPeople(p) || len(spelled) > openingSize || spelled != r.Phrase(p) {
		return piece{kind: kindPlain, text: spelled}
	}
	return piece{kind: kindPeople, text: spelled, draw: func(f filter) element {
		return markdown(r.spell(p, func(s string) string { return literal(f(s)) }, personTag))
	}}
}

func personTag(id chat.UserID) string {
	if !openID.MatchString(string(id)) {
		return literal(string(id))
	}
	return "<person id='" + string(id) + "' show_name=true show_avatar=false></person>"
}

func namesPeople(p chat.Phrase) bool {
	return slices.ContainsFunc(p.Args, func(a chat.Arg) bool { return a.Person != "" || namesPeople(a.Phrase) })
}

// controls is what stands at the foot of a reply: its form, or else its buttons.
func (r *Renderer) controls(reply chat.Reply) []piece {
	if len(reply.Fields) == 0 || len(reply.Buttons) == 0 {
		return r.buttonRows(reply.Buttons)
	}
	var lines []string
	for _, field := range reply.Fields {
		lines = append(lines, r.Phrase(field.Label))
		for _, o := range field.Options {
			lines = append(lines, "- "+o)
		}
	}
	return []piece{{
		kind: kindControls,
		text: strings.Join(append(lines, r.labels(reply.Buttons)), "\n"),
		draw: func(f filter) element { return r.form(reply.Fields, reply.Buttons, f) },
	}}
}

func (r *Renderer) buttonRows(buttons []chat.Button) []piece {
	var rows []piece
	for row := range slices.Chunk(buttons, buttonsPerRow) {
		rows = append(rows, piece{
			kind: kindControls,
			text: r.labels(row),
			draw: func(f filter) element { return r.buttonRow(row, false, f) },
		})
	}
	return rows
}

func (r *Renderer) labels(buttons []chat.Button) string {
	labels := make([]string, len(buttons))
	for i, b := range buttons {
		labels[i] = "[" + clip(r.Phrase(b.Label), maxLabel) + "]"
	}
	return strings.Join(labels, " ")
}

// document is a whole reply as a Markdown file. An answer is in it byte for byte.
func (r *Renderer) document(reply chat.Reply) string {
	paragraphs := []string{r.Phrase(reply.Title)}
	for _, b := range reply.Blocks {
		if b.Code != "" {
			b.Markdown = fence(b.Code, language.FindString(b.Language))
		}
		paragraphs = append(paragraphs, cmp.Or(b.Markdown, r.Phrase(b.Phrase)))
	}
	return join(paragraphs)
}

// join sets a blank line between the paragraphs that are not empty.
func join(paragraphs []string) string {
	return strings.Join(slices.DeleteFunc(paragraphs, func(s string) bool { return s == "" }), "\n\n")
}
