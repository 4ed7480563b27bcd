package appserver

import (
	"encoding/json"
	"path"
	"slices"
	"time"

	"github.com/botmux/botmux/internal/agent/codex/rollout"
)

// Thread describes one history of Codex's.
type Thread struct {
	ID rollout.ThreadID
	// Of a subagent's thread, SessionID is the thread at the top of its family.
	ParentThreadID, SessionID rollout.ThreadID
	// Ephemeral marks a thread of Codex's own, as for finding a title.
	Ephemeral bool
	// Name may be empty. Preview is the start of the first prompt.
	Name, Preview string
	Originator    string
	// Path is that of its rollout, which need not exist yet.
	Path, Cwd string
	Status    Status
	// The times are in seconds since 1970.
	CreatedAt, UpdatedAt int64
	Source               json.RawMessage
}

// Created is when the thread began.
func (t Thread) Created() time.Time { return time.Unix(t.CreatedAt, 0) }

// Updated is when it was last used.
func (t Thread) Updated() time.Time { return time.Unix(t.UpdatedAt, 0) }

// IsForPeople reports whether people talk to the thread, and not another agent or Codex itself.
func (t Thread) IsForPeople() bool { return t.ID != "" && t.ParentThreadID == "" && !t.Ephemeral }

// WorksFor reports whether the thread is that of a subagent of another, at any depth.
func (t Thread) WorksFor(root rollout.ThreadID) bool {
	return t.ParentThreadID == root || t.ParentThreadID != "" && t.SessionID == root
}

// TaskName is what a subagent's parent has called it.
func (t Thread) TaskName() string {
	var source struct {
		SubAgent struct {
			Spawn struct {
				Path string `json:"agent_path"`
			} `json:"thread_spawn"`
		}
	}
	_ = json.Unmarshal(t.Source, &source) // any other source has no name
	if source.SubAgent.Spawn.Path == "" {
		return string(t.ID)
	}
	return path.Base(source.SubAgent.Spawn.Path)
}

// Status says what a thread is doing.
type Status struct {
	Type        string
	ActiveFlags []string
}

// IsActive reports whether a turn is running.
func (s Status) IsActive() bool { return s.Type == "active" }

// IsWaiting reports whether that turn waits for a person.
func (s Status) IsWaiting() bool {
	return slices.Contains(s.ActiveFlags, "waitingOnApproval") || slices.Contains(s.ActiveFlags, "waitingOnUserInput")
}

// Turn is one run of a thread. Items is filled only in a Subscription.
type Turn struct {
	ID     rollout.TurnID
	Status string
	Items  []Item
}

// IsRunning reports whether the turn has yet to end.
func (t Turn) IsRunning() bool { return t.Status == "inProgress" }

// ItemType says what an item is.
type ItemType string

// The types of item that botmux tells apart.
const (
	ItemText    ItemType = "agentMessage"
	ItemCommand ItemType = "commandExecution"
	ItemPatch   ItemType = "fileChange"
	ItemTool    ItemType = "mcpToolCall"
)

// Item is a text or a step of a turn.
type Item struct {
	Type ItemType
	ID   rollout.ItemID
	// Status is that of a step.
	Status string
	// Delivery is set for a text that is sent at once, as a message of its own.
	Text, Delivery string

	Command      string
	Changes      []Change
	Server, Tool string
}

// Change is what a patch does to one file.
type Change struct {
	Path string
	Kind struct {
		Type     string
		MovePath string `json:"move_path"`
	}
	// Diff is a unified one for an update. Of a file that is added or deleted, it is the content.
	Diff string
}

// Subscription is how a thread stood when a client began to hear of it.
type Subscription struct {
	Thread   Thread
	Settings Settings
	// LastTurn has the items that are under way too, which no notification repeats.
	LastTurn Turn
}
