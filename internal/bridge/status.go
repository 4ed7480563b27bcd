package bridge

import (
	"cmp"
	"fmt"
	"os"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/operator/control"
	"github.com/botmux/botmux/internal/store"
)

// Status is what the command line and the web page show.
func (b *Bridge) Status() (control.Status, error) {
	link := b.Lark.Link()
	backlog, err := b.Store.Backlog()
	if err != nil {
		return control.Status{}, err
	}
	status := control.Status{
		PID: os.Getpid(), Connection: control.Connection(link), Backlog: control.Backlog(backlog),
		Conversations: []control.Conversation{}, UnreadableLines: b.unreadable.Load(),
	}
	convs, err := b.Store.Conversations()
	for _, c := range convs {
		status.Conversations = append(status.Conversations, control.Conversation{
			ID: c.ID, State: b.stateOf(c), Workdir: c.Workdir, Adopted: c.Adopted, Session: c.Cursor.Session, Active: c.Active,
			Pane: c.Terminal.Pane.ID, Socket: c.Terminal.Pane.Server, PID: c.Terminal.PID,
		})
	}
	return status, err
}

func (b *Bridge) stateOf(c *store.Conversation) chat.State {
	b.mu.Lock()
	defer b.mu.Unlock()
	if w := b.workers[c.ID]; w != nil {
		return cmp.Or(w.state, chat.Starting)
	}
	return chat.Asleep
}

// Wake resumes a conversation's Claude, so that a person can attach to it.
func (b *Bridge) Wake(id chat.ConversationID) error {
	conv, err := b.Store.Conversation(id)
	if !conv.IsOpen() {
		return cmp.Or(err, fmt.Errorf("no open conversation %q: botmux status lists them", id))
	}
	b.wake(id, func(m *mail) { m.wanted = true })
	return nil
}
