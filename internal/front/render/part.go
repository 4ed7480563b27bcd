package render

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/botmux/botmux/internal/chat"
)

// Form is one way to show a part.
type Form string

// The forms.
const (
	FormCard   Form = "card"
	FormText   Form = "text"
	FormImage  Form = "image"
	FormFile   Form = "file"
	FormNotice Form = "notice" // says only that something could not be delivered

	// These two are for what must stay a card: a part with buttons, and a patch.
	FormPlainCard  Form = "plain card" // has no Markdown
	FormNoticeCard Form = "notice card"
)

// Part is one message of a reply.
type Part struct {
	// Forms is the order to try when Lark refuses. The last is always a short notice.
	Forms []Form

	renderer *Renderer

	// A part is either a file or made of the fields below it.
	file   *Upload
	title  string
	tone   chat.Tone
	number string // such as "Part 1/3", or empty if the reply has one card
	pieces []piece
	mark   string
	// machine is the name for the foot of a card, or empty.
	machine string
}

// Message is a part in one form: a body, or else something to upload.
type Message struct {
	Body   chat.Body // has only its Type if there is an Upload
	Upload *Upload
}

// Upload is a file to send: the one at Path, or else Text.
type Upload struct{ Name, Path, Text string }

// Maskable reports whether masking applies to p. It does not apply to a file from the disk.
func (p Part) Maskable() bool { return p.file == nil || p.file.Path == "" }

// In renders p in one of its Forms. If masked, it hides e-mail addresses and phone numbers, and says so.
func (p Part) In(form Form, masked bool) Message {
	f := filter(unchanged)
	note := ""
	if masked {
		f = mask
		note = p.renderer.translate(wordMasked)
	}
	switch form {
	case FormCard:
		return p.card(f, note)
	case FormText:
		return textMessage(chat.JoinParagraphs(f(p.source()), note))
	case FormImage:
		return Message{Body: chat.Body{Type: chat.BodyImage}, Upload: p.file}
	case FormFile:
		return Message{Body: chat.Body{Type: chat.BodyFile}, Upload: p.upload(f, note)}
	case FormPlainCard:
		p.pieces = flatten(p.pieces)
		return p.card(f, note)
	case FormNoticeCard:
		p.pieces = []piece{{kind: kindPlain, text: p.renderer.translate(wordNotShown)}}
		return p.card(mask, "")
	default:
		return p.notice()
	}
}

// Probe is a short text that no rule about content can refuse. It says that a reply which
// Lark keeps refusing with this code follows in a simpler form.
func (r *Renderer) Probe(code int) chat.Body {
	return textMessage(fill(r.translate(wordSimplerForm), strconv.Itoa(code))).Body
}

// notice says that p could not be delivered.
func (p Part) notice() Message {
	if p.file != nil {
		name := mask(truncate(p.file.Name, maxLabel))
		return textMessage(fill(p.renderer.translate(wordFileUndelivered), name))
	}
	return textMessage(chat.JoinParagraphs(p.number, p.renderer.translate(wordUndelivered)))
}

func hasControls(pieces []piece) bool {
	return slices.ContainsFunc(pieces, func(p piece) bool { return p.kind == kindControls })
}

// flatten keeps the buttons and forms, and joins each run of other pieces into one piece of plain text.
func flatten(pieces []piece) []piece {
	var flat []piece
	for _, p := range pieces {
		text := strings.TrimRight(p.text, " \t\n")
		last := len(flat) - 1
		switch {
		case p.kind == kindControls:
			flat = append(flat, p)
		case last >= 0 && flat[last].kind == kindPlain && flat[last].fold == p.fold:
			flat[last].text += "\n" + text
		case text != "":
			flat = append(flat, piece{kind: kindPlain, text: text, fold: p.fold})
		}
	}
	return flat
}

// card renders p as a card. The note, if there is one, follows its text.
func (p Part) card(f filter, note string) Message {
	c := card{Schema: "2.0"}
	c.Config.UpdateMulti = true
	c.Config.Summary.Content = p.summary(f)
	if p.title != "" {
		c.Header = &header{Template: cmp.Or(headerColours[p.tone], "blue"), Title: newPlainText(f(p.title))}
	}
	elements := []element{}
	if p.number != "" {
		elements = append(elements, plainElement(p.number))
	}
	elements = append(elements, elementsOf(p.pieces, f)...)
	if note != "" {
		elements = append(elements, plainElement(note))
	}
	if len(elements) == 0 && p.title == "" {
		elements = append(elements, plainElement(p.renderer.translate(wordEmpty)))
	}
	if p.machine != "" {
		elements = append(elements, smallElement(f(p.renderer.Phrase(chat.SayOnMachine.With(chat.Text(p.machine))))))
	}
	if len(elements) > 0 {
		elements[0].ID = p.mark
	}
	c.Body.Elements = elements
	return Message{Body: chat.Body{Type: chat.BodyCard, Content: encode(c)}}
}

// elementsOf renders pieces. Neighbours that are folded behind the same line share a panel.
func elementsOf(pieces []piece, f filter) []element {
	var elements []element
	for i, p := range pieces {
		e, _ := p.element(f)
		switch {
		case p.fold == "":
			elements = append(elements, e)
		case i > 0 && pieces[i-1].fold == p.fold:
			panel := &elements[len(elements)-1]
			panel.Elements = append(panel.Elements, e)
		default:
			elements = append(elements, foldedPanel(f(p.fold), e))
		}
	}
	return elements
}

// summaryCleaner removes the commonest Markdown from a summary, and disables tags in it.
var summaryCleaner = strings.NewReplacer("**", "", "`", "", "<", "‹")

// summary is the line that the chat list and the phone's notification show.
func (p Part) summary(f filter) string {
	s := p.title
	if s == "" && len(p.pieces) > 0 {
		s = strings.TrimLeft(p.pieces[0].text, "# \n")
	}
	// The filter runs before the final cut, which could leave a part of an address that mask does not recognise.
	s = f(p.number + " " + truncate(s, maxSummarySource))
	s = collapseSpaces(summaryCleaner.Replace(s))
	return cmp.Or(truncate(s, maxSummary), p.renderer.translate(wordEmpty))
}

// source is the part's text as it was written.
func (p Part) source() string {
	paragraphs := []string{p.title, p.number}
	for i, piece := range p.pieces {
		if i == 0 || p.pieces[i-1].fold != piece.fold {
			paragraphs = append(paragraphs, piece.fold)
		}
		paragraphs = append(paragraphs, piece.source())
	}
	if hasControls(p.pieces) {
		paragraphs = append(paragraphs, p.renderer.translate(wordNoButtons))
	}
	return cmp.Or(chat.JoinParagraphs(paragraphs...), p.renderer.translate(wordEmpty))
}

// upload returns p as a file. A file from the disk is sent as it is.
func (p Part) upload(f filter, note string) *Upload {
	switch {
	case p.file == nil:
		return &Upload{Name: chat.ReplyFileName, Text: chat.JoinParagraphs(f(p.source()), note)}
	case p.file.Path == "":
		return &Upload{Name: p.file.Name, Text: chat.JoinParagraphs(note, f(p.file.Text))}
	default:
		return p.file
	}
}

func textMessage(s string) Message {
	s = disableMarkup(disableLarkTags(s), textMarkup)
	return Message{Body: chat.Body{Type: chat.BodyText, Content: encode(textContent{Text: s})}}
}
