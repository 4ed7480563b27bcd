package store

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/chat"
)

var rewrite = flag.Bool("rewrite", false, "write what the stored databases hold to their .json files")

// openStored opens a database as a release left it, after running more SQL in it.
func openStored(t *testing.T, path, more string) fixture {
	dir := t.TempDir()
	check(t, execIn(dir, string(must(os.ReadFile(path)))+more))
	return openFixture(t, dir)
}

// Each .sql file in testdata is a database as a release left it, with a value in every
// field. They are never edited. The .json file beside it is all that this release reads from it.
func TestStoredDatabasesOpenWhole(t *testing.T) {
	time.Local = time.UTC
	scripts := must(filepath.Glob("testdata/format-*.sql"))
	if len(scripts) == 0 {
		t.Fatal("no stored database")
	}
	for _, script := range scripts {
		f := openStored(t, script, "")
		got := string(must(json.MarshalIndent(readEverything(f), "", "\t"))) + "\n"
		golden := strings.TrimSuffix(script, ".sql") + ".json"
		if *rewrite {
			check(t, os.WriteFile(golden, []byte(got), 0o600))
		}
		if got != string(must(os.ReadFile(golden))) {
			t.Errorf("%s differs from what is read: run the test with -rewrite, and see the diff", golden)
		}
		check(t, f.UnreadableRows()...)
	}
}

type contents struct {
	Binding      *Binding
	Messages     []*Message
	Card         *Card
	Posts        []Outgoing
	Places       []Place
	IsGuest      bool
	IsRecalled   bool
	Conversation *Conversation
	Checkpoint   json.RawMessage
	UnderWay     []Input
	Clicks       []chat.Click
	LiveCards    []LiveCard
	Grants       []Grant
	Tasks        []Task
}

func readEverything(f fixture) contents {
	all := contents{
		Binding:      ask(f, func(tx *FrontTx) (*Binding, error) { return tx.Bindings().At("oc_1", "om_1") }),
		Messages:     []*Message{f.message("om_1"), f.message("om_2")},
		Card:         f.card("card1"),
		Posts:        f.waiting(0),
		Places:       must(f.Front().Places(at(0))),
		IsGuest:      ask(f, func(tx *FrontTx) (bool, error) { return tx.Guests().Has("ou_guest") }),
		IsRecalled:   ask(f, func(tx *FrontTx) (bool, error) { return tx.Inbox().IsRecalled("om_3") }),
		Conversation: must(f.Host().Conversation("c1")),
		UnderWay:     must(f.Host().InputsUnderWay("c1")),
		LiveCards:    must(f.Host().LiveCards("c1")),
		Tasks:        must(f.Host().Tasks("c1")),
		Grants:       must(f.Host().Grants("c1")),
	}
	all.Checkpoint = json.RawMessage(all.Conversation.Checkpoint)
	all.Conversation.Checkpoint = "see Checkpoint"
	for _, input := range must(f.Host().StoredInputs("c1")) {
		all.Clicks = append(all.Clicks, input.Content.Click)
	}
	return all
}

func TestAnUnreadableRowOfFormat2DoesNotStopTheMigration(t *testing.T) {
	f := openStored(t, "testdata/format-2.sql", `
		INSERT INTO conversations VALUES ('bad', 'oc_1', 'om_7', 's7', 0, 0, 0, '{"id":');
		INSERT INTO inbox VALUES (7, 'om_8', 'bad', 'ou_1', 'om_7', 1, 'stored', '', '', '{"id":');
		INSERT INTO cards VALUES ('card7', 'bad', 1, 1, '{', '{"id":');
		INSERT INTO outbox VALUES (7, 'bad', 'topic', 'kind', 'seed', 1, 0, '', '{', '{"Key":');`)

	expect(t, "open conversations", names(must(f.Host().OpenConversations()), idOf), "c1 bad")
	expect(t, "the sound one's inputs", names(must(f.Host().InputsUnderWay("c1")), keyOf), "om_2")
	expect(t, "the bad one's document is kept", must(f.Host().Conversation("bad")).Checkpoint, `{"id":`)
	expect(t, "posts that can be read", len(f.waiting(0)), 1)
	if _, err := f.Host().StoredInputs("bad"); err == nil {
		t.Error("the bad input was read")
	}
}

func TestTheOffersAndFormsOfFormat2CanStillBeClicked(t *testing.T) {
	f := openStored(t, "testdata/format-2.sql", `
		INSERT INTO cards VALUES ('list', '', 0, 1, 'null', '{"kind":"offer","post":{"Topic":"om_5","Kind":"obeyed"},
			"items":{"0":{"message":{"text":"/adopt"},"pick":{"pid":7}},"1":{"message":{"text":"/adopt"},"pick":{"pid":8}}}}');
		INSERT INTO cards VALUES ('form', 'c1', 1, 1, 'null', '{"kind":"hook","caller":{"pid":9,"started":"b/1"},
			"reply":{"fields":[{"name":"pick0"},{"name":"own0"}],"buttons":[{"choice":"submit"}]}}');`)

	list := f.card("list")
	expect(t, "the list", list.State, CardOpen)
	expect(t, "its message", list.Message.Text, "/adopt")
	expect(t, "its second pick", list.Card.Offer.Picks["1"], `{"pid":8}`)
	send := f.card("form").Card.Reply.Buttons[0]
	expect(t, "an empty form", chat.Click{}.Completes(send), false)
	expect(t, "a form with an answer", chat.Click{Fields: map[string][]string{"own0": {"green"}}}.Completes(send), true)
}

func TestAMessageThatAClickHasSentInAnEarlierFormatStaysTiedToItsCard(t *testing.T) {
	f := openStored(t, "testdata/format-3.sql", `
		INSERT INTO inbox VALUES (7, 'card7', 'om_7', 'ou_1', '', 1, 'unrouted', '', 'c1', 0, 0, '', '', '{}', '{"id":"om_7"}');
		INSERT INTO inbox VALUES (8, 'card8', 'om_8', 'ou_1', '', 1, 'sent', '', 'c1', 0, 0, '', '', '{}', '{"id":"om_8"}');`)

	unrouted, sent := f.message("card7"), f.message("card8")
	expect(t, "who offered the unrouted one", unrouted.OfferedBy, "c1")
	expect(t, "where it was sent", unrouted.Conversation, "")
	expect(t, "who offered the sent one", sent.OfferedBy, "c1")
	expect(t, "where that was sent", sent.Conversation, "c1")
}

func TestTheConversationsOfEarlierFormatsAreClaudesForGood(t *testing.T) {
	for _, script := range must(filepath.Glob("testdata/format-*.sql")) {
		all := readEverything(openStored(t, script, ""))
		expect(t, "the host's agent in "+script, all.Conversation.Agent, chat.Claude)
		expect(t, "whether it is kept in "+script, all.Conversation.KeepsAgent, true)
		expect(t, "the front's agent in "+script, all.Binding.Agent, chat.Claude)
	}
}

func TestOnlyANewDatabaseHasNoHistory(t *testing.T) {
	start := time.Now().Add(-time.Second)
	expect(t, "a new one starts now", must(newFixture(t).Front().HistoryStart()).After(start), true)
	expect(t, "an upgraded one starts before its messages", must(openStored(t, "testdata/format-2.sql", "").Front().HistoryStart()).Before(at(0)), true)
}
