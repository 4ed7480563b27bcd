package render

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/botmux/botmux/internal/chat"
)

const (
	// maxPeoplePhrase is the most bytes of a phrase that shows people by name, since such a phrase cannot be cut.
	maxPeoplePhrase = 2000
	buttonsPerRow   = 10
)

// Parts divides a reply into the messages to send, in order: its cards, the last of
// which has the reply's buttons, and then its file.
func (r *Renderer) Parts(reply chat.Reply) []Part {
	r = r.About(reply.Agent)
	parts := r.textParts(reply)
	if reply.File.Path == "" {
		return parts
	}
	forms := []Form{FormFile, FormNotice}
	if reply.File.Image {
		forms = []Form{FormImage, FormFile, FormNotice}
	}
	file := &Upload{Name: reply.File.Name, Path: reply.File.Path}
	return append(parts, Part{Forms: forms, renderer: r, file: file})
}

// textParts returns the parts that show all of a reply but its file.
func (r *Renderer) textParts(reply chat.Reply) []Part {
	pieces, whole := r.pieces(reply, maxParts*maxBody)
	pieces = append(pieces, r.controls(reply)...)
	cards := pack(pieces, cardRoom, maxParts)
	if !whole || len(cards) > maxParts {
		return r.openingAndFile(reply)
	}
	isOnlyAFile := reply.File.Path != "" && reply.Title.Say == ""
	if len(cards) == 0 && !isOnlyAFile {
		cards = [][]piece{nil} // This card shows the title, or says that the reply is empty.
	}
	parts := make([]Part, len(cards))
	for i, pieces := range cards {
		parts[i] = r.cardPart(reply, pieces)
		if len(cards) > 1 {
			parts[i].number = fill(r.translate(wordPart), strconv.Itoa(i+1), strconv.Itoa(len(cards)))
		}
	}
	return parts
}

// openingAndFile shows a very long reply as one card with its opening, and a file with all of it.
func (r *Renderer) openingAndFile(reply chat.Reply) []Part {
	opening, _ := r.singleCard(reply, chat.OpeningSize, texts[chat.SayAsFile])
	file := Part{
		Forms:    []Form{FormFile, FormNotice},
		renderer: r,
		file:     &Upload{Name: chat.ReplyFileName, Text: r.document(reply)},
	}
	if len(reply.Buttons) > 0 {
		return []Part{file, opening} // Nobody should be asked to decide before all of the text is there to read.
	}
	return []Part{opening, file}
}

// Patch is a reply as the one card that replaces another. What does not fit is cut, and the card says so.
// It then has none of the buttons that need the whole to be shown.
func (r *Renderer) Patch(reply chat.Reply) Part {
	r = r.About(reply.Agent)
	p, whole := r.singleCard(reply, maxBody, wordCut)
	if !whole {
		p, _ = r.singleCard(withoutButtonsThatNeedWhole(reply), maxBody, wordCut)
	}
	p.Forms = []Form{FormCard, FormPlainCard, FormNoticeCard}
	return p
}

func withoutButtonsThatNeedWhole(reply chat.Reply) chat.Reply {
	without := func(buttons []chat.Button) []chat.Button {
		return slices.DeleteFunc(slices.Clone(buttons), func(b chat.Button) bool { return b.NeedsWhole })
	}
	reply.Buttons = without(reply.Buttons)
	reply.Blocks = slices.Clone(reply.Blocks)
	for i, block := range reply.Blocks {
		reply.Blocks[i].Buttons = without(block.Buttons)
	}
	return reply
}

// singleCard shows at most limit bytes of a reply, then cutNote if that is not all of it, and then its buttons.
func (r *Renderer) singleCard(reply chat.Reply, limit int, cutNote text) (card Part, whole bool) {
	controls := r.controls(reply)
	room := cardRoom
	for _, p := range controls {
		room = room.minus(p.cost())
	}
	// Some text is shown however much room the controls take.
	room.bytes = max(room.bytes, chat.OpeningSize)
	room.elements = max(room.elements, plainElementCount)

	pieces, whole := r.pieces(reply, limit)
	cards := pack(pieces, room, 1)
	var shown []piece
	if len(cards) > 0 {
		shown = cards[0]
	}
	whole = whole && len(cards) <= 1
	if !whole {
		shown = append(shown, piece{kind: kindPlain, text: r.translate(cutNote)})
	}
	return r.cardPart(reply, append(shown, controls...)), whole
}

func (r *Renderer) cardPart(reply chat.Reply, pieces []piece) Part {
	forms := []Form{FormCard, FormText, FormFile, FormNotice}
	if hasControls(pieces) {
		forms = []Form{FormCard, FormPlainCard, FormText, FormFile, FormNotice}
	}
	return Part{
		Forms:    forms,
		renderer: r,
		title:    truncate(r.Phrase(reply.Title), maxLabel),
		tone:     reply.Tone,
		pieces:   pieces,
		machine:  truncate(reply.Machine, maxLabel),
	}
}

// byteBudget limits how much text is taken from a reply.
type byteBudget struct {
	left     int
	exceeded bool
}

// take returns as much of s as the budget allows, as valid UTF-8.
func (b *byteBudget) take(s string) string {
	if len(s) > b.left {
		s = s[:cutPoint(s, b.left)]
		b.exceeded = true
	}
	b.left = max(b.left-len(s), 0)
	return strings.ToValidUTF8(s, "\uFFFD")
}

// pieces takes apart the first limit bytes of a reply's blocks, and reports whether that is all of them.
func (r *Renderer) pieces(reply chat.Reply, limit int) (pieces []piece, whole bool) {
	budget := byteBudget{left: limit}
	title := r.Phrase(reply.Title)
	if truncate(title, maxLabel) != title {
		// The header shows only the start of this title, so the body repeats it in full.
		pieces = append(pieces, piece{kind: kindPlain, text: budget.take(title)})
	}
	for _, block := range reply.Blocks {
		if budget.exceeded {
			break
		}
		fold := truncate(r.Phrase(block.Fold), maxLabel)
		for _, p := range r.blockPieces(block, &budget) {
			p.fold = fold
			pieces = append(pieces, p)
		}
		pieces = append(pieces, r.buttonRows(block.Buttons)...)
	}
	return pieces, !budget.exceeded
}

func (r *Renderer) blockPieces(block chat.Block, budget *byteBudget) []piece {
	switch {
	case block.Markdown != "":
		return splitMarkdown(budget.take(block.Markdown))
	case block.Code != "":
		return []piece{{kind: kindCode, text: budget.take(block.Code), language: languageName.FindString(block.Language)}}

	}
	return []piece{r.phrasePiece(block.Phrase, budget.take(r.Phrase(block.Phrase)))}
}

// phrasePiece returns the piece for p, of whose text only shown is to be shown. It is plain text, unless a short
// phrase names people or has a link. That needs Markdown.
func (r *Renderer) phrasePiece(p chat.Phrase, shown string) piece {
	plain := piece{kind: kindPlain, text: shown}
	if !needsMarkup(p) {
		return plain
	}
	isWhole := shown == r.Phrase(p)
	if !isWhole || len(shown) > maxPeoplePhrase {
		return plain
	}
	draw := func(f filter) element {
		filterAndEscape := func(s string) string { return escapeAll(f(s)) }
		return markdownElement(r.formatPhrase(p, filterAndEscape, markup))
	}
	return piece{kind: kindPeople, text: shown, draw: draw}
}

// Anything else could break out of its markup, and may come from another machine.
var (
	openID   = regexp.MustCompile(`^[\w-]+$`)
	plainURL = regexp.MustCompile(`^https?://[\w./?=&%+:#~-]+$`)
)

// everyone is the id by which Lark mentions a whole group.
const everyone = "all"

// markup returns the Markdown for a person or a link, given its escaped text.
func markup(arg chat.Arg, text string) string {
	switch {
	case plainURL.MatchString(arg.Link):
		return "[" + text + "](" + encodeEntityNames(arg.Link) + ")"
	case !openID.MatchString(string(arg.Person)), strings.EqualFold(string(arg.Person), everyone):
		return text
	case arg.Rings:
		return "<at id=" + string(arg.Person) + "></at>"
	}
	return "<person id='" + string(arg.Person) + "' show_name=true show_avatar=false></person>"
}

func needsMarkup(p chat.Phrase) bool {
	return slices.ContainsFunc(p.Args, func(a chat.Arg) bool { return a.Person != "" || a.Link != "" || needsMarkup(a.Phrase) })
}

// controls returns what stands at the foot of a reply: the rows of buttons that are set apart, and then the others.
func (r *Renderer) controls(reply chat.Reply) []piece {
	rows := map[chat.ButtonRow][]chat.Button{}
	var others []chat.Button
	for _, button := range reply.Buttons {
		if button.Row == 0 {
			others = append(others, button)
		} else {
			rows[button.Row] = append(rows[button.Row], button)
		}
	}
	var pieces []piece
	for _, row := range slices.Sorted(maps.Keys(rows)) {
		pieces = append(pieces, r.buttonRows(rows[row])...)
	}
	return append(pieces, r.formOrButtons(reply.Fields, others)...)
}

// formOrButtons returns a form that the buttons submit, or only the buttons if there is no field.
func (r *Renderer) formOrButtons(fields []chat.Field, buttons []chat.Button) []piece {
	if len(fields) == 0 || len(buttons) == 0 {
		return r.buttonRows(buttons)
	}
	var lines []string // These stand for the form if it cannot be sent as a card.
	for _, field := range fields {
		lines = append(lines, r.Phrase(field.Label))
		for _, option := range field.Options {
			lines = append(lines, "- "+option)
		}
	}
	lines = append(lines, r.buttonsAsText(buttons))
	return []piece{{
		kind: kindControls,
		text: strings.Join(lines, "\n"),
		draw: func(f filter) element { return r.form(fields, buttons, f) },
	}}
}

func (r *Renderer) buttonRows(buttons []chat.Button) []piece {
	var rows []piece
	for row := range slices.Chunk(buttons, buttonsPerRow) {
		rows = append(rows, piece{
			kind: kindControls,
			text: r.buttonsAsText(row),
			draw: func(f filter) element { return r.buttonRow(row, false, f) },
		})
	}
	return rows
}

// buttonsAsText returns a line such as "[Allow] [Deny]".
func (r *Renderer) buttonsAsText(buttons []chat.Button) string {
	labels := make([]string, len(buttons))
	for i, b := range buttons {
		labels[i] = "[" + truncate(r.Phrase(b.Label), maxLabel) + "]"
	}
	return strings.Join(labels, " ")
}

// document returns a whole reply as a Markdown file. An answer is in it byte for byte.
func (r *Renderer) document(reply chat.Reply) string {
	paragraphs := []string{r.Phrase(reply.Title)}
	lastFold := ""
	for _, block := range reply.Blocks {
		if fold := r.Phrase(block.Fold); fold != lastFold {
			paragraphs = append(paragraphs, fold)
			lastFold = fold
		}
		switch {

		case block.Code != "":
			paragraphs = append(paragraphs, chat.FenceCode(block.Code, languageName.FindString(block.Language)))
		case block.Markdown != "":
			paragraphs = append(paragraphs, block.Markdown)
		default:
			paragraphs = append(paragraphs, r.Phrase(block.Phrase))
		}
	}
	return chat.JoinParagraphs(paragraphs...)
}
