package store

import (
	"errors"
	"maps"
	"reflect"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/chat"
)

func (f fixture) post(conversation chat.ConversationID, topic chat.Topic, text string) chat.Post {
	p := chat.Post{
		Key: chat.PostKey{Conversation: conversation, Topic: topic, Kind: "answer"}, Op: chat.OpSend,
		To: chat.Target{Chat: "oc_1", ReplyTo: "om_1", Root: "om_1"}, Reply: chat.Reply{Blocks: []chat.Block{{Markdown: text}}},
	}
	f.updateFront(func(tx *FrontTx) error { return tx.Outbox().Add(p) })
	return p
}

func (f fixture) waiting(after int64) []Outgoing {
	posts, err := f.Front().WaitingPosts(after)
	check(f.t, err)
	return posts
}

func (f fixture) finish(p Outgoing) {
	f.updateFront(func(tx *FrontTx) error { return tx.Outbox().Finish(p) })
}

func TestAKeyIsPostedOnce(t *testing.T) {
	f := newFixture(t)
	first := f.post("c1", "turn", "first")
	select {
	case <-f.Front().Posted():
	default:
		t.Error("Posted did not fire")
	}
	f.post("c1", "turn", "second")
	got := f.waiting(0)
	if len(got) != 1 || !reflect.DeepEqual(got[0].Post, first) {
		t.Fatalf("waiting: %+v, want only %+v", got, first)
	}
	f.finish(got[0])
	f.post("c1", "turn", "third")
	if got := f.waiting(0); len(got) != 0 {
		t.Errorf("a finished key waits again: %+v", got)
	}
}

func TestDeletingSparesWaitingPostsAndReusesNoNumber(t *testing.T) {
	f := newFixture(t)
	f.post("c1", "waits", "")
	f.post("", "loose", "")
	f.post("c1", "done", "")
	posts := f.waiting(0)
	f.finish(posts[1])
	f.finish(posts[2])
	for i, age := range []time.Duration{time.Hour, -time.Hour} {
		f.updateFront(func(tx *FrontTx) error {
			return errors.Join(tx.Bindings().Delete("c1"), tx.PruneFront(Period{Before: time.Now().Add(-age)}))
		})
		f.post("c1", "done", "")
		f.post("", "loose", "")
		if all, fresh := f.waiting(0), f.waiting(posts[2].Seq); len(all) != i+2 || len(fresh) != i+1 {
			t.Errorf("age %v: %d posts wait, %d of them new; want %d and %d", age, len(all), len(fresh), i+2, i+1)
		}
	}
}

func TestBacklogTellsWaitingParkedAndFailedApart(t *testing.T) {
	f := newFixture(t)
	if b, err := f.Front().Backlog(); err != nil || b != (Backlog{}) {
		t.Fatalf("empty outbox: %+v, %v", b, err)
	}
	for _, topic := range []chat.Topic{"delivered", "failed", "parked", "waiting"} {
		f.post("c1", topic, "")
	}
	posts := f.waiting(0)
	posts[1].Problem, posts[2].Problem = "the thread is gone", "add the bot again"
	f.finish(posts[0])
	f.finish(posts[1])
	f.updateFront(func(tx *FrontTx) error { return tx.Outbox().Save(posts[2]) })
	want := Backlog{Waiting: 2, Oldest: posts[2].Stored, Parked: 1, Reason: "add the bot again", Failed: 1}
	if b, err := f.Front().Backlog(); err != nil || b != want {
		t.Errorf("backlog: %+v, %v; want %+v", b, err, want)
	}
}

func TestAFinishedPostKeepsWhatItMadeAndNotItsText(t *testing.T) {
	f := newFixture(t)
	key := f.post("c1", "turn", "secret").Key
	p := f.waiting(0)[0]
	p.Progress = Progress{Part: 2, Sent: []chat.MessageID{"om_2", "om_3"}, Card: "om_3", Thread: "omt_1"}
	f.finish(p)

	if got, err := f.Front().PostProgress(key); err != nil || !reflect.DeepEqual(got, p.Progress) {
		t.Errorf("progress: %+v, %v", got, err)
	}
	if sent, err := f.Front().SentSince(p.Stored); err != nil || !maps.Equal(sent, map[chat.MessageID]bool{"om_2": true, "om_3": true}) {
		t.Errorf("sent: %v, %v", sent, err)
	}
	var reply string
	var watermark int64
	check(t, f.db.QueryRow(`SELECT reply, watermark FROM outbox, places WHERE chat = 'oc_1' AND places.thread = 'omt_1'`).Scan(&reply, &watermark))
	if reply != "{}" || watermark != 0 {
		t.Errorf("reply %q, watermark %d; want none, and the thread to be listed from its start", reply, watermark)
	}
}
