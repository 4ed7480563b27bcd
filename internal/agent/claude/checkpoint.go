package claude

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/rotation"
	"github.com/botmux/botmux/internal/transcript"
)

// checkpoint is what a driver keeps across restarts. Its field tags are part of the state format.
type checkpoint struct {
	Adopted bool `json:"adopted,omitempty"`
	// Terminal is zero while there is no process.
	Terminal terminal.Terminal `json:"terminal,omitzero"`
	// Ready says that the process has finished starting.
	Ready  bool           `json:"ready,omitempty"`
	Trust  rotation.Trust `json:"trust,omitzero"`
	Cursor cursor         `json:"cursor"`
	// Leftover is a text of ours that Claude may have put back into its input box.
	Leftover string `json:"leftover,omitempty"`
	// Pasted is the text that was last pasted, until the transcript shows it or the box is seen to be without it.
	Pasted string `json:"pasted,omitempty"`
	// Placeholder is what the box showed in place of Pasted or Leftover, if Claude folded that text.
	Placeholder string `json:"placeholder,omitempty"`
	// Probed says that a probe may be on its way into the box. It is committed before the probe is typed.
	Probed bool `json:"probed,omitempty"`
	// OwesDraft says that a person's draft was put away for a dialog, and is to be brought back after that.
	OwesDraft bool `json:"owes_draft,omitempty"`
	// DeskInput is when a person last submitted something at the terminal.
	DeskInput time.Time `json:"desk_input,omitzero"`
	// Mode is the permission mode as it was last seen.
	Mode chat.Mode `json:"mode,omitempty"`
	// ModeBeforePlan is the mode to go back to once a plan is approved, if we have switched to plan mode.
	// Claude's key cycles through a looser mode on the way there, and Claude itself would go back to that one.
	ModeBeforePlan chat.Mode `json:"mode_before_plan,omitempty"`
	Rewinding      rewinding `json:"rewinding,omitzero"`
	// Tasks are the subagents and commands that run in the background.
	Tasks []transcript.Task `json:"tasks,omitempty"`
	// Timers are the prompts that the process has scheduled for itself.
	Timers []transcript.Timer `json:"timers,omitempty"`
	// Requests are the permission requests that wait for a person.
	Requests []request `json:"requests,omitempty"`
}

// cursor is how far the transcript has been reported.
type cursor struct {
	Session transcript.SessionID `json:"session"`
	// Path is empty until the file has been found.
	Path   string `json:"path,omitempty"`
	Offset int64  `json:"offset"`
	// History is the time up to which this file's records are not reported.
	History time.Time `json:"history,omitzero"`
	// Others may have written to the file too: another process up to the offset Shared, and
	// another conversation up to the time TheirsUntil. There, only the turns of our own inputs count.
	Shared      int64     `json:"shared,omitempty"`
	TheirsUntil time.Time `json:"theirs_until,omitzero"`

	// LastRead is the newest time stamp that was read, and Confirmed when the pid file last named Session.
	// They change all the time, so they are saved only along with something else.
	LastRead  time.Time `json:"last_read,omitzero"`
	Confirmed time.Time `json:"confirmed,omitzero"`
}

func (c cursor) othersMayHaveWritten(record transcript.Record) bool {
	byAnotherProcess := record.End <= c.Shared
	byAnotherConversation := !c.TheirsUntil.IsZero() && !record.Time.After(c.TheirsUntil)
	return byAnotherProcess || byAnotherConversation
}

func decodeCheckpoint(encoded agent.Checkpoint) (checkpoint, error) {
	var c checkpoint
	if encoded == "" {
		c.Cursor.Session = terminal.NewSessionID()
		return c, nil
	}
	if err := json.Unmarshal([]byte(encoded), &c); err != nil {
		return c, fmt.Errorf("read Claude's checkpoint: %w", err)
	}
	return c, nil
}

func (c checkpoint) encode() agent.Checkpoint {
	encoded, _ := json.Marshal(c) // it holds only strings, numbers and ordinary times
	return agent.Checkpoint(encoded)
}

// essentials returns a copy of c without the fields whose change alone is not worth a commit.
func (c checkpoint) essentials() checkpoint {
	c.Cursor.LastRead = time.Time{}
	c.Cursor.Confirmed = time.Time{}
	c.Requests = slices.Clone(c.Requests)
	return c
}

// noteLeftover notes a text that Claude may have put back into its box, where it gets a new placeholder.
func (c *checkpoint) noteLeftover(text string) {
	c.Leftover = text
	c.Placeholder = ""
}

// forgetBox drops what was known of the box's content. It is called when the box is seen to be empty, just before a paste.
func (c *checkpoint) forgetBox() {
	c.OwesDraft = false // Claude itself brings the stashed draft back once our text is submitted
	c.Leftover = ""
	c.Placeholder = ""
}

// noteMode records the permission mode that was seen. An empty one means that none was, and changes nothing.
func (c *checkpoint) noteMode(mode chat.Mode) {
	if mode == "" {
		return
	}
	c.Mode = mode
	if mode != chat.ModePlan {
		c.ModeBeforePlan = ""
	}
}

func (c checkpoint) hasProcess() bool { return c.Terminal.Pane.ID != "" }
