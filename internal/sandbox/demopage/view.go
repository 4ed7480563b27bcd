package demopage

import (
	"html/template"
	"net/http"
	"slices"
	"strings"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/larksim"
)

func (p *Page) parseTemplates() *template.Template {
	functions := template.FuncMap{"markdown": p.markdownToHTML}
	return template.Must(template.New("").Funcs(functions).ParseFS(assets, "page/*.html"))
}

// indexView is what page/index.html draws.
type indexView struct {
	Words         words
	Token         string
	Live          bool
	Suggestions   []string
	InGroup       bool
	People, Chats []tab
}

func (p *Page) serveIndex(w http.ResponseWriter, r *http.Request) {
	at := seatOf(r)
	view := indexView{Words: p.words, Token: p.token, Live: p.opts.Live, Suggestions: p.opts.Suggestions, InGroup: at.InGroup}
	view.People, view.Chats = p.tabsAt(at)
	_ = p.templates.ExecuteTemplate(w, "index.html", view) // This fails only if the browser has left.
}

// messageView is what page/message.html draws.
type messageView struct {
	Words words
	Token string

	ID          chat.MessageID
	Thread      chat.ThreadID
	FromBot     bool
	IsMine      bool
	Sender      string // the name of the other person, on their messages
	RingsMe     bool
	IsRecalled  bool
	InThread    bool
	HasReaction bool
	Quote       string // the text of the message that this one answers outside a thread
	Card        *card  // nil unless the message is a readable card
	Text        string // shown if there is no Card
	Files       []larksim.File
}

// drawMessage returns m as HTML.
func (p *Page) drawMessage(m larksim.Message, at seat) (string, error) {
	viewer := p.personAt(at)
	view := messageView{
		Words:       p.words,
		Token:       p.token,
		ID:          m.ID,
		FromBot:     m.Sender == larksim.BotID,
		Thread:      m.Thread,
		IsMine:      m.Sender == viewer,
		RingsMe:     slices.Contains(m.Notified, viewer),
		IsRecalled:  m.Recalled,
		InThread:    m.InThread(),
		HasReaction: len(m.Reactions) > 0,
		Card:        decodeCard(m.Body),
		Text:        m.Text,
		Files:       m.Files,
	}
	if !view.IsMine && !view.FromBot {
		view.Sender = p.sim.Name(m.Sender)
	}
	if !m.InThread() {
		view.Quote = p.sim.Message(m.ReplyTo).Text
	}
	var html strings.Builder
	err := p.templates.ExecuteTemplate(&html, "message", view)
	return html.String(), err
}
