package demopage

import (
	"html/template"
	"net/http"
	"strings"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/larksim"
)

func parseTemplates() *template.Template {
	functions := template.FuncMap{"markdown": markdownToHTML}
	return template.Must(template.New("").Funcs(functions).ParseFS(assets, "page/*.html"))
}

// indexView is what page/index.html draws.
type indexView struct {
	Words       words
	Token       string
	Live        bool
	Suggestions []string
}

func (p *Page) serveIndex(w http.ResponseWriter, _ *http.Request) {
	view := indexView{Words: p.words, Token: p.token, Live: p.opts.Live, Suggestions: p.opts.Suggestions}
	_ = p.templates.ExecuteTemplate(w, "index.html", view) // This fails only if the browser has left.
}

// messageView is what page/message.html draws.
type messageView struct {
	Words words
	Token string

	ID          chat.MessageID
	FromBot     bool
	InThread    bool
	HasReaction bool
	Quote       string // the text of the message that this one answers outside a thread
	Card        *card  // nil unless the message is a readable card
	Text        string // shown if there is no Card
	Files       []larksim.File
}

// drawMessage returns m as HTML.
func (p *Page) drawMessage(m larksim.Message) (string, error) {
	view := messageView{
		Words:       p.words,
		Token:       p.token,
		ID:          m.ID,
		FromBot:     m.Sender == larksim.BotID,
		InThread:    m.InThread(),
		HasReaction: len(m.Reactions) > 0,
		Card:        p.decodeCard(m.Body),
		Text:        m.Text,
		Files:       m.Files,
	}
	if !m.InThread() {
		view.Quote = p.sim.Message(m.ReplyTo).Text
	}
	var html strings.Builder
	err := p.templates.ExecuteTemplate(&html, "message", view)
	return html.String(), err
}
