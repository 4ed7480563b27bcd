package store

import (
	"time"

	"github.com/botmux/botmux/internal/chat"
)

// Request is a message of a caller's or of a schedule's, with what has become of it.
type Request struct {
	ID     chat.RequestID
	Sender chat.UserID
	// Key is the caller's own name for it, and Digest stands for what was asked under that name.
	Key, Digest string
	// Schedule is 0 for a caller's request.
	Schedule chat.ScheduleID
	Created  time.Time
	// Message is what is to enter the inbox, but for the ids that its post will give it.
	Message chat.Message
	// Input is its key in the inbox. It is empty until it has been posted.
	Input        chat.InputKey
	Conversation chat.ConversationID

	// Outcome is empty until it has ended. Notice is what the thread was told of an outcome other than an answer.
	Outcome chat.Outcome
	Answer  string
	Notice  chat.Reply
}

const requestColumns = `id, sender, key, digest, schedule, created, message, input, conversation, outcome, answer, notice`

func (r *Request) columns() []any {
	return []any{
		&r.ID, &r.Sender, &r.Key, &r.Digest, &r.Schedule, millis{&r.Created}, asJSON(&r.Message),
		&r.Input, &r.Conversation, &r.Outcome, &r.Answer, asJSON(&r.Notice),
	}
}

// PostKey is the key of the post that shows the request in its chat.
func (r Request) PostKey() chat.PostKey {
	return chat.PostKey{Topic: chat.Topic(r.ID), Kind: chat.PostRequest}
}

// RequestsMoved fires after a commit by which a request was posted, routed or ended. It has one reader.
func (f Front) RequestsMoved() <-chan struct{} { return f.requestsMoved }

// Request returns one request, or nil.
func (f Front) Request(id chat.RequestID) (*Request, error) { return requestWithID(f.db, id) }

func requestWithID(db querier, id chat.RequestID) (*Request, error) {
	return queryRow[Request](db, `SELECT `+requestColumns+` FROM requests WHERE id = ?`, id)
}

// PostedRequests returns those that are not in the inbox yet, though the outbox has finished with their posts. They are in the order of asking.
func (f Front) PostedRequests() ([]Request, error) {
	skip := func(r Request, err error) error { return f.skipUnreadable("the request "+string(r.ID), err) }
	return queryRows(f.db, skip, `SELECT `+requestColumns+` FROM requests INDEXED BY requests_open WHERE outcome = '' AND input = ''
		AND (SELECT finished FROM outbox WHERE outbox.conversation = '' AND topic = requests.id AND kind = ?) != 0 ORDER BY seq`, chat.PostRequest)
}

// RequestsTx is the part of a transaction that is about the requests.
type RequestsTx struct{ *transaction }

// Requests returns that part.
func (t *FrontTx) Requests() RequestsTx { return RequestsTx{t.transaction} }

// Add fails if the sender has used the key before.
func (t RequestsTx) Add(r Request) error {
	return t.exec(`INSERT INTO requests (`+requestColumns+`) VALUES `+numberedParameters(len(r.columns())), r.columns()...)
}

// Save stores the changes to a request that was added before.
func (t RequestsTx) Save(r Request) error {
	t.signalAfterCommit(t.database.requestsMoved)
	return t.exec(`UPDATE requests SET key = ?, message = ?, input = ?, conversation = ?, outcome = ?, answer = ?, notice = ? WHERE id = ?`,
		r.Key, asJSON(&r.Message), r.Input, r.Conversation, r.Outcome, r.Answer, asJSON(&r.Notice), r.ID)
}

// WithID returns one request, or nil.
func (t RequestsTx) WithID(id chat.RequestID) (*Request, error) { return requestWithID(t.tx, id) }

// WithKey returns the request to which a sender has given a key, or nil.
func (t RequestsTx) WithKey(sender chat.UserID, key string) (*Request, error) {
	return queryRow[Request](t.tx, `SELECT `+requestColumns+` FROM requests WHERE sender = ? AND key = ? AND key != ''`, sender, key)
}

// WithInput returns the request that has become a message of the inbox, or nil.
func (t RequestsTx) WithInput(key chat.InputKey) (*Request, error) {
	return queryRow[Request](t.tx, `SELECT `+requestColumns+` FROM requests WHERE input = ?`, key)
}

// CountOpen counts a sender's requests that have not ended.
func (t RequestsTx) CountOpen(sender chat.UserID) (int, error) {
	return queryValue[int](t.tx, `SELECT count(*) FROM requests WHERE sender = ? AND outcome = ''`, sender)
}

// LatestReplyTo returns the last new message that answers a message and waits in the outbox. It is zero if there is none.
func (t RequestsTx) LatestReplyTo(id chat.MessageID) (chat.Reply, error) {
	post, err := queryRow[Outgoing](t.tx, `SELECT `+outgoingColumns+` FROM outbox INDEXED BY outbox_by_finish
		WHERE finished = 0 AND op = 'send' AND target ->> 'reply_to' = ? ORDER BY seq DESC`, id)
	if post == nil {
		return chat.Reply{}, err
	}
	return post.Reply, nil
}
