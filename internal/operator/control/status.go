package control

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/tmux"
	"github.com/botmux/botmux/internal/chat"
)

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

// Connection is the state of a long connection: to Lark, or within a fleet.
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
