package store

import (
	"time"

	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/agent/claude/usagelimit"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/rotation"
	"github.com/botmux/botmux/internal/transcript"
)

// Phase is where a conversation's process stands.
type Phase string

// The phases. Each is stored before it is brought about.
const (
	Asleep   Phase = "asleep"
	Starting Phase = "starting"
	Running  Phase = "running"
	// The process is being stopped: to save memory, to start again, or for good.
	Dozing     Phase = "dozing"
	Restarting Phase = "restarting"
	Closing    Phase = "closing"
)

// Conversation is one Claude process and the Lark place that talks to it.
type Conversation struct {
	ID chat.ConversationID `json:"id"`
	// Home is where a turn with no message replies.
	Home    chat.Target `json:"home"`
	Adopted bool        `json:"adopted,omitempty"`
	Active  time.Time   `json:"active"`
	Closed  time.Time   `json:"closed,omitzero"`
	Workdir string      `json:"workdir"`
	Model   string      `json:"model,omitempty"`

	Phase    Phase             `json:"phase"`
	Terminal terminal.Terminal `json:"terminal,omitzero"`
	Trust    rotation.Trust    `json:"trust,omitzero"`
	Cursor   Cursor            `json:"cursor"`

	// Limit is the usage limit in force, and LimitTo where it is told.
	Limit   usagelimit.Episode `json:"limit,omitzero"`
	LimitTo chat.Target        `json:"limit_to,omitzero"`
	// Leftover is a text of ours that Claude may have put back into its box.
	Leftover string `json:"leftover,omitempty"`
	// Grants are what was allowed for this conversation.
	Grants []string `json:"grants,omitempty"`
}

// Cursor is how far a conversation's transcript has been dealt with.
type Cursor struct {
	Session transcript.SessionID `json:"session"`
	// Path is empty until the file has been found.
	Path   string `json:"path,omitempty"`
	Offset int64  `json:"offset"`
	// History is the time up to which this file's records are not posted.
	History time.Time `json:"history,omitzero"`
	// LastRead is the newest stamp that was read, and Confirmed when the pid file last named Session.
	LastRead  time.Time `json:"last_read,omitzero"`
	Confirmed time.Time `json:"confirmed,omitzero"`
	// Shared is the offset up to which another process was seen to write to the file too.
	Shared int64 `json:"shared,omitempty"`
}

// IsOpen reports whether c exists and has not been closed.
func (c *Conversation) IsOpen() bool { return c != nil && c.Closed.IsZero() }

func (t *Tx) saveConversation(c *Conversation) error {
	var closed int64
	if !c.IsOpen() {
		closed = c.Closed.UnixMilli()
	}
	return save(t, c, `INSERT INTO conversations (doc, id, chat, root, session, pid, running, closed) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)
		ON CONFLICT (id) DO UPDATE SET doc = ?1, session = ?5, pid = ?6, running = ?7, closed = ?8`,
		c.ID, c.Home.Chat, c.Home.Root, c.Cursor.Session, c.Terminal.PID, !c.Adopted && c.Phase != Asleep, closed)
}

// Conversation returns one by its id, or nil.
func (s *Store) Conversation(id chat.ConversationID) (*Conversation, error) {
	return first[Conversation](s, `SELECT doc FROM conversations WHERE id = ?`, id)
}

// ConversationAt returns the open conversation of a thread, else its last closed one, else nil.
// An empty root stands for a direct chat itself.
func (s *Store) ConversationAt(in chat.ChatID, root chat.MessageID) (*Conversation, error) {
	return first[Conversation](s, `SELECT doc FROM conversations WHERE chat = ? AND root = ? ORDER BY closed = 0 DESC, closed DESC`, in, root)
}

// ConversationOf returns the open conversation that is bound to a process, or nil.
func (s *Store) ConversationOf(p terminal.Process) (*Conversation, error) {
	return first[Conversation](s, `SELECT doc FROM conversations WHERE pid = ? AND closed = 0 AND doc ->> '$.terminal.started' = ?`, p.PID, p.Started)
}

// ConversationIn returns the open conversation that follows a session, or nil.
func (s *Store) ConversationIn(session transcript.SessionID) (*Conversation, error) {
	return first[Conversation](s, `SELECT doc FROM conversations WHERE session = ? AND closed = 0`, session)
}

// Conversations returns the open ones, oldest first.
func (s *Store) Conversations() ([]*Conversation, error) {
	return all[Conversation](s, `SELECT doc FROM conversations WHERE closed = 0 ORDER BY rowid`)
}

// Unfinished returns the conversations that need a worker after a start. Those
// that were active after the given time are among them, for their streams to catch up.
func (s *Store) Unfinished(active time.Time) ([]*Conversation, error) {
	return all[Conversation](s, `SELECT doc FROM conversations WHERE doc ->> 'phase' != 'asleep' OR closed = 0 AND doc -> 'limit' IS NOT NULL
		OR max(closed / 1000, unixepoch(doc ->> 'active')) > ?
		OR id IN (SELECT conversation FROM inbox WHERE state != 'settled') OR id IN (SELECT conversation FROM cards WHERE watched)`, active.Unix())
}

// RunningCount counts the managed conversations that have a process.
func (s *Store) RunningCount() (int, error) { return s.count(`conversations WHERE running`) }
