package store

import (
	"crypto/sha256"
	"encoding/hex"
	"time"

	"github.com/botmux/botmux/internal/chat"
)

func digestOfToken(token string) string {
	digest := sha256.Sum256([]byte(token))
	return hex.EncodeToString(digest[:])
}

// AddWebLink lets a token read a conversation until it expires.
func (t *FrontTx) AddWebLink(token string, id chat.ConversationID, expires time.Time) error {
	return t.exec(`INSERT INTO web_links VALUES (?, ?, ?)`, digestOfToken(token), id, expires.UnixMilli())
}

// DeleteWebLinks ends the links to every conversation that a thread or a direct chat has had.
func (t *FrontTx) DeleteWebLinks(in chat.ChatID, root chat.MessageID) error {
	return t.exec(`DELETE FROM web_links WHERE conversation IN (SELECT conversation FROM bindings WHERE chat = ? AND root = ?)`, in, root)
}

// WebLink returns the conversation that a token may read at the given time. It is empty if there is none.
func (f Front) WebLink(token string, now time.Time) (chat.ConversationID, error) {
	return queryValue[chat.ConversationID](f.db, `SELECT conversation FROM web_links WHERE digest = ? AND expires > ?`,
		digestOfToken(token), now.UnixMilli())
}
