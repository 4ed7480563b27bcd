package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/transcript"
	"github.com/botmux/botmux/internal/turnqueue"
)

func at(minute int) time.Time {
	return time.Unix(1798200000+60*int64(minute), 5e6).In(time.FixedZone("", 8*3600))
}

func conversation(id chat.ConversationID, root chat.MessageID) *Conversation {
	return &Conversation{ID: id, Home: chat.Target{Chat: "chat", Root: root}, Phase: Asleep, Cursor: Cursor{Session: transcript.SessionID("s-" + id)}}
}

func item(id chat.MessageID, in chat.ConversationID, minute int, outcome chat.Outcome) *Item {
	i := &Item{ID: id, Conversation: in, Created: at(minute), Stage: Settled, Outcome: outcome, Tag: turnqueue.Tag("t-" + id)}
	i.Message = chat.Message{Sender: "ann", Root: "root", Text: "words\x00'"}
	if outcome == "" {
		i.Stage = Stored
	}
	return i
}

// id is a row's name, or a query's error.
func id[Row Item | Card | Conversation | Place](row *Row, err error) string {
	if row == nil || err != nil {
		return fmt.Sprint(err)
	}
	switch r := any(row).(type) {
	case *Item:
		return string(r.ID)
	case *Card:
		return string(r.ID)
	case *Place:
		return fmt.Sprintf("%s/%s", r.Chat, r.Thread)
	default:
		return string(r.(*Conversation).ID)
	}
}

func ids[Row Item | Card | Conversation | Place](rows []*Row, err error) string {
	if err != nil {
		return err.Error()
	}
	var names []string
	for _, row := range rows {
		names = append(names, id(row, nil))
	}
	return strings.Join(names, " ")
}

func (f outboxFixture) want(want, got string) {
	f.t.Helper()
	if got != want {
		f.t.Errorf("got %q, want %q", got, want)
	}
}

// ask runs a question in a transaction.
func (f outboxFixture) ask(question func(*Tx) (bool, error)) (yes bool) {
	f.check(f.Update(func(tx *Tx) (err error) {
		yes, err = question(tx)
		return err
	}))
	return yes
}

func (f outboxFixture) admit(i *Item) bool {
	return f.ask(func(tx *Tx) (bool, error) { return tx.Admit(i) })
}

func TestInbox(t *testing.T) {
	f := newOutboxFixture(t)
	f.want("true false", fmt.Sprint(f.admit(item("late", "", 5, "")), f.admit(item("late", "", 0, chat.Ignored))))
	f.check(f.Update(func(tx *Tx) error { return errors.Join(tx.Recall("early", at(0)), tx.Recall("early", at(1))) }))
	untyped := item("untyped", "c", 9, chat.Lost)
	untyped.Tag = ""
	f.check(f.Commit(Change{Items: []*Item{
		item("tie", "", 5, ""), item("early", "", 1, ""), item("stray", "", 3, chat.Stray), item("old stray", "", 1, chat.Stray), item("told", "", 4, chat.Stranger),
		item("done", "c", 1, chat.Answered), item("lost", "c", 2, chat.Lost), item("blocked", "c", 3, chat.Blocked), untyped,
	}}))
	f.want("early late tie", ids(f.Unsettled("")))
	f.check(f.Commit(Change{Items: []*Item{item("late", "c", 5, "")}}))
	f.check(f.Update(func(tx *Tx) error { return errors.Join(tx.Revive("root", at(2)), tx.Revive("other", at(0))) }))
	open, err := f.Unsettled("")
	f.want("early stray tie", ids(open, err))
	f.want("true words\x00' false stored ", fmt.Sprintf("%t %s %t %s %s", open[0].Message.Recalled, open[0].Message.Text, open[1].Message.Recalled, open[1].Stage, open[1].Outcome))
	f.want("1 <nil>", fmt.Sprint(f.WaitingCount("c")))
	f.want("blocked lost", ids(f.Unlucky("c")))
	f.want("done <nil> <nil>", id(f.Tagged("c", "t-done"))+" "+id(f.Tagged("other", "t-done"))+" "+id(f.Tagged("c", "")))
	told := func(who chat.UserID, since int) bool {
		return f.ask(func(tx *Tx) (bool, error) { return tx.ToldSince(who, at(since)) })
	}
	f.want("true false false", fmt.Sprint(told("ann", 3), told("ann", 4), told("bob", 0)))
	for _, in := range []bool{true, true, false} {
		f.check(f.Commit(Change{Guests: map[chat.UserID]bool{"ann": in}}))
		f.want(fmt.Sprint(in, nil), fmt.Sprint(f.IsGuest("ann")))
	}
}

func TestOnlyTheFirstClickOnALiveCardCounts(t *testing.T) {
	f := newOutboxFixture(t)
	of := chat.PostKey{Conversation: "c"}
	cards := []*Card{{ID: "z", Kind: HookCard, Post: of}, {ID: "a", Kind: HoldCard, Post: of}, {ID: "offer", Kind: Offer, Post: of}, {ID: "done", Post: of, Done: true}}
	f.check(f.Commit(Change{Cards: cards}))
	click := func(card chat.CardID, by chat.UserID) bool {
		return f.ask(func(tx *Tx) (bool, error) { return tx.Click(chat.Click{Card: card, By: by}) })
	}
	f.want("true false false false", fmt.Sprint(click("z", "ann"), click("z", "bob"), click("done", "ann"), click("none", "ann")))
	f.check(f.Commit(Change{Cards: cards})) // a worker saves what it read before the click
	watched, err := f.Watched("c")
	f.want("z a", ids(watched, err))
	f.want("ann <nil>", fmt.Sprint(watched[0].Click.By, " ", watched[1].Click))
	cards[0].Done = true
	f.check(f.Commit(Change{Cards: cards}))
	f.want("a offer", ids(f.Watched("c"))+" "+id(f.Card("offer")))
}

func TestConversationsAreFoundByPlaceProcessAndSession(t *testing.T) {
	f := newOutboxFixture(t)
	save := func(id chat.ConversationID, root chat.MessageID, edit func(*Conversation)) {
		c := conversation(id, root)
		edit(c)
		f.check(f.Commit(Change{Conversation: c}))
	}
	process := terminal.Process{PID: 7, Started: "1"}
	save("last", "x", func(c *Conversation) { c.Closed = at(20) })
	save("first", "x", func(c *Conversation) { c.Closed, c.Terminal.Process, c.Limit.Hit = at(1), process, at(0) })
	f.want("last <nil>", id(f.ConversationAt("chat", "x"))+" "+id(f.ConversationIn("s-last")))
	save("running", "x", func(*Conversation) {})
	save("running", "x", func(c *Conversation) { c.Phase, c.Terminal.Process, c.Cursor.Session = Running, process, "moved" })
	save("adopted", "a", func(c *Conversation) { c.Phase, c.Adopted = Running, true })
	save("limited", "b", func(c *Conversation) { c.Limit.Hit = at(0) })
	save("recent", "c", func(c *Conversation) { c.Active = at(11) })
	for _, name := range []string{"idle", "owing", "asking"} {
		save(chat.ConversationID(name), chat.MessageID(name), func(c *Conversation) { c.Active = at(9) })
	}
	f.check(f.Commit(Change{Items: []*Item{item("m", "owing", 0, "")}, Cards: []*Card{{Post: chat.PostKey{Conversation: "asking"}}}}))

	f.want("running running running", id(f.ConversationAt("chat", "x"))+" "+id(f.ConversationOf(process))+" "+id(f.ConversationIn("moved")))
	f.want("<nil><nil><nil>", id(f.ConversationAt("other", "x"))+id(f.ConversationOf(terminal.Process{PID: 7, Started: "2"}))+id(f.ConversationIn("s-running")))
	f.want("running adopted limited recent idle owing asking", ids(f.Conversations()))
	f.want("last running adopted limited recent owing asking", ids(f.Unfinished(at(10))))
	f.want("1 <nil>", fmt.Sprint(f.RunningCount()))
}

func TestOnlyListingMovesAWatermark(t *testing.T) {
	f := newOutboxFixture(t)
	direct, old, live := chat.Place{Chat: "d", Direct: true}, chat.Place{Chat: "g", Thread: "old"}, chat.Place{Chat: "g", Thread: "live"}
	f.check(f.Update(func(tx *Tx) error {
		return errors.Join(tx.Know(direct, at(0)), tx.Know(old, at(1)), tx.Know(live, at(1)), tx.Know(live, at(9)), tx.Know(live, at(2)), tx.Listed(direct, at(3)))
	}))
	places, err := f.Places(at(5))
	f.want("d/ g/live", ids(places, err))
	f.want(fmt.Sprint(Place{direct, at(3).UnixMilli()}, Place{live, at(1).UnixMilli()}), fmt.Sprint(*places[0], *places[1]))
}

func TestRetentionTakesOnlyWhatIsOldAndOwesNothing(t *testing.T) {
	f := newOutboxFixture(t)
	for name, closed := range map[chat.ConversationID]time.Time{"old": at(1), "new": at(9), "open": {}, "unposted": at(1), "unsettled": at(1)} {
		c := conversation(name, chat.MessageID(name))
		c.Closed = closed
		f.check(f.Commit(Change{Conversation: c, Cards: []*Card{{ID: chat.CardID(name), Post: chat.PostKey{Conversation: name}}}}))
	}
	f.post("unposted", "turn", "answer")
	f.check(f.Commit(Change{
		Items: []*Item{item("m", "old", 1, chat.Lost), item("kept", "open", 1, chat.Lost), item("owed", "unsettled", 1, ""), item("unrouted", "", 1, "")},
		Cards: []*Card{{ID: "offer", Kind: Offer, Created: at(1)}},
	}))
	f.want("old", ids(f.Expired(at(5))))

	f.check(f.Update(func(tx *Tx) error { return errors.Join(tx.Forget("old"), tx.Prune(at(0))) }))
	f.want("<nil><nil>offer", id(f.Conversation("old"))+id(f.Card("old"))+id(f.Card("offer")))
	if left, err := f.Item("m"); err != nil || left.Message.Text != "" || f.admit(item("m", "", 1, "")) {
		t.Errorf("a forgotten message keeps its words, or could run again: %+v, %v", left, err)
	}
	f.check(f.Update(func(tx *Tx) error {
		return errors.Join(tx.Recall("owed", at(1)), tx.Recall("m", at(1)),
			tx.Know(chat.Place{Chat: "g"}, at(1)), tx.Know(chat.Place{Chat: "g", Thread: "t"}, at(1)), tx.Prune(at(5)))
	}))
	f.want("<nil> kept unrouted", id(f.Item("m"))+" "+id(f.Item("kept"))+" "+id(f.Item("unrouted")))
	f.want("<nil> open g/", id(f.Card("offer"))+" "+id(f.Card("open"))+" "+ids(f.Places(at(0))))
	f.want("1 <nil>", fmt.Sprint(f.count("recalls")))
}

// spy is a connection that notes its statements.
type spy struct {
	driver.Conn
	statements []string
}

func (s *spy) Connect(context.Context) (driver.Conn, error) { return s, nil }
func (s *spy) Driver() driver.Driver                        { return nil }

func (s *spy) Prepare(statement string) (driver.Stmt, error) {
	s.statements = append(s.statements, statement)
	return s.Conn.Prepare(statement)
}

func TestNoQueryOnAMessagesWayScansATable(t *testing.T) {
	f := newOutboxFixture(t)
	conn, err := f.db.Driver().Open(":memory:")
	f.check(errors.Join(err, f.db.Close()))
	s := &spy{Conn: conn}
	f.db = sql.OpenDB(s)
	f.check(f.Update(migrate))
	s.statements = nil

	f.admit(item("m", "", 0, ""))
	f.ask(func(tx *Tx) (bool, error) { return tx.ToldSince("ann", at(0)) })
	f.ask(func(tx *Tx) (bool, error) { return tx.Click(chat.Click{}) })
	f.check(f.Update(func(tx *Tx) error { return errors.Join(tx.Revive("r", at(0)), tx.Listed(chat.Place{}, at(0))) }))
	f.want("<nil><nil><nil><nil><nil><nil><nil>", ids(f.Unsettled("c"))+ids(f.Unlucky("c"))+ids(f.Watched("c"))+id(f.Item("x"))+id(f.Tagged("c", "t"))+id(f.Card("x"))+
		id(f.Conversation("c"))+id(f.ConversationAt("a", "b"))+id(f.ConversationOf(terminal.Process{}))+id(f.ConversationIn("s")))
	f.want("0 <nil>0 <nil>false <nil>", fmt.Sprint(f.WaitingCount("c"))+fmt.Sprint(f.RunningCount())+fmt.Sprint(f.IsGuest("ann")))
	searches := 0
	for _, statement := range s.statements {
		rows, err := f.db.Query("EXPLAIN QUERY PLAN "+statement, make([]any, 9)...)
		f.check(err)
		for rows.Next() {
			var step string
			f.check(rows.Scan(new(int), new(int), new(int), &step))
			// The index of running conversations holds only those, and there are few.
			if strings.HasPrefix(step, "SCAN") && !strings.HasSuffix(step, "CONSTANT ROW") && !strings.HasSuffix(step, "conversations_running") {
				t.Errorf("%s: %s", step, statement)
			}
			searches += strings.Count(step, "SEARCH")
		}
		f.check(rows.Err())
	}
	if searches < 16 {
		t.Errorf("only %d searches were seen", searches)
	}
}
