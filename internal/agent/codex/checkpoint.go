package codex

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/codex/appserver"
	"github.com/botmux/botmux/internal/agent/codex/rollout"
	"github.com/botmux/botmux/internal/agent/proc"
	"github.com/botmux/botmux/internal/chat"
)

// checkpoint is what a driver keeps across restarts. Its field tags are part of the state format.
type checkpoint struct {
	// Server is zero while there is no process.
	Server server `json:"server,omitzero"`
	Cursor cursor `json:"cursor"`
	// Tasks are as they were last seen, for the time in which the server cannot be asked.
	Tasks []task `json:"tasks,omitempty"`
}

// server is the app-server that has the conversation's thread.
type server struct {
	// Conversation is the one for which it was launched. It is empty for a person's own, which botmux has adopted.
	Conversation chat.ConversationID `json:"conversation,omitempty"`
	// Process is not known of an adopted one.
	Process proc.Process `json:"process,omitzero"`
	// Wrapped are the processes that were below it once it had started. If the command is a script, Codex itself is one of them.
	Wrapped   []proc.Process `json:"wrapped,omitempty"`
	Socket    string         `json:"socket"`
	Directory string         `json:"directory"`

	// Starting is nil once the server has the thread.
	Starting *choices `json:"starting,omitempty"`
	// Moving is nil unless the conversation has just gone to another thread, which is yet to be set up.
	Moving *move `json:"moving,omitempty"`
}

// move is what a conversation takes along to another thread.
// Codex would otherwise give that thread its default permissions, or those that it had last.
type move struct {
	Permissions appserver.Permissions `json:"permissions"`
	// NeedsBriefing says that a person has opened the thread, and not botmux.
	NeedsBriefing bool `json:"needs_briefing,omitempty"`
}

// choices are what a thread is started or resumed with. Those that are empty are left to Codex.
type choices struct {
	Model string    `json:"model,omitempty"`
	Mode  chat.Mode `json:"mode,omitempty"`
}

func (s server) exists() bool    { return s.Socket != "" }
func (s server) isAdopted() bool { return s.exists() && s.Conversation == "" }

func (s *server) noteWrapped() {
	if s.Process.Alive() {
		s.Wrapped = proc.Snapshot().Descendants(s.Process.PID)
	}
}

// cursor is how far the thread has been reported.
type cursor struct {
	// Thread is empty until the first launch, since only Codex can choose its id.
	Thread rollout.ThreadID `json:"thread,omitempty"`
	// Path is empty until the server has named the thread's rollout.
	Path   string `json:"path,omitempty"`
	Offset int64  `json:"offset"`
	// History is the time up to which the turns that start in this rollout are not reported.
	History time.Time `json:"history,omitzero"`
	// Confirmed is when the terminal was last known to show this thread.
	// It changes all the time, so it is saved only along with something else.
	Confirmed time.Time `json:"confirmed,omitzero"`
}

// task is a subagent or a command that runs in the background.
type task struct {
	Kind agent.TaskKind `json:"kind"`
	Name string         `json:"name"`
	// Thread is the one in which it was started. The conversation may have left that since.
	Thread rollout.ThreadID `json:"thread"`
	// Rollout is the path of a subagent's own, if the thread itself has started it.
	Rollout string `json:"rollout,omitempty"`
}

// earlierThreads are those that the conversation has left, and that still have tasks.
func (c checkpoint) earlierThreads() []rollout.ThreadID {
	var threads []rollout.ThreadID
	for _, running := range c.Tasks {
		if running.Thread != c.Cursor.Thread && !slices.Contains(threads, running.Thread) {
			threads = append(threads, running.Thread)
		}
	}
	return threads
}

// processID of an adopted server names the thread, since several conversations can share the server.
func (c checkpoint) processID() agent.ProcessID {
	if c.Server.isAdopted() {
		return adoptedProcessID(c.Cursor.Thread)
	}
	return c.Server.Process.ID()
}

func adoptedProcessID(thread rollout.ThreadID) agent.ProcessID {
	return agent.ProcessID("codex/" + thread)
}

func decodeCheckpoint(encoded agent.Checkpoint) (checkpoint, error) {
	var c checkpoint
	if encoded == "" {
		return c, nil
	}
	if err := json.Unmarshal([]byte(encoded), &c); err != nil {
		return c, fmt.Errorf("read Codex's checkpoint: %w", err)
	}
	return c, nil
}

func (c checkpoint) encode() agent.Checkpoint {
	encoded, _ := json.Marshal(c) // it holds nothing that JSON cannot encode
	return agent.Checkpoint(encoded)
}

// essentials encodes all but the field whose change alone is not worth a commit.
func (c checkpoint) essentials() agent.Checkpoint {
	c.Cursor.Confirmed = time.Time{}
	return c.encode()
}
