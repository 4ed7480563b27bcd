// Package control is the daemon's local socket, for the command line and for an
// agent's hooks. It speaks HTTP. It has no route that approves, adopts or
// changes access, and it knows a caller only by the pid that the kernel reports.
//
//	GET  /status      returns a Status; with ?brief, the brief one
//	POST /wake/{id}   resumes a conversation
//	POST /mend/{id}   rebuilds a conversation's stream, if that is missing or damaged
//	POST /stream/{id} reads a conversation's stream from another machine, in the words of convstream.Remote
//	POST /send        takes a Note
//	POST /hook        takes a hook call and returns its decision, both in the agent's own JSON
//	POST /selftest/lark  takes a LarkTest, and returns its findings as they are made, one JSON object a line
//	GET  /schedules   returns every Schedule
//	POST /schedules   takes a ScheduleChange
//	     /v1/messages the routes of package api, which have errors of their own
//
// A request that fails gets an error status, and one sentence as plain text.
package control

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/botmux/botmux/internal/agent"

	"github.com/botmux/botmux/internal/agent/tmux"
	"github.com/botmux/botmux/internal/chat"
)

// Daemon is what answers the socket.
type Daemon interface {
	Status() (Status, error)
	// BriefStatus lists only the conversations that are awake, and those that were used last.
	BriefStatus() (Status, error)
	// Wake resumes a managed conversation that is asleep.
	Wake(chat.ConversationID) error
	// MendStream returns once a conversation's stream is whole.
	MendStream(context.Context, chat.ConversationID) error
	// ReadRemoteStream passes a read on to the machine that a conversation is on.
	ReadRemoteStream(ctx context.Context, id chat.ConversationID, read json.RawMessage) (result json.RawMessage, err error)
	// Hook blocks until a person has decided, or until no decision will come.
	Hook(ctx context.Context, caller int, call json.RawMessage) (decision json.RawMessage, err error)
	Send(caller int, n Note) error
	// TestLark blocks until the test has ended, and has cleaned up after itself.
	TestLark(ctx context.Context, caller int, test LarkTest, onFinding func(Finding)) error
	Schedules(caller int) ([]Schedule, error)
	ChangeSchedule(caller int, change ScheduleChange) error
	// Messages returns the handler of botmux ask.
	Messages() http.Handler
}

// Status is the output of botmux status --json.
type Status struct {
	PID int `json:"pid"`
	// Version is the running daemon's. It is empty if that is too old to report one.
	Version       string         `json:"version,omitempty"`
	Reloads       Reloads        `json:"reloads,omitzero"`
	Connection    Connection     `json:"connection"`
	Backlog       Backlog        `json:"backlog"`
	LarkCalls     LarkCalls      `json:"lark_calls"`
	Conversations []Conversation `json:"conversations"`
	// Unlisted counts the sleeping conversations that a brief status leaves out.
	Unlisted int `json:"unlisted,omitempty"`
	// UnreadableLines counts the transcript lines that were skipped since the start.
	UnreadableLines int64 `json:"unreadable_lines"`
	// Problems say what is wrong with the daemon's stored state, and name the fix.
	Problems []string `json:"problems,omitempty"`
	Fleet    *Fleet   `json:"fleet,omitempty"`
}

// DescribeVersion names the daemon's version, for people.
func (s Status) DescribeVersion() string {
	return cmp.Or(s.Version, "an older release that reports no version")
}

// AllProblems returns the problems of the daemon, and then those of its conversations.
func (s Status) AllProblems() []string {
	problems := slices.Clone(s.Problems)
	for _, c := range s.Conversations {
		if c.Problem != "" {
			problems = append(problems, fmt.Sprintf("conversation %s has stopped: %s", c.ID, c.Problem))
		}
	}
	return problems
}

// Reloads is how the daemon's attempts to reload its configuration have gone.
type Reloads struct {
	Attempts int `json:"attempts"`
	// Problem is why the last one changed nothing. It is empty if that one succeeded.
	Problem string `json:"problem,omitempty"`
}

// Connection is the state of the long connection to Lark.
type Connection struct {
	Connected bool      `json:"connected"`
	Since     time.Time `json:"since,omitzero"`
	Problem   string    `json:"problem,omitempty"`
}

// LarkCalls counts the daemon's calls in this calendar month. It is zero if the daemon is of an earlier release.
type LarkCalls struct {
	Month string `json:"month"`
	Count int    `json:"count"`
	// Free is how many a free tenant has, for all its apps together.
	Free int `json:"free_tenant_quota"`
}

func (c LarkCalls) String() string {
	return fmt.Sprintf("%d in %s; a free tenant has %d a month, for all its apps together", c.Count, c.Month, c.Free)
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
	ID      chat.ConversationID `json:"id"`
	Agent   chat.AgentName      `json:"agent"`
	State   chat.State          `json:"state"`
	Workdir string              `json:"workdir"`
	Pane    tmux.PaneID         `json:"pane"`
	Socket  tmux.Server         `json:"socket"`
	PID     int                 `json:"pid"`
	Adopted bool                `json:"adopted"`
	Session agent.SessionID     `json:"session"`
	Active  time.Time           `json:"active"`
	// Machine is set in a fleet. Of a conversation on another machine, the pane, the process and the session are not shown.
	Machine string `json:"machine,omitempty"`
	// Problem is why it is in the state "broken".
	Problem string `json:"problem,omitempty"`
}

// Note is what botmux send hands over. Its paths are absolute.
type Note struct {
	Text   string   `json:"text,omitempty"`
	Files  []string `json:"files,omitempty"`
	Images []string `json:"images,omitempty"`
}

const (
	socketName = "control.sock"
	// maxPath is about what a socket's address can hold.
	maxPath      = 100
	maxRequestMB = 32
)

var errTooLarge = fmt.Errorf("the request is unreadable, or larger than %d MB", maxRequestMB)

// withAddress calls use with an address of the state directory's socket.
// If its path is too long, the address leads through a temporary link.
func withAddress(stateDir string, use func(address string) error) error {
	if path := filepath.Join(stateDir, socketName); len(path) <= maxPath {
		return use(path)
	}
	short, err := os.MkdirTemp("/tmp", "botmux")
	if err != nil {
		return err
	}
	link := filepath.Join(short, "state")
	err = os.Symlink(stateDir, link)
	if err == nil {
		err = use(filepath.Join(link, socketName))
	}
	return errors.Join(err, os.RemoveAll(short))
}
