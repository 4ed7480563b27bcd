package demopage

import (
	"net/http"
	"net/url"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/larksim"
)

// seat is who looks at the page, and at which chat. The page's address says both.
type seat struct {
	isTeammate bool
	InGroup    bool
}

func seatOf(r *http.Request) seat {
	query := r.URL.Query()
	return seat{isTeammate: query.Has("teammate"), InGroup: query.Has("group")}
}

func (p *Page) addressOf(s seat) string {
	query := url.Values{"token": {p.token}}
	if s.isTeammate {
		query.Set("teammate", "")
	}
	if s.InGroup {
		query.Set("group", "")
	}
	return "?" + query.Encode()
}

func (p *Page) personAt(s seat) chat.UserID {
	if s.isTeammate {
		return p.opts.Teammate
	}
	return p.opts.Owner
}

func (p *Page) chatAt(s seat) chat.ChatID {
	if s.InGroup {
		return p.opts.Group
	}
	return larksim.DirectChat(p.personAt(s))
}

// tab is a link to a seat.
type tab struct {
	Label, Address string
	IsCurrent      bool
}

// tabsAt returns the links to the other person, and those to the other chat.
func (p *Page) tabsAt(current seat) (people, chats []tab) {
	link := func(label string, s seat) tab { return tab{label, p.addressOf(s), s == current} }
	people = []tab{
		link(p.words.Owner, seat{InGroup: current.InGroup}),
		link(p.words.Teammate, seat{isTeammate: true, InGroup: current.InGroup}),
	}
	chats = []tab{
		link(p.words.Direct, seat{isTeammate: current.isTeammate}),
		link(p.words.Group, seat{isTeammate: current.isTeammate, InGroup: true}),
	}
	return people, chats
}
