package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/convstream"
)

// Machines is the console's way to the conversations, on whichever machine each is.
type Machines interface {
	List(context.Context, chat.ListingQuery) (chat.Catalog, error)
	// Find returns a conversation's listing, or nil. It fails with a *chat.AwayError if its machine gives no answer.
	Find(context.Context, chat.ConversationID) (*chat.Listing, error)
	// Ask puts a query to the machine of a conversation.
	Ask(ctx context.Context, about chat.ConversationID, query chat.Query) (chat.Answer, error)
	// NamesOf returns the names of those people who have one.
	NamesOf([]chat.UserID) map[chat.UserID]string
}

// console answers the page's requests. Each is answered at once, and the page polls: a browser has only
// six connections for all its tabs, and a link that has expired must stop working.
type console struct {
	machines Machines
	log      *zap.Logger
}

var errNoConversation = errors.New("no such conversation: it may have been deleted")

type listResponse struct {
	Conversations []chat.Listing `json:"conversations"`
	Away          []string       `json:"away,omitempty"`
}

type entriesResponse struct {
	Conversation chat.Listing `json:"conversation"`
	Entries      []shownEntry `json:"entries"`
	chat.Position
}

// shownEntry has HTML in the place of Markdown.
type shownEntry struct {
	chat.Entry
	HTML string `json:"html,omitempty"`
}

type terminalResponse struct {
	Conversation chat.Listing `json:"conversation"`
	Screen       chat.Screen  `json:"screen,omitzero"`
}

// awayResponse comes with the status 503.
type awayResponse struct {
	Away []string `json:"away"`
}

func (c console) list(w http.ResponseWriter, r *http.Request) error {
	const limitBits = 31
	limit, err := strconv.ParseUint(cmp.Or(r.URL.Query().Get("limit"), "0"), 10, limitBits)
	if err != nil {
		return fmt.Errorf("%w: limit must be a whole number", errBadQuery)
	}
	catalog, err := c.machines.List(r.Context(), chat.ListingQuery{Limit: int(limit)})
	if err != nil {
		return err
	}
	listings := append([]chat.Listing{}, catalog.Listings...) // [] rather than null
	slices.SortFunc(listings, byUrgency)
	var people []*chat.Person
	for i := range listings {
		people = append(people, &listings[i].Person)
	}
	c.addNames(people)
	writeJSON(w, listResponse{Conversations: listings, Away: catalog.Away})
	return nil
}

// byUrgency orders conversations: those that need someone, the other open ones, and the closed ones. In each part the latest comes first.
func byUrgency(a, b chat.Listing) int {
	part := func(listing chat.Listing) int {
		switch {
		case listing.NeedsSomeone:
			return 0
		case listing.State != chat.Closed:
			return 1
		}
		return 2
	}
	return cmp.Or(cmp.Compare(part(a), part(b)), b.Active.Compare(a.Active), cmp.Compare(a.ID, b.ID))
}

func (c console) entries(w http.ResponseWriter, r *http.Request) error {
	query, err := parseExcerptQuery(r)
	if err != nil {
		return err
	}
	listing, answer, err := c.ask(r, chat.Query{Excerpt: &query})
	if err != nil {
		return err
	}
	response := entriesResponse{Conversation: listing, Entries: make([]shownEntry, len(answer.Excerpt.Entries)), Position: answer.Excerpt.Position}
	var people []*chat.Person
	for i, entry := range answer.Excerpt.Entries {
		html := renderMarkdown(entry.Markdown)
		entry.Markdown = ""
		response.Entries[i] = shownEntry{Entry: entry, HTML: html}
		people = append(people, &response.Entries[i].Person)
	}
	c.addNames(people)
	writeJSON(w, response)
	return nil
}

func parseExcerptQuery(r *http.Request) (chat.ExcerptQuery, error) {
	after, before := r.URL.Query().Get("after"), r.URL.Query().Get("before")
	query := chat.ExcerptQuery{Conversation: conversationOf(r), After: chat.StreamOffset(after), Before: chat.StreamOffset(before)}
	switch {
	case after != "" && before != "":
		return query, fmt.Errorf("%w: give after or before, not both", errBadQuery)
	case after == "" && before == "":
		return query, nil
	}
	offset, err := convstream.ParseOffset(cmp.Or(after, before))
	if err != nil || offset.Incarnation == "" {
		return query, fmt.Errorf("%w: use the next or the earlier of a response as the offset", errBadQuery)
	}
	return query, nil
}

func (c console) terminal(w http.ResponseWriter, r *http.Request) error {
	listing, answer, err := c.ask(r, chat.Query{Screen: conversationOf(r)})
	if err != nil {
		return err
	}
	writeJSON(w, terminalResponse{Conversation: listing, Screen: answer.Screen})
	return nil
}

// ask describes the conversation in a request's path, and puts a query about it.
func (c console) ask(r *http.Request, query chat.Query) (chat.Listing, chat.Answer, error) {
	id := conversationOf(r)
	listing, err := c.machines.Find(r.Context(), id)
	if listing == nil {
		return chat.Listing{}, chat.Answer{}, cmp.Or(err, errNoConversation)
	}
	c.addNames([]*chat.Person{&listing.Person})
	answer, err := c.machines.Ask(r.Context(), id, query)
	return *listing, answer, err
}

// addNames gives a name to those who have none, if one is known.
func (c console) addNames(people []*chat.Person) {
	var nameless []chat.UserID
	for _, person := range people {
		if person.Name == "" && person.ID != "" {
			nameless = append(nameless, person.ID)
		}
	}
	names := c.machines.NamesOf(nameless)
	for _, person := range people {
		person.Name = cmp.Or(person.Name, names[person.ID])
	}
}

// handler answers with the status that fits respond's error, and logs the errors that are not the reader's.
func (c console) handler(respond func(http.ResponseWriter, *http.Request) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		err := respond(w, r)
		away, isAway := errors.AsType[*chat.AwayError](err)
		switch {
		case err == nil:
		case r.Context().Err() != nil: // the reader has left, or the daemon is stopping
			panic(http.ErrAbortHandler)
		case errors.Is(err, errBadQuery):
			http.Error(w, err.Error(), http.StatusBadRequest)
		case errors.Is(err, errNoConversation):
			http.Error(w, err.Error(), http.StatusNotFound)
		case isAway:
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(http.StatusServiceUnavailable)
			writeJSON(w, awayResponse{Away: []string{away.Machine}})
		default:
			c.log.Warn("reading for the console failed", zap.String("path", r.URL.Path), zap.Error(err))
			http.Error(w, "this cannot be read: see the daemon's log", http.StatusInternalServerError)
		}
	})
}
