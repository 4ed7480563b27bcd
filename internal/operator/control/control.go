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
	"context"
	"encoding/json"
	"fmt"
	"net/http"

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

// Note is what botmux send hands over. Its paths are absolute.
type Note struct {
	Text   string   `json:"text,omitempty"`
	Files  []string `json:"files,omitempty"`
	Images []string `json:"images,omitempty"`
}

const maxRequestMB = 32

var errTooLarge = fmt.Errorf("the request is unreadable, or larger than %d MB", maxRequestMB)
