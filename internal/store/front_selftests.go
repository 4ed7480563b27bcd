package store

import (
	"strings"

	"github.com/botmux/botmux/internal/chat"
)

// AddSelfTestThread remembers a self-test's thread for good, with the code that its reply is to hold.
func (t *FrontTx) AddSelfTestThread(in chat.ChatID, root chat.MessageID, code string) error {
	return t.exec(`INSERT INTO selftest_threads VALUES (?, ?, ?)`, in, root, code)
}

// AnswersSelfTest reports whether a message is in a self-test's thread, or is only such a test's code.
func (t *FrontTx) AnswersSelfTest(m chat.Message) (bool, error) {
	return queryValue[bool](t.tx, `SELECT 1 FROM selftest_threads WHERE chat = ? AND (root = ? OR code = ?)`,
		m.Chat, m.Root, strings.TrimSpace(m.Text))
}
