// Package api is the HTTP side of what programs ask: POST /v1/messages and GET /v1/messages/{id}.
// The same routes serve http.listen, where a caller shows its key, and the local socket, for botmux ask.
// docs/openapi.yaml describes them.
package api

import (
	"strings"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/store"
)

const (
	path      = "/v1/messages"
	keyHeader = "Idempotency-Key"
	// longestWait bounds one call's wait for an outcome.
	longestWait = time.Hour
	// maxBodyKB leaves room for the longest text, even if JSON escapes all of it.
	maxBodyKB = 1024
)

// NewMessage is the body of a POST.
type NewMessage struct {
	Text         string              `json:"text"`
	Chat         chat.ChatID         `json:"chat,omitempty"`
	Project      string              `json:"project,omitempty"`
	Conversation chat.ConversationID `json:"conversation,omitempty"`
}

// State says whether a message has its outcome.
type State string

// The states.
const (
	Pending State = "pending"
	Done    State = "done"
)

// Message is what has become of a NewMessage so far.
type Message struct {
	ID    chat.RequestID `json:"id"`
	State State          `json:"state"`
	// Conversation is empty until Lark has taken the post that shows the message.
	Conversation chat.ConversationID `json:"conversation,omitempty"`
	Outcome      chat.Outcome        `json:"outcome,omitempty"`
	Answer       string              `json:"answer,omitempty"`
	// Reason is what the thread was told of an outcome other than an answer.
	Reason string `json:"reason,omitempty"`
}

// failure is the body of a response with an error status.
type failure struct {
	Error string `json:"error"`
}

// describe turns a stored request into the API's Message. phrase puts its notice into the configured language.
func describe(request store.Request, phrase func(chat.AgentName, chat.Phrase) string) Message {
	message := Message{ID: request.ID, State: Done, Conversation: request.Conversation, Outcome: request.Outcome, Answer: request.Answer}
	if request.Outcome == "" {
		message.State = Pending
	}
	var sentences []string
	for _, block := range request.Notice.Blocks {
		if block.Phrase.Say != "" {
			sentences = append(sentences, phrase(request.Notice.Agent, block.Phrase))
		}
	}
	message.Reason = strings.Join(sentences, " ")
	return message
}
