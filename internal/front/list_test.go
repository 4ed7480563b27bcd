package front

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/store"
)

// listWith says how every machine answers a query for its conversations.
func (f fixture) listWith(list func(chat.ListQuery) (chat.List, error)) {
	f.options.Ask = func(_ context.Context, _ chat.MachineID, query chat.Query) (chat.Answer, error) {
		found, err := list(*query.List)
		return chat.Answer{List: found}, err
	}
}

// takeNotices finishes the waiting posts, and returns the sentences of those that are messages.
func (f fixture) takeNotices() (said []chat.Say) {
	f.t.Helper()
	posts, err := f.store.WaitingPosts(0)
	f.check(err)
	for _, post := range posts {
		for _, block := range post.Reply.Blocks {
			said = append(said, block.Phrase.Say)
		}
		f.check(f.store.Update(func(tx *store.FrontTx) error { return tx.Outbox().Finish(post) }))
	}
	return said
}

func (f fixture) expectNotices(want ...chat.Say) {
	f.t.Helper()
	if got := f.takeNotices(); !slices.Equal(got, want) {
		f.t.Errorf("the chat is told %q, want %q", got, want)
	}
}

func TestListAsksForOnePageOfWhatItsSenderMaySee(t *testing.T) {
	inGroup := chat.Message{ID: "g", Chat: "group", Sender: "ann", MentionsBot: true, Text: "/list"}
	for _, c := range []struct {
		message chat.Message
		query   chat.ListQuery
		want    []chat.Say
	}{
		{direct("ann", "/list"), chat.ListQuery{Page: 1}, []chat.Say{chat.SayListEntry, chat.SayListMore}},
		{direct("bob", "/list"), chat.ListQuery{Chat: "bob", Page: 1}, []chat.Say{chat.SayListEntry, chat.SayListMore}},
		{inGroup, chat.ListQuery{Chat: "group", Page: 1}, []chat.Say{chat.SayListEntry, chat.SayListMore}},
		{direct("ann", "/list ２"), chat.ListQuery{Page: 2}, []chat.Say{chat.SayListEntry}},
		{direct("ann", "/list 3"), chat.ListQuery{Page: 3}, []chat.Say{chat.SayListOver}},
		{direct("ann", "/list 0"), chat.ListQuery{}, []chat.Say{chat.SayUsageList}},
		{direct("ann", "/list the files"), chat.ListQuery{}, []chat.Say{chat.SayUsageList}},
	} {
		withFront(t, func(f fixture) {
			var asked chat.ListQuery
			f.listWith(func(query chat.ListQuery) (chat.List, error) {
				asked = query
				one := []chat.Summary{{ID: "c1", State: chat.Asleep}}
				return map[int]chat.List{1: {Conversations: one, More: 1}, 2: {Conversations: one}}[query.Page], nil
			})
			c.message.Created = time.Now()
			f.check(f.intake.admit(c.message), f.router.routeAll())
			f.expectNotices(c.want...)
			if asked != c.query {
				t.Errorf("%s of %s asks for %+v, want %+v", c.message.Text, c.message.Sender, asked, c.query)
			}
		})
	}
}

func TestAListRowHasATitleAndAPlaceThatPeopleKnow(t *testing.T) {
	withFront(t, func(f fixture) {
		f.listWith(func(chat.ListQuery) (chat.List, error) {
			untitled := chat.Summary{ID: "c1", State: chat.Idle, Workdir: "/code/work", Place: "site"}
			ofEarlierRelease := chat.Summary{ID: "c2", Title: "Fix it", State: chat.Asleep, Workdir: "/code/blog"}
			return chat.List{Conversations: []chat.Summary{untitled, ofEarlierRelease}}, nil
		})
		message := direct("ann", "/list")
		message.Created = time.Now()
		f.check(f.intake.admit(message), f.router.routeAll())
		f.expectWords("Untitled conversation\nidle · site ·", "Fix it\nasleep · blog ·")
	})
}
