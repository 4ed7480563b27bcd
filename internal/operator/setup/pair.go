package setup

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"sync"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/lark"
	"github.com/botmux/botmux/internal/store"
)

// codeLength is the number of characters in the one-time code.
const codeLength = 8

// findOwner waits for whoever sends a one-time code to the bot in a direct chat.
func (d *dialogue) findOwner(ctx context.Context) error {
	if d.Owner != "" {
		return nil
	}
	// Opening the store fails if a daemon is running. Lark would send that daemon some of the messages.
	st, err := store.Open(d.stateDir)
	if err != nil {
		return fmt.Errorf("%w; or name the owner with --owner", err)
	}
	defer st.Close() //nolint:errcheck // every commit is on disk already

	ctx, stopListening := context.WithCancel(ctx)
	defer stopListening()
	code := rand.Text()[:codeLength]
	var first sync.Once
	return newClient(d.Lark).Listen(ctx, lark.Handler{
		Connected: sync.OnceFunc(func() {
			fmt.Fprintf(d.out, "\nSend this code to the bot in a direct chat, to become its owner: %s\n", code)
		}),
		Message: func(m chat.Message) error {
			// Without this row the daemon would find the message in the chat's history, and give it to an agent.
			err := st.Front().Update(func(tx *store.FrontTx) error {
				_, err := tx.Inbox().Add(store.Message{Key: chat.InputKey(m.ID), Created: m.Created, State: store.Settled, Outcome: chat.Ignored})
				return err
			})
			isCode := strings.EqualFold(strings.TrimSpace(m.Text), code)
			isFromPersonDirectly := m.Direct && !m.FromBot
			if err == nil && isFromPersonDirectly && isCode {
				first.Do(func() { d.Owner = string(m.Sender) })
				stopListening()
			}
			return err
		},
	})
}
