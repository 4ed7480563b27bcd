// Package control is the daemon's local socket, for the command line and for
// Claude's hooks. It has no verb that approves, types, adopts or changes access,
// and it knows a caller only by the pid that the kernel reports.
package control

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/botmux/botmux/internal/agent/claude/hook"
	"github.com/botmux/botmux/internal/agent/tmux"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/transcript"
)

// Daemon is what answers the socket.
type Daemon interface {
	Status() (Status, error)
	// Wake resumes a managed conversation that is asleep.
	Wake(chat.ConversationID) error
	// Hook blocks until a person has decided, or until no decision will come.
	Hook(ctx context.Context, caller int, h hook.Call) (hook.Decision, error)
	Send(caller int, n Note) error
}

// Status is the output of botmux status --json.
type Status struct {
	PID           int            `json:"pid"`
	Connection    Connection     `json:"connection"`
	Backlog       Backlog        `json:"backlog"`
	Conversations []Conversation `json:"conversations"`
	// UnreadableLines counts the transcript lines that were skipped since the start.
	UnreadableLines int64 `json:"unreadable_lines"`
}

// Connection is the state of the long connection to Lark.
type Connection struct {
	Connected bool      `json:"connected"`
	Since     time.Time `json:"since,omitzero"`
	Problem   string    `json:"problem,omitempty"`
}

// Backlog is what has not been delivered.
type Backlog struct {
	Waiting int       `json:"waiting"`
	Oldest  time.Time `json:"oldest,omitzero"`
	Parked  int       `json:"parked"`
	Reason  string    `json:"reason,omitempty"`
	Failed  int       `json:"failed"`
}

// Conversation is one that is open. Pane, Socket and PID are empty while it is asleep.
type Conversation struct {
	ID      chat.ConversationID  `json:"id"`
	State   chat.State           `json:"state"`
	Workdir string               `json:"workdir"`
	Pane    tmux.PaneID          `json:"pane"`
	Socket  tmux.Server          `json:"socket"`
	PID     int                  `json:"pid"`
	Adopted bool                 `json:"adopted"`
	Session transcript.SessionID `json:"session"`
	Active  time.Time            `json:"active"`
}

// Note is what botmux send hands over. Its paths are absolute.
type Note struct {
	Text   string   `json:"text,omitempty"`
	Files  []string `json:"files,omitempty"`
	Images []string `json:"images,omitempty"`
}

// A call is one request and one response, each a line of JSON. One field of a request is set; none asks for the status.
type (
	request struct {
		Wake chat.ConversationID `json:"wake,omitempty"`
		Hook *hook.Call          `json:"hook,omitempty"`
		Send *Note               `json:"send,omitempty"`
	}
	response struct {
		Error    string        `json:"error,omitempty"`
		Status   Status        `json:"status,omitzero"`
		Decision hook.Decision `json:"decision,omitzero"`
	}
)

const (
	socketName = "control.sock"
	maxPath    = 100 // a socket's address holds little more
)

// withAddress calls use with an address of the state directory's socket: through a passing symlink, if its path is too long.
func withAddress(stateDir string, use func(address string) error) error {
	if path := filepath.Join(stateDir, socketName); len(path) <= maxPath {
		return use(path)
	}
	short, err := os.MkdirTemp("/tmp", "botmux")
	if err != nil {
		return err
	}
	link := filepath.Join(short, "state")
	if err = os.Symlink(stateDir, link); err == nil {
		err = use(filepath.Join(link, socketName))
	}
	return errors.Join(err, os.RemoveAll(short))
}
