package appserver

import (
	"encoding/json"

	"github.com/botmux/botmux/internal/agent/codex/rollout"
)

// Method names a call, a request or a notification.
type Method string

// The notifications that botmux reads. All clients get those about a thread as a whole.
// The others, and the requests, go to the clients that have started or resumed the thread.
const (
	ThreadStarted  Method = "thread/started"
	StatusChanged  Method = "thread/status/changed"
	ThreadClosed   Method = "thread/closed"
	ThreadReverted Method = "thread/reverted"

	SettingsUpdated Method = "thread/settings/updated"
	TurnStarted     Method = "turn/started"
	TurnCompleted   Method = "turn/completed"
	TodosUpdated    Method = "turn/plan/updated"
	ItemStarted     Method = "item/started"
	ItemCompleted   Method = "item/completed"
	TextAdded       Method = "item/agentMessage/delta"
	RequestResolved Method = "serverRequest/resolved"
)

// The requests that wait for a person. Every client of the thread gets them, and the first answer counts.
const (
	ApproveCommand     Method = "item/commandExecution/requestApproval"
	ApprovePatch       Method = "item/fileChange/requestApproval"
	ApprovePermissions Method = "item/permissions/requestApproval"
	AskUser            Method = "item/tool/requestUserInput"
	AskForServer       Method = "mcpServer/elicitation/request"
)

// RequestID is the id of a call as JSON, which may be a number or a string. Each server counts its own from 0.
type RequestID string

// MarshalJSON implements json.Marshaler.
func (id RequestID) MarshalJSON() ([]byte, error) { return []byte(id), nil }

// UnmarshalJSON implements json.Unmarshaler.
func (id *RequestID) UnmarshalJSON(data []byte) error {
	*id = RequestID(data)
	return nil
}

// Message is a notification or a request from the server.
type Message struct {
	Method Method
	// ID is empty for a notification.
	ID RequestID
	Params
}

func newMessage(f frame) Message {
	message := Message{Method: f.Method, ID: f.ID}
	_ = decodeLeniently(f.Params, &message.Params) // a message with none has only its method
	return message
}

// Params has the fields of all the messages that botmux reads.
type Params struct {
	ThreadID rollout.ThreadID
	TurnID   rollout.TurnID
	ItemID   rollout.ItemID

	Thread         Thread    // of ThreadStarted
	Status         Status    // of StatusChanged
	ThreadSettings Settings  // of SettingsUpdated
	Turn           Turn      // of TurnStarted and TurnCompleted
	Plan           []Todo    // of TodosUpdated
	Item           Item      // of ItemStarted and ItemCompleted
	Delta          string    // of TextAdded
	RequestID      RequestID // of RequestResolved

	// Reason is the model's, for a request to approve something.
	Reason string
	// These are of ApproveCommand.
	Kind                                          ApprovalKind
	Command, Cwd                                  string
	NetworkApprovalContext, AdditionalPermissions json.RawMessage
	// GrantRoot is a directory that ApprovePatch asks to write to from now on.
	GrantRoot   string
	Permissions json.RawMessage // of ApprovePermissions
	Questions   []Question      // of AskUser
	// These are of AskForServer.
	ServerName, Mode, URL string
	Text                  string `json:"message"`
	// Title and Description stand in the place of Text if the server wants the person to prove who they are.
	Title, Description string
	RequestedSchema    struct{ Properties map[string]json.RawMessage }
	Meta               json.RawMessage `json:"_meta"`
}

// ApprovalKind says what an ApproveCommand is for: a command, or something else such as input for one that runs already.
type ApprovalKind string

// StartsCommand reports whether the request is an ordinary one, to start a command. An older Codex names no kind.
func (k ApprovalKind) StartsCommand() bool { return k == "command" || k == "" }

// Todo is one line of the model's task list.
type Todo struct{ Step, Status string }

// Question is one that the model asks in Plan mode.
type Question struct {
	ID, Question string
	IsSecret     bool
	Options      []struct{ Label, Description string }
}
