package store

import (
	"database/sql"
	"errors"
	"time"

	"github.com/botmux/botmux/internal/chat"
)

// Overview is what can be told of a conversation even if the rest of its row is damaged.
type Overview struct {
	ID      chat.ConversationID
	Chat    chat.ChatID
	Adopted bool
	Workdir string
	Active  time.Time
	Phase   string
	Session string
	Title   string
	// Project is the checkout from which it has a worktree of its own, if it has one.
	Project string
	Agent   chat.AgentName
}

const (
	overviewColumns     = `id, home_chat, adopted != 0, workdir, active, phase, session, title, worktree_project, agent`
	selectOpenOverviews = `SELECT ` + overviewColumns + ` FROM conversations WHERE closed = 0 `
)

func (o *Overview) columns() []any {
	return []any{&o.ID, &o.Chat, &o.Adopted, &o.Workdir, millis{&o.Active}, &o.Phase, &o.Session, &o.Title, &o.Project, &o.Agent}
}

// HomeOf returns where an open conversation posts what answers no message, even if the rest of its row is damaged.
// It is zero if the conversation is closed or unknown.
func (h Host) HomeOf(id chat.ConversationID) (home chat.Target, err error) {
	err = h.db.QueryRow(`SELECT home_chat, home_direct != 0, home_reply_to, home_root FROM conversations WHERE closed = 0 AND id = ?`, id).
		Scan(&home.Chat, &home.Direct, &home.ReplyTo, &home.Root)
	if errors.Is(err, sql.ErrNoRows) {
		return chat.Target{}, nil
	}
	return home, withAdvice(err)
}

// OpenConversations returns those that are not closed, oldest first.
func (h Host) OpenConversations() ([]Overview, error) {
	return queryRows(h.db, failOnUnreadable[Overview], selectOpenOverviews+`ORDER BY rowid`)
}

// OpenConversation returns a conversation by its id, or nil if it is closed or unknown.
func (h Host) OpenConversation(id chat.ConversationID) (*Overview, error) {
	return queryRow[Overview](h.db, selectOpenOverviews+`AND id = ?`, id)
}

// ConversationOfProcess returns the open conversation that has a process, or nil.
func (h Host) ConversationOfProcess(process string) (*Overview, error) {
	return queryRow[Overview](h.db, selectOpenOverviews+`AND process = ? AND process != ''`, process)
}

// ConversationInSession returns the open conversation that follows a session, or nil.
func (h Host) ConversationInSession(session string) (*Overview, error) {
	return queryRow[Overview](h.db, selectOpenOverviews+`AND session = ? AND session != ''`, session)
}

// OpenAmong returns those of the given conversations that are open.
func (h Host) OpenAmong(ids []chat.ConversationID) ([]Overview, error) {
	return queryRows(h.db, failOnUnreadable[Overview], selectOpenOverviews+`AND rowid IN (
		SELECT conversations.rowid FROM json_each(?) CROSS JOIN conversations ON conversations.id = value)`, asJSON(&ids))
}

// LastUsed returns some of the open conversations of a chat, or of all chats if that is empty.
// It goes from the one that was used last, leaves out those in except, and then skips as many as skip says.
func (h Host) LastUsed(in chat.ChatID, except []chat.ConversationID, skip, limit int) ([]Overview, error) {
	return queryRows(h.db, failOnUnreadable[Overview], selectOpenOverviews+inChat(in)+`
		AND id NOT IN (SELECT value FROM json_each(?2) WHERE value IS NOT NULL)
		ORDER BY active DESC LIMIT ?3 OFFSET ?4`, in, asJSON(&except), limit, skip)
}

// CountOpen counts the open conversations of a chat, or of all chats if that is empty.
func (h Host) CountOpen(in chat.ChatID) (int, error) {
	return queryValue[int](h.db, `SELECT count(*) FROM conversations WHERE closed = 0 `+inChat(in), in)
}

// RecentDirectories returns where a chat's latest conversations have worked, open or closed, from the one that was used last.
func (h Host) RecentDirectories(in chat.ChatID) ([]string, error) {
	// Closed ones have no index by chat, so the latest of all chats are searched.
	return queryValues[string](h.db, `SELECT chosen_dir FROM (
			SELECT * FROM (SELECT chosen_dir, active FROM conversations WHERE closed = 0 AND home_chat = ?1 ORDER BY active DESC LIMIT 50)
			UNION ALL SELECT chosen_dir, active FROM (
				SELECT chosen_dir, active, home_chat FROM conversations WHERE closed != 0 ORDER BY closed DESC LIMIT 200) WHERE home_chat = ?1)
		WHERE chosen_dir != '' GROUP BY chosen_dir ORDER BY max(active) DESC`, in)
}

// inChat is the condition for a chat that is the first argument. It is not left to an OR, which could use no index.
func inChat(in chat.ChatID) string {
	if in == "" {
		return ""
	}
	return `AND home_chat = ?1`
}
