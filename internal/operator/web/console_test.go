package web_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/botmux/botmux/internal/agent/readable"
	"github.com/botmux/botmux/internal/agent/secret"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/convstream"
	"github.com/botmux/botmux/internal/operator/web"
)

const (
	list     = "/v1/console/conversations"
	entries  = list + "/c1/entries"
	terminal = list + "/c1/terminal"
)

// machines is a web.Machines with real streams. While it is locked, it is like a daemon that is frozen.
type machines struct {
	sync.Mutex
	streams  convstream.Reader
	listings []chat.Listing
	screen   chat.Screen
	// away is a machine that does not answer.
	away string
}

func (m *machines) change(apply func()) {
	m.Lock()
	defer m.Unlock()
	apply()
}

func (m *machines) List(_ context.Context, query chat.ListingQuery) (chat.Catalog, error) {
	m.Lock()
	defer m.Unlock()
	catalog := chat.Catalog{Away: strings.Fields(m.away)}
	counts := map[chat.State]int{}
	for _, listing := range m.listings {
		counts[listing.State]++
		if query.Limit == 0 || counts[listing.State] <= query.Limit {
			catalog.Listings = append(catalog.Listings, listing)
		}
	}
	return catalog, nil
}

func (m *machines) Find(_ context.Context, id chat.ConversationID) (*chat.Listing, error) {
	m.Lock()
	defer m.Unlock()
	if m.away != "" {
		return nil, &chat.AwayError{Machine: m.away}
	}
	for _, listing := range m.listings {
		if listing.ID == id {
			return &listing, nil
		}
	}
	return nil, nil
}

func (m *machines) Ask(ctx context.Context, _ chat.ConversationID, query chat.Query) (chat.Answer, error) {
	m.Lock()
	defer m.Unlock()
	if query.Excerpt == nil {
		return chat.Answer{Screen: m.screen}, nil
	}
	stored, position, err := convstream.ReadExcerpt(ctx, m.streams, *query.Excerpt)
	excerpt := chat.Excerpt{Position: position}
	for _, entry := range stored {
		excerpt.Entries = append(excerpt.Entries, readable.Entry(entry, secret.Mask{}, "/shop"))
	}
	return chat.Answer{Excerpt: excerpt}, err
}

func (*machines) NamesOf([]chat.UserID) map[chat.UserID]string {
	return map[chat.UserID]string{"ou_ada": "Ada"}
}

func TestALinkReadsOneConversationUntilItExpires(t *testing.T) {
	s := newSite(t)
	s.machines.listings = append(s.machines.listings, chat.Listing{ID: "c2"})
	statusByLink := func(target string) int { return s.do("GET", target, "Authorization", "Bearer "+link).Code }
	for _, target := range []string{list, list + "/c2/entries", list + "/c2/terminal", stream, "/v1/conversations", "/metrics"} {
		equal(t, statusByLink(target), 401)
	}
	equal(t, statusByLink(entries), 200)
	equal(t, statusByLink(terminal), 200)
	s.linkHasExpired.Store(true)
	equal(t, statusByLink(entries), 401)
	equal(t, statusByLink(terminal), 401)
}

func TestTheListHasThoseThatNeedSomeoneFirst(t *testing.T) {
	s := newSite(t)
	now := time.Now()
	s.machines.listings = []chat.Listing{
		{ID: "closed", State: chat.Closed, Active: now},
		{ID: "old", State: chat.Asleep, Active: now.Add(-time.Hour), Person: chat.Person{ID: "ou_ada"}},
		{ID: "new", State: chat.Idle, Active: now, Person: chat.Person{ID: "ou_ada", Name: "CI"}},
		{ID: "urgent", State: chat.Held, NeedsSomeone: true, Active: now.Add(-24 * time.Hour)},
	}
	var response struct{ Conversations []chat.Listing }
	s.check(json.Unmarshal(s.do("GET", list).Body.Bytes(), &response))
	var got []string
	for _, listing := range response.Conversations {
		got = append(got, string(listing.ID)+":"+listing.Person.Name)
	}
	equal(t, fmt.Sprint(got), "[urgent: new:CI old:Ada closed:]")
}

// A browser has six connections for all its tabs, so a seventh would wait behind requests that wait for news.
func TestNoRequestOfTheConsoleWaitsForNews(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t)
		began := time.Now()
		for _, target := range []string{list, entries + "?after=" + s.add(say("a")), terminal} {
			equal(t, s.do("GET", target).Code, 200)
		}
		equal(t, time.Since(began), 0)
	})
}

func TestRefusalsOfTheConsole(t *testing.T) {
	s := newSite(t)
	offset := s.add(say("a"))
	for target, want := range map[string]int{
		list + "?limit=-1":     400,
		entries + "?after=3":   400,
		entries + "?after=now": 400,
		entries + "?after=" + offset + "&before=" + offset: 400,
		entries + "?after=" + offset:                       200,
		list + "/none/entries":                             404,
		list + "/none/terminal":                            404,
		"/none.js":                                         404,
	} {
		equal(t, fmt.Sprint(target, " ", s.do("GET", target).Code), fmt.Sprint(target, " ", want))
	}
	equal(t, s.do("POST", terminal).Code, 405)
	s.machines.away = "gpu"
	w := s.do("GET", entries)
	equal(t, fmt.Sprint(w.Code, " ", w.Body), "503 {\"away\":[\"gpu\"]}\n")
}

func TestMessagesHaveTheirOwnKeys(t *testing.T) {
	s := newSite(t)
	equal(t, s.do("POST", "/v1/messages").Code, 404)
	equal(t, slices.Contains(s.server.Routes(), "/v1/messages"), false)

	accept := func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusAccepted) }
	s.server = web.New(web.Options{Token: token, Messages: http.HandlerFunc(accept)})
	equal(t, s.do("POST", "/v1/messages", "Authorization", "Bearer key").Code, 202)
	equal(t, s.do("GET", "/v1/messages/m1", "Authorization", "").Code, 202)
	equal(t, slices.Contains(s.server.Routes(), "/v1/messages"), true)
}
