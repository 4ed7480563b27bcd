package render

import (
	"cmp"
	"slices"
	"strings"

	"github.com/botmux/botmux/internal/chat"
)

// Form is one way to show a part.
type Form string

// The forms of a new message, and the two simpler ones of a patch, which must stay a card.
const (
	FormCard   Form = "card"
	FormText   Form = "text"
	FormImage  Form = "image"
	FormFile   Form = "file"
	FormNotice Form = "notice" // says only that something could not be delivered

	FormPlainCard  Form = "plain card"
	FormNoticeCard Form = "notice card"
)

// Part is one message of a reply.
type Part struct {
	// Forms is the order to try when Lark refuses. The last is always a short notice.
	Forms []Form

	r      *Renderer
	title  string
	tone   chat.Tone
	number string
	pieces []piece
	file   *Upload // instead of all the above
}

// Message is a part in one form: a body, or else something to upload.
type Message struct {
	Body   chat.Body // has only its Type if there is an Upload
	Upload *Upload
}

// Upload is a file to send: the one at Path, or else Text.
type Upload struct{ Name, Path, Text string }

// Maskable reports whether masking applies to p. It does not to someone's file.
func (p Part) Maskable() bool { return p.file == nil || p.file.Path == "" }

// In renders p in one of its Forms. If masked, it hides e-mail addresses and phone numbers, and says so.
func (p Part) In(form Form, masked bool) Message {
	f, note := filter(asIs), ""
	if masked {
		f, note = mask, p.r.pick(wordMasked)
	}
	switch form {
	case FormCard:
		return p.card(f, note)
	case FormText:
		return textMessage(join([]string{f(p.source()), note}))
	case FormImage:
		return Message{Body: chat.Body{Type: chat.BodyImage}, Upload: p.file}
	case FormFile:
		return Message{Body: chat.Body{Type: chat.BodyFile}, Upload: p.upload(f, note)}
	case FormPlainCard:
		p.pieces = flatten(p.pieces)
		return p.card(f, note)
	case FormNoticeCard:
		p.pieces = []piece{{kind: kindPlain, text: p.r.pick(wordNotShown)}}
		return p.card(mask, "")
	default:
		if p.file != nil {
			return textMessage(fill(p.r.pick(wordFileUndelivered), mask(clip(p.file.Name, maxLabel))))
		}
		return textMessage(join([]string{p.number, p.r.pick(wordUndelivered)}))
	}
}

// flatten makes one plain piece of all that stands between buttons.
func flatten(pieces []piece) []piece {
	var flat []piece
	for _, p := range pieces {
		text, last := strings.TrimRight(p.text, " \t\n"), len(flat)-1
		switch {
		case p.kind == kindControls:
			flat = append(flat, p)
		case last >= 0 && flat[last].kind == kindPlain:
			flat[last].text += "\n" + text
		case text != "":
			flat = append(flat, piece{kind: kindPlain, text: text})
		}
	}
	return flat
}

func (p Part) card(f filter, note string) Message {
	c := card{Schema: "2.0"}
	c.Config.UpdateMulti = true
	c.Config.Summary.Content = p.summary(f)
	if p.title != "" {
		c.Header = &header{Template: cmp.Or(headerColours[p.tone], "blue"), Title: plain(f(p.title))}
	}
	elements := []element{}
	if p.number != "" {
		elements = append(elements, div(p.number))
	}
	for _, pc := range p.pieces {
		e, _ := pc.element(f)
		elements = append(elements, e)
	}
	if note != "" {
		elements = append(elements, div(note))
	}
	if len(elements) == 0 && p.title == "" {
		elements = append(elements, div(p.r.pick(wordEmpty)))
	}
	c.Body.Elements = elements
	return Message{Body: chat.Body{Type: chat.BodyCard, Content: encode(c)}}
}

var summaryMarks = strings.NewReplacer("**", "", "`", "", "<", "‹")

// summary is the line that the chat list and the phone's notification show.
func (p Part) summary(f filter) string {
	s := p.title
	if s == "" && len(p.pieces) > 0 {
		s = strings.TrimLeft(p.pieces[0].text, "# \n")
	}
	// Masking comes before the last clip, which could cut an address out of its pattern.
	s = summaryMarks.Replace(f(p.number + " " + clip(s, 4*maxSummary)))
	return cmp.Or(clip(strings.Join(strings.Fields(s), " "), maxSummary), p.r.pick(wordEmpty))
}

// source is the part's text as it was written.
func (p Part) source() string {
	paragraphs := []string{p.title, p.number}
	for _, pc := range p.pieces {
		paragraphs = append(paragraphs, pc.source())
	}
	if slices.ContainsFunc(p.pieces, func(pc piece) bool { return pc.kind == kindControls }) {
		paragraphs = append(paragraphs, p.r.pick(wordNoButtons))
	}
	return cmp.Or(join(paragraphs), p.r.pick(wordEmpty))
}

func (p Part) upload(f filter, note string) *Upload {
	switch {
	case p.file == nil:
		return &Upload{Name: "reply.md", Text: join([]string{f(p.source()), note})}
	case p.file.Path == "":
		return &Upload{Name: p.file.Name, Text: join([]string{note, f(p.file.Text)})}
	}
	return p.file
}

func textMessage(s string) Message {
	s = breakAll(defuse(s), textMarkup)
	return Message{Body: chat.Body{Type: chat.BodyText, Content: encode(textContent{s})}}
}
