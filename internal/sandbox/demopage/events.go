package demopage

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/larksim"
)

// update tells the page of a new or changed message.
type update struct {
	ID   chat.MessageID `json:"id"`
	Root chat.MessageID `json:"root,omitempty"` // the root of its thread, if it is in one
	HTML string         `json:"html"`
}

// version changes whenever a message looks different.
type version struct {
	patches   int
	reactions int
	recalled  bool
}

// serveEvents sends every message of the chat, and then each change, as server-sent events.
func (p *Page) serveEvents(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/event-stream")
	at := seatOf(r)
	sent := map[chat.MessageID]version{}
	for {
		changed := p.sim.Changed()
		for _, m := range p.sim.Chat(p.chatAt(at)) {
			current := version{patches: len(m.Earlier), reactions: len(m.Reactions), recalled: m.Recalled}
			if previous, ok := sent[m.ID]; ok && previous == current {
				continue
			}
			if err := p.sendUpdate(w, m, at); err != nil {
				return
			}
			sent[m.ID] = current
		}
		if err := http.NewResponseController(w).Flush(); err != nil {
			return
		}
		select {
		case <-changed:
		case <-r.Context().Done():
			return
		}
	}
}

func (p *Page) sendUpdate(w io.Writer, m larksim.Message, at seat) error {
	html, err := p.drawMessage(m, at)
	if err != nil {
		return err
	}
	u := update{ID: m.ID, HTML: html}
	if m.InThread() {
		u.Root = m.Root
	}
	data, err := json.Marshal(u)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "data: %s\n\n", data)
	return err
}
