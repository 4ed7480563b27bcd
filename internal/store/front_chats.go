package store

import (
	"time"

	"github.com/botmux/botmux/internal/chat"
)

// ChatProject is what /project has chosen for a chat. An empty name means none.
type ChatProject struct{ Name string }

func (p *ChatProject) columns() []any { return []any{&p.Name} }

// ProjectOf returns nil if /project was never used in a chat.
func (t *FrontTx) ProjectOf(in chat.ChatID) (*ChatProject, error) {
	return queryRow[ChatProject](t.tx, `SELECT project FROM chat_projects WHERE chat = ?`, in)
}

// SetProject binds a chat to a project.
func (t *FrontTx) SetProject(in chat.ChatID, project ChatProject) error {
	return t.exec(`INSERT OR REPLACE INTO chat_projects VALUES (?, ?)`, in, project.Name)
}

// NoteMember notes that a person was in a group at some time.
func (t *FrontTx) NoteMember(group chat.ChatID, person chat.UserID, at time.Time) error {
	return t.exec(`INSERT INTO group_members VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET seen = max(seen, ?3)`, group, person, at.UnixMilli())
}

// MembersSeen returns the people who were in a group after the given time.
func (t *FrontTx) MembersSeen(group chat.ChatID, since time.Time) ([]chat.UserID, error) {
	return queryValues[chat.UserID](t.tx, `SELECT person FROM group_members WHERE chat = ? AND seen > ?`, group, since.UnixMilli())
}
