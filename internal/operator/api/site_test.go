package api_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"testing"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/convstream"
	"github.com/botmux/botmux/internal/front/render"
	"github.com/botmux/botmux/internal/front/request"
	"github.com/botmux/botmux/internal/operator/api"
	"github.com/botmux/botmux/internal/operator/web"
	"github.com/botmux/botmux/internal/store"
	"github.com/botmux/botmux/internal/transcript"
)

const (
	token     = "the-token"
	link      = "the-link"
	key       = "the-key"
	othersKey = "another-key"
)

// site is all that http.listen serves, with made-up conversations and outcomes behind it.
type site struct {
	*web.Server
	intake *intake
	// health is what /healthz finds.
	health error
}

func newSite(t *testing.T) *site {
	streams := convstream.NewMemory(zap.NewNop())
	path := convstream.PathOf("c1")
	check(t, streams.Create(t.Context(), path, "c1"))
	claim, err := streams.Acquire(t.Context(), path, "test")
	check(t, err)
	hello := convstream.Record{Kind: convstream.KindEntry, Entry: &transcript.Entry{ID: "e1", Role: transcript.RoleUser, Text: "hello"}}
	_, err = streams.Append(t.Context(), path, claim, convstream.Submission{}, []convstream.Record{hello})
	check(t, err)

	s := &site{intake: &intake{}}
	keys := api.NewKeys(config.Callers{{Name: "ci", Key: key}, {Name: "monitor", Key: othersKey}})
	s.Server = web.New(web.Options{
		Token:    token,
		ReadLink: func(given string) (chat.ConversationID, bool) { return "c1", given == link },
		Streams:  streams,
		Conversations: func() []web.Conversation {
			return []web.Conversation{{ID: "c1", State: "idle", Machine: "gpu"}}
		},
		Machines: machines{},
		Messages: newServer(s.intake, keys.Identify).Handler(),
		Health:   func() error { return s.health },
		Metrics:  http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "botmux_up 1") }),
	})
	return s
}

func newServer(intake api.Intake, identify func(*http.Request) (string, error)) api.Server {
	return api.Server{Intake: intake, Identify: identify, Phrase: render.New("en", time.UTC).PhraseAbout, Log: zap.NewNop()}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// intake does what a message's text or id says, and remembers what it was asked last.
type intake struct {
	asked request.Ask
	wait  time.Duration
}

var faults = map[string]request.Fault{
	"forbidden": request.Forbidden, "unknown": request.NotFound, "closed": request.Ended, "reused": request.KeyReused,
}

func (in *intake) Ask(ctx context.Context, ask request.Ask, wait time.Duration) (store.Request, error) {
	in.asked = ask
	return in.Await(ctx, ask.Caller, chat.RequestID(ask.Text), wait)
}

func (in *intake) Await(_ context.Context, _ string, id chat.RequestID, wait time.Duration) (store.Request, error) {
	in.wait = wait
	if fault, isRefused := faults[string(id)]; isRefused {
		return store.Request{}, request.Refuse(fault, "it is %s", id)
	}
	found := store.Request{ID: id, Conversation: "c1"}
	switch id {
	case "breaks":
		return found, errors.New("the disk of /secret/path is full")
	case "answered":
		found.Outcome, found.Answer = chat.Answered, "**Yes.**"
	case "interrupted":
		found.Outcome, found.Notice = chat.Interrupted, chat.Notice(chat.SayInterrupted).AddMarkdown("so far")
	case "unposted":
		found.Outcome, found.Notice = chat.Unposted, chat.Notice(chat.SayUnposted, chat.Text("oc_1"), chat.Text("add the bot"))
	}
	return found, nil
}

// machines has the conversation c1, with a value in every field, and c2 on a machine that is away.
type machines struct{}

var (
	ann     = chat.Person{ID: "ou_ann", Name: "Ann"}
	listing = chat.Listing{ID: "c1", Title: "t", Person: ann, Project: "p", Workdir: "/p", Machine: "gpu", State: chat.Held, Hold: "draft"}
)

func (machines) List(context.Context, chat.ListingQuery) (chat.Catalog, error) {
	return chat.Catalog{Listings: []chat.Listing{listing}, Away: []string{"laptop"}}, nil
}

func (machines) Find(_ context.Context, id chat.ConversationID) (*chat.Listing, error) {
	switch id {
	case "c1":
		return &listing, nil
	case "c2":
		return nil, &chat.AwayError{Machine: "laptop"}
	}
	return nil, nil
}

func (machines) Ask(context.Context, chat.ConversationID, chat.Query) (chat.Answer, error) {
	texts := []chat.Labelled{{Label: "l", Text: "t"}}
	questions := []chat.AskedQuestion{{Text: "q", Options: texts}}
	entry := chat.Entry{
		ID: "e1", Kind: chat.EntryAnswer, Time: time.Now(), Person: ann, Text: "t", Markdown: "m",
		Calls:   []chat.Call{{ID: "1", Tool: "Bash", Subject: "s", Command: "c", Diff: "+", Questions: questions, Arguments: texts, Cut: true}},
		Results: []chat.CallResult{{Call: "1", Outcome: chat.CallDone, Output: "o", Cut: true}},
	}
	position := chat.Position{Fresh: true, RewoundTo: "e0", Earlier: "a", Next: "b", Behind: true}
	style := chat.Style{Colour: "#ffffff", Background: "#000000", Bold: true, Dim: true, Inverse: true}
	return chat.Answer{
		Excerpt: chat.Excerpt{Entries: []chat.Entry{entry}, Position: position},
		Screen:  chat.Screen{Columns: 80, Rows: [][]chat.StyledText{{{Text: "t", Style: style}}, nil}},
	}, nil
}

func (machines) NamesOf([]chat.UserID) map[chat.UserID]string { return nil }
