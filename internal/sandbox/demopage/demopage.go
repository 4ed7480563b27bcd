// Package demopage is a small chat page over the simulated Lark, in which two people talk to
// the bot, alone and in a group. It serves only requests from loopback that have its token.
// Whatever a person or a model wrote is shown as text, never run or fetched.
package demopage

import (
	"crypto/rand"
	"crypto/subtle"
	"embed"
	"html/template"
	"io"
	"mime"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/larksim"
)

// maxRequest bounds a message with its files, as Lark bounds a download.
const maxRequest = 100 << 20

// contentSecurityPolicy lets the page load only its own files, whatever a message holds.
const contentSecurityPolicy = "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

//go:embed page
var assets embed.FS

// Options say who is chatting and what the page tells them.
type Options struct {
	Owner, Teammate chat.UserID
	Group           chat.ChatID
	Language        string // "en" or "zh"
	// Live means that the model is real, not scripted.
	Live bool
	// Suggestions are messages to send with one tap.
	Suggestions []string
}

// Page is the http.Handler of the chat page. An open page holds a request, so
// end its server with Close, not Shutdown.
type Page struct {
	sim       *larksim.Sim
	opts      Options
	words     words
	token     string
	templates *template.Template
	mux       *http.ServeMux
}

// New makes a page with a new random token.
func New(sim *larksim.Sim, opts Options) *Page {
	p := &Page{
		sim:   sim,
		opts:  opts,
		words: english,
		token: rand.Text(),

		mux: http.NewServeMux(),
	}
	p.templates = p.parseTemplates()
	if opts.Language == "zh" {
		p.words = chinese
	}
	sim.SetName(opts.Owner, p.words.Owner)
	sim.SetName(opts.Teammate, p.words.Teammate)
	p.mux.HandleFunc("GET /{$}", p.serveIndex)
	p.mux.HandleFunc("GET /events", p.serveEvents)
	p.mux.HandleFunc("GET /files/{message}/{index}", p.serveFile)
	p.mux.HandleFunc("POST /say", p.handleSay)
	p.mux.HandleFunc("POST /click", p.handleClick)
	p.mux.HandleFunc("POST /recall", p.handleRecall)
	for _, name := range []string{"app.css", "app.js"} {
		p.mux.HandleFunc("GET /"+name, func(w http.ResponseWriter, r *http.Request) {
			http.ServeFileFS(w, r, assets, "page/"+name)
		})
	}
	return p
}

// URL is the address to open, token included, when the page is served at addr.
func (p *Page) URL(addr net.Addr) string { return "http://" + addr.String() + "/?token=" + p.token }

func (p *Page) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Security-Policy", contentSecurityPolicy)
	w.Header().Set("Referrer-Policy", "no-referrer")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	peer, _, _ := net.SplitHostPort(r.RemoteAddr)
	hasToken := subtle.ConstantTimeCompare([]byte(r.URL.Query().Get("token")), []byte(p.token)) == 1
	switch {
	case !net.ParseIP(peer).IsLoopback():
		http.Error(w, "The demo serves only the machine that it runs on.", http.StatusForbidden)
	case !hasToken:
		http.Error(w, "Open the whole address that botmux demo printed, with its token.", http.StatusForbidden)
	default:
		r.Body = http.MaxBytesReader(w, r.Body, maxRequest)
		p.mux.ServeHTTP(w, r)
	}
}

// handleSay sends what the person wrote to the bot.
func (p *Page) handleSay(w http.ResponseWriter, r *http.Request) {
	if err := r.ParseMultipartForm(maxRequest); err != nil {
		http.Error(w, p.words.TooBig, http.StatusBadRequest)
		return
	}
	at := seatOf(r)
	say := larksim.Say{
		From:   p.personAt(at),
		Thread: chat.MessageID(r.PostFormValue("thread")),
		Text:   strings.ReplaceAll(r.PostFormValue("text"), "\r\n", "\n"), // The browser sends each newline as CRLF.
	}
	if at.InGroup {
		say.Group = p.opts.Group
		say.AtBot = r.PostFormValue("mention") == "true"
	}
	for _, header := range r.MultipartForm.File["file"] {
		// The whole form is in memory, so neither step can fail.
		part, _ := header.Open()
		data, _ := io.ReadAll(part)
		say.Files = append(say.Files, larksim.File{Name: header.Filename, Data: data, Image: imageType(data) != ""})
	}
	switch {
	case strings.TrimSpace(say.Text) == "" && say.Files == nil:
		http.Error(w, p.words.Empty, http.StatusBadRequest)
	case say.Thread != "" && p.sim.Message(say.Thread).Chat != p.chatAt(at):
		http.Error(w, p.words.NoThread, http.StatusNotFound)
	default:
		p.sim.Say(say)
	}
}

// handleRecall takes back one of the person's own messages.
func (p *Page) handleRecall(w http.ResponseWriter, r *http.Request) {
	m := p.sim.Message(chat.MessageID(r.PostFormValue("message")))
	if m.Sender != p.personAt(seatOf(r)) {
		http.NotFound(w, r)
		return
	}
	p.sim.Recall(m.ID)
}

// handleClick presses a card's button. It answers with the bot's toast, as an error if the bot refused the click.
func (p *Page) handleClick(w http.ResponseWriter, r *http.Request) {
	click := chat.Click{
		By:      p.personAt(seatOf(r)),
		Message: chat.MessageID(r.PostFormValue("message")),
		Card:    chat.CardID(r.PostFormValue("card")),
		Choice:  chat.Choice(r.PostFormValue("choice")),
		Fields:  map[string][]string{},
	}
	for key, values := range r.PostForm {
		if name, ok := strings.CutPrefix(key, "field."); ok {
			click.Fields[name] = values
		}
	}
	toast, err := p.sim.Click(r.Context(), click)
	switch {
	case err != nil:
		http.Error(w, p.words.NoAnswer, http.StatusBadGateway)
	case toast.Refused:
		http.Error(w, toast.Text, http.StatusConflict)
	default:
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		_, _ = io.WriteString(w, toast.Text)
	}
}

// serveFile serves a picture inline, and any other file as a download, so that HTML in a file never runs.
func (p *Page) serveFile(w http.ResponseWriter, r *http.Request) {
	m := p.sim.Message(chat.MessageID(r.PathValue("message")))
	i, err := strconv.Atoi(r.PathValue("index"))
	exists := err == nil && i >= 0 && i < len(m.Files)
	if !exists {
		http.NotFound(w, r)
		return
	}
	file := m.Files[i]
	if kind := imageType(file.Data); file.Image && kind != "" {
		w.Header().Set("Content-Type", kind)
	} else {
		w.Header().Set("Content-Type", "application/octet-stream")
		disposition := mime.FormatMediaType("attachment", map[string]string{"filename": file.Name})
		w.Header().Set("Content-Disposition", disposition)
	}
	_, _ = w.Write(file.Data)
}

var imageTypes = []string{"image/png", "image/jpeg", "image/gif", "image/webp"}

// imageType returns the media type of a picture, and "" for anything else.
func imageType(data []byte) string {
	kind := http.DetectContentType(data)
	if !slices.Contains(imageTypes, kind) {
		return ""
	}
	return kind
}
