// Package hook holds the hooks that botmux gives Claude Code: how they get into
// its settings, what Claude tells them, and what they answer.
package hook

import (
	"encoding/json"
	"time"

	"github.com/botmux/botmux/internal/transcript"
)

// Event says why Claude calls a hook.
type Event string

// The hooks that botmux has.
const (
	PermissionRequest Event = "PermissionRequest"
	SessionStart      Event = "SessionStart"
	MessageDisplay    Event = "MessageDisplay" // a line of text was written
	PromptSubmit      Event = "UserPromptSubmit"
	PromptExpansion   Event = "UserPromptExpansion" // a skill was typed
)

// Call is what Claude writes to a hook's standard input.
type Call struct {
	Event   Event                `json:"hook_event_name"`
	Session transcript.SessionID `json:"session_id"`
	// Dir is where the tool would run. It follows a "cd" in the shell.
	Dir    string          `json:"cwd,omitempty"`
	Source string          `json:"source,omitempty"`
	Tool   string          `json:"tool_name,omitempty"`
	Input  json.RawMessage `json:"tool_input,omitempty"`
	Prompt string          `json:"prompt,omitempty"`
	// Mode is the permission mode. Suggestions are changes that would spare the person such a question in future.
	Mode        string   `json:"permission_mode,omitempty"`
	Suggestions []Update `json:"permission_suggestions,omitempty"`
	// Delta is the piece with this Index of the text of a Message. Final marks the last piece.
	Message string `json:"message_id,omitempty"`
	Index   int    `json:"index,omitempty"`
	Delta   string `json:"delta,omitempty"`
	Final   bool   `json:"final,omitempty"`
	// Subagent and SubagentType are empty if Claude itself calls.
	Subagent     transcript.TaskID `json:"agent_id,omitempty"`
	SubagentType string            `json:"agent_type,omitempty"`
	// Called is when the hook started. Our hook adds it, because the call may reach the daemon much later.
	Called time.Time `json:"botmux_called"`
}

// Cleared reports whether the call names the new session after a /clear, which the pid file of an older
// Claude does not. Other session starts prove nothing: they may come from a second Claude that ours has
// launched, and that has no pid file yet.
func (h Call) Cleared() bool {
	return h.Event == SessionStart && h.Source == "clear" && h.Session.Valid()
}

// AwaitsContext reports whether Claude waits to be told more about a prompt.
func (h Call) AwaitsContext() bool { return h.Event == PromptSubmit || h.Event == PromptExpansion }

// NoReason is what the model is told of a denial that came with no words.
const NoReason = "The user said no."

// Decision answers a call. For a PermissionRequest, the zero value leaves the answer to the dialog in the terminal.
type Decision struct {
	// Context is what the model is told beside a prompt. The other fields are for a PermissionRequest.
	Context  string   `json:"context,omitempty"`
	Behavior Behavior `json:"behavior,omitempty"`
	// Message tells the model why it was denied.
	Message string `json:"message,omitempty"`
	// Input replaces the tool's input. Claude needs it to accept the answer to a question or the approval of a plan.
	Input json.RawMessage `json:"updatedInput,omitempty"`
	// Updates change what Claude may do from now on.
	Updates []Update `json:"updatedPermissions,omitempty"`
}

// Behavior says whether the tool may run.
type Behavior string

// The behaviors.
const (
	Allow Behavior = "allow"
	Deny  Behavior = "deny"
)

// Output is what the hook for an event prints for Claude.
func (d Decision) Output(event Event) ([]byte, error) {
	var output struct {
		Specific struct {
			Event    Event     `json:"hookEventName"`
			Decision *Decision `json:"decision,omitempty"`
			Context  string    `json:"additionalContext,omitempty"`
		} `json:"hookSpecificOutput"`
	}
	output.Specific.Event = event
	switch {
	case d.Context != "":
		output.Specific.Context = d.Context
	case d.Behavior != "":
		output.Specific.Decision = &d
	default:
		return nil, nil
	}
	return json.Marshal(output)
}
