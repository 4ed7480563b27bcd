package store

import (
	"time"

	"github.com/botmux/botmux/internal/chat"
)

// Conversation is a host's row for one conversation. Package conversation explains its fields and names its phases.
type Conversation struct {
	ID                  chat.ConversationID
	Home                chat.Target
	TurnTo, EndedTaskTo chat.Target
	StoppedTurn         string
	Adopted             bool
	Model               string
	ChosenDir, Workdir  string
	OrderedDir          string
	Active, Closed      time.Time
	Reached             time.Time
	Phase               string
	Session, Process    string
	Checkpoint          string
	Limit               Limit
	Title               string
	Asker               chat.UserID
	Mode, ChosenMode    chat.Mode
	UsedModel           string
	ContextTokens       int
	Worktree            Worktree
	Agent               chat.AgentName
	KeepsAgent          bool
}

// Worktree is the git worktree of a conversation.
type Worktree struct{ Project, Path, Branch, Base string }

// Limit is the usage limit of a conversation.
type Limit struct {
	Phase, Kind     string
	Words           string
	HitAt, ResetsAt time.Time
	Resumes         bool
	To              chat.Target
}

const conversationColumns = `id, home_chat, home_direct, home_reply_to, home_root, adopted, model, chosen_dir, workdir, ordered_dir,
	active, closed, phase, session, process, checkpoint, limit_phase, limit_kind, limit_hit, limit_resets, limit_resumes, limit_target,
	limit_words, turn_target, ended_task_target, stopped_turn, reached, title, asker, mode, chosen_mode,
	used_model, context_tokens, worktree_project, worktree_path, worktree_branch, worktree_base, agent, keeps_agent`

func (c *Conversation) columns() []any {
	home, limit, worktree := &c.Home, &c.Limit, &c.Worktree
	return []any{
		&c.ID, &home.Chat, &home.Direct, &home.ReplyTo, &home.Root, &c.Adopted, &c.Model, &c.ChosenDir, &c.Workdir, &c.OrderedDir,
		millis{&c.Active}, millis{&c.Closed}, &c.Phase, &c.Session, &c.Process, &c.Checkpoint,
		&limit.Phase, &limit.Kind, millis{&limit.HitAt}, millis{&limit.ResetsAt}, &limit.Resumes, asJSON(&limit.To),
		&limit.Words, asJSON(&c.TurnTo), asJSON(&c.EndedTaskTo), &c.StoppedTurn, millis{&c.Reached},
		&c.Title, &c.Asker, &c.Mode, &c.ChosenMode,
		&c.UsedModel, &c.ContextTokens, &worktree.Project, &worktree.Path, &worktree.Branch, &worktree.Base, &c.Agent, &c.KeepsAgent,
	}
}

// SaveConversation adds or replaces a conversation. It fails if another open one has the same session.
func (t *HostTx) SaveConversation(c Conversation) error {
	columns := c.columns()
	values := numberedParameters(len(columns))
	return t.exec(`INSERT INTO conversations (`+conversationColumns+`) VALUES `+values+`
		ON CONFLICT (id) DO UPDATE SET (`+conversationColumns+`) = `+values, columns...)
}

// Conversation returns one by its id, or nil.
func (h Host) Conversation(id chat.ConversationID) (*Conversation, error) {
	return queryRow[Conversation](h.db, `SELECT `+conversationColumns+` FROM conversations WHERE id = ?`, id)
}

// UnfinishedConversations returns those that have something to do after a start. The
// ones that were in use after the given time are among them, for their streams to catch up.
func (h Host) UnfinishedConversations(usedAfter time.Time) ([]chat.ConversationID, error) {
	return queryValues[chat.ConversationID](h.db, `
		SELECT id FROM conversations INDEXED BY conversations_awake
			WHERE phase NOT IN ('asleep', 'closed') OR process != '' OR limit_phase != ''
		UNION SELECT id FROM conversations INDEXED BY conversations_open WHERE closed = 0 AND active > ?1
		UNION SELECT id FROM conversations INDEXED BY conversations_closed WHERE closed != 0 AND closed > ?1 AND active > ?1
		UNION SELECT conversation FROM inputs INDEXED BY inputs_open WHERE stage != 'settled'
		UNION SELECT conversation FROM live_cards INDEXED BY live_cards_in_use WHERE purpose != 'continue'`, usedAfter.UnixMilli())
}

// LeaveSession notes when a conversation left a session.
func (t *HostTx) LeaveSession(session string, by chat.ConversationID, at time.Time) error {
	return t.exec(`INSERT OR REPLACE INTO left_sessions VALUES (?, ?, ?)`, session, by, at.UnixMilli())
}

// SessionLeftAt returns when a session was last left by a conversation other than the given one, or zero.
func (h Host) SessionLeftAt(session string, notBy chat.ConversationID) (time.Time, error) {
	var at time.Time
	err := h.db.QueryRow(`SELECT coalesce(max(left_at), 0) FROM left_sessions WHERE session = ? AND conversation != ?`,
		session, notBy).Scan(millis{&at})
	return at, withAdvice(err)
}

// PastUse says which conversation had a session last. Title is set if the conversation ended in that session.
type PastUse struct {
	Chat    chat.ChatID
	Adopted bool
	Title   string
}

func (u *PastUse) columns() []any { return []any{&u.Chat, &u.Adopted, &u.Title} }

// PastUseOf returns nil for a session that no conversation is known to have left.
func (h Host) PastUseOf(session string) (*PastUse, error) {
	return queryRow[PastUse](h.db, `SELECT home_chat, adopted != 0, iif(conversations.session = ?1, title, '')
		FROM left_sessions JOIN conversations ON id = conversation WHERE left_sessions.session = ?1 ORDER BY left_at DESC`, session)
}
