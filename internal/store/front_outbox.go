package store

import (
	"crypto/rand"
	"fmt"
	"time"

	"github.com/botmux/botmux/internal/chat"
)

// Outgoing is a post that is not finished yet.
type Outgoing struct {
	chat.Post
	Seq    int64
	Seed   string // random, and committed with the post
	Stored time.Time

	Progress Progress
	// Problem is why the post is parked or, once it is finished, why it did not arrive.
	Problem string
}

const outgoingColumns = `seq, conversation, topic, kind, seed, stored, op, of_kind, target, reply, problem, ` + progressColumns

func (o *Outgoing) columns() []any {
	own := []any{
		&o.Seq, &o.Key.Conversation, &o.Key.Topic, &o.Key.Kind, &o.Seed, millis{&o.Stored},
		&o.Op, &o.Of, asJSON(&o.To), asJSON(&o.Reply), &o.Problem,
	}
	return append(own, o.Progress.columns()...)
}

// Progress is how far a post has come, and what it has made at Lark.
type Progress struct {
	// Part is the first part that has not been dealt with.
	Part int
	// Refusals counts how often Lark has refused this part. They have led to its Form, and to Masked.
	Refusals int
	Form     int
	Masked   bool
	// Detour replaces the post's target, once Lark has refused that.
	Detour chat.Target
	// Loss is why an earlier part was not shown.
	Loss string

	Sent   []chat.MessageID
	Thread chat.ThreadID
	Card   chat.MessageID // the message that a patch replaces
	// CardPlain and CardMasked say in which form Lark took that Card.
	CardPlain, CardMasked bool
	Marked                chat.MessageID // the message that has the Reaction
	Reaction              chat.ReactionID
}

const progressColumns = `part, refusals, form, masked, detour, loss, thread, card, card_plain, card_masked, marked, reaction,
	(SELECT iif(count(*) = 0, 'null', json_group_array(message ORDER BY position)) FROM sent_messages WHERE post = seq)`

func (p *Progress) columns() []any {
	return []any{
		&p.Part, &p.Refusals, &p.Form, &p.Masked, asJSON(&p.Detour), &p.Loss,
		&p.Thread, &p.Card, &p.CardPlain, &p.CardMasked, &p.Marked, &p.Reaction, asJSON(&p.Sent),
	}
}

// OutboxTx is the part of a transaction that is about the posts for Lark.
type OutboxTx struct{ *transaction }

// Outbox returns that part.
func (t *FrontTx) Outbox() OutboxTx { return OutboxTx{t.transaction} }

// Add adds p to the outbox. If its key was stored before, nothing changes.
func (t OutboxTx) Add(p chat.Post) error {
	err := t.exec(`INSERT INTO outbox (conversation, topic, kind, seed, stored, op, of_kind, target, reply)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (conversation, topic, kind) DO NOTHING`,
		p.Key.Conversation, p.Key.Topic, p.Key.Kind, rand.Text(), time.Now().UnixMilli(), p.Op, p.Of, asJSON(&p.To), asJSON(&p.Reply))
	if err != nil {
		return fmt.Errorf("store a post: %w", err)
	}
	t.signalAfterCommit(t.database.posted)
	return nil
}

// Posted fires after a commit that added to the outbox. It has one reader.
func (f Front) Posted() <-chan struct{} { return f.posted }

// Backlog is the state of the outbox.
type Backlog struct {
	Waiting int       // posts that are not finished, parked ones included
	Oldest  time.Time // when the first of them was stored; zero if there is none
	Parked  int       // posts that wait for the operator, and hold up their threads
	Reason  string    // why one of them is parked, and the fix
	Failed  int       // replies that were given up, in whole or in part, and are not yet forgotten
}

// Backlog counts what has not been delivered.
func (f Front) Backlog() (Backlog, error) {
	var b Backlog
	err := f.db.QueryRow(`SELECT count(*), coalesce(min(stored), 0), count(nullif(problem, '')), coalesce(max(problem), ''),
		(SELECT count(*) FROM outbox INDEXED BY outbox_failed WHERE problem != '' AND finished > 0)
		FROM outbox WHERE finished = 0`).Scan(&b.Waiting, millis{&b.Oldest}, &b.Parked, &b.Reason, &b.Failed)
	return b, withAdvice(err)
}

// WaitingPosts returns the unfinished posts whose Seq is above after, in order.
// One that cannot be read is reported and left out.
func (f Front) WaitingPosts(after int64) ([]Outgoing, error) {
	skip := func(o Outgoing, err error) error {
		return f.skipUnreadable(fmt.Sprintf("reply %d of conversation %s", o.Seq, o.Key.Conversation), err)
	}
	return queryRows(f.db, skip, `SELECT `+outgoingColumns+` FROM outbox WHERE finished = 0 AND seq > ? ORDER BY seq`, after)
}

// PostProgress returns how far a post has come, which is nowhere if there is no such post.
func (f Front) PostProgress(key chat.PostKey) (Progress, error) {
	progress, err := queryRow[Progress](f.db, `SELECT `+progressColumns+` FROM outbox WHERE conversation = ? AND topic = ? AND kind = ?`,
		key.Conversation, key.Topic, key.Kind)
	if progress == nil {
		return Progress{}, err
	}
	return *progress, nil
}

// SentSince returns the messages made by the posts that were not yet finished at the given time.
func (f Front) SentSince(since time.Time) (map[chat.MessageID]bool, error) {
	messages, err := queryValues[chat.MessageID](f.db, `SELECT message FROM outbox JOIN sent_messages ON post = seq
		WHERE finished = 0 OR finished >= ?`, since.UnixMilli())
	sent := map[chat.MessageID]bool{}
	for _, id := range messages {
		sent[id] = true
	}
	return sent, err
}

// Save stores o's progress and problem. The thread that o went to, which it
// may have opened, becomes a place for catch-up to list.
func (t OutboxTx) Save(o Outgoing) error {
	p := o.Progress
	err := t.exec(`UPDATE outbox SET problem = ?, part = ?, refusals = ?, form = ?, masked = ?, detour = ?, loss = ?,
		thread = ?, card = ?, card_plain = ?, card_masked = ?, marked = ?, reaction = ? WHERE seq = ?`,
		o.Problem, p.Part, p.Refusals, p.Form, p.Masked, asJSON(&p.Detour), p.Loss,
		p.Thread, p.Card, p.CardPlain, p.CardMasked, p.Marked, p.Reaction, o.Seq)
	if err != nil {
		return err
	}
	for position, message := range p.Sent {
		if err := t.exec(`INSERT OR IGNORE INTO sent_messages VALUES (?, ?, ?)`, o.Seq, position, message); err != nil {
			return err
		}
	}
	if p.Thread == "" {
		return nil
	}
	return t.exec(`INSERT OR IGNORE INTO places (chat, thread, direct, watermark, active) VALUES (?, ?, ?, 0, ?)`,
		o.To.Chat, p.Thread, o.To.Direct, o.Stored.UnixMilli())
}

// Finish saves o for the last time. Its key is kept, and of its text only a card's closing line.
func (t OutboxTx) Finish(o Outgoing) error {
	if o.Key.Kind == chat.PostRequest {
		t.signalAfterCommit(t.database.requestsMoved)
	}
	kept := o.ClosingLine()
	if err := t.exec(`UPDATE outbox SET finished = ?, reply = ? WHERE seq = ?`, time.Now().UnixMilli(), asJSON(&kept), o.Seq); err != nil {
		return err
	}
	return t.Save(o)
}

// LastForm returns what is kept of the reply that closes a card. It has no blocks if there is none.
func (t OutboxTx) LastForm(card chat.Card) (chat.Reply, error) {
	key := card.ClosingKey()
	closing, err := queryRow[Outgoing](t.tx, `SELECT `+outgoingColumns+` FROM outbox WHERE conversation = ? AND topic = ? AND kind = ?`,
		key.Conversation, key.Topic, key.Kind)
	if closing == nil {
		return chat.Reply{}, err
	}
	return closing.Reply, nil
}

// KindsWithPrefix returns the kinds of the new messages on a post's topic that start in a given way.
func (t OutboxTx) KindsWithPrefix(about chat.PostKey, prefix chat.PostKind) ([]chat.PostKind, error) {
	return queryValues[chat.PostKind](t.tx, `SELECT kind FROM outbox
		WHERE conversation = ? AND topic = ? AND op = 'send' AND substr(kind, 1, length(?3)) = ?3`, about.Conversation, about.Topic, prefix)
}

// ThreadOf returns the thread that a conversation lives in. It is empty if that has none, or has not posted there yet.
func (t OutboxTx) ThreadOf(id chat.ConversationID) (chat.ThreadID, error) {
	return queryValue[chat.ThreadID](t.tx, `SELECT thread FROM bindings CROSS JOIN outbox USING (conversation)
		WHERE conversation = ? AND root != '' AND thread != '' LIMIT 1`, id)
}
