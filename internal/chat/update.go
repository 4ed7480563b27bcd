package chat

// UpdateKey identifies an update for ever, so that a front applies it once.
type UpdateKey string

// Update is what one commit of a host has to tell the front about one
// conversation. The front applies all of it or none.
type Update struct {
	Key          UpdateKey      `json:"key"`
	Conversation ConversationID `json:"conversation"`
	// Agent is the one that the conversation has now. It is empty if that never opened.
	Agent AgentName `json:"agent,omitempty"`

	Posts []Post `json:"posts,omitempty"`
	// Cards are the new cards among the posts. ClosedCards take no more clicks.
	Cards       []Card   `json:"cards,omitempty"`
	ClosedCards []CardID `json:"closed_cards,omitempty"`

	// Results are the messages that have ended, or that run after all.
	Results []Result `json:"results,omitempty"`
	// Fetch asks for the extras of these messages.
	Fetch []InputKey `json:"fetch,omitempty"`
	// Returned are messages that came after the conversation's end. The front routes them anew.
	Returned []InputKey `json:"returned,omitempty"`
	// Ending is set if the conversation is over.
	Ending Ending `json:"ending,omitempty"`
}

// IsEmpty reports whether there is nothing to tell.
func (u Update) IsEmpty() bool {
	entries := len(u.Posts) + len(u.Cards) + len(u.ClosedCards) + len(u.Results) + len(u.Fetch) + len(u.Returned)
	return entries == 0 && u.Ending == ""
}

// Result is a message's outcome. An empty outcome takes back an earlier one: the message has turned up, and runs.
type Result struct {
	Input   InputKey `json:"input"`
	Outcome Outcome  `json:"outcome,omitempty"`
	// Answer is the agent's, if the message is a caller's. A person reads theirs in the thread.
	Answer string `json:"answer,omitempty"`
}

// Ending says how a conversation is over.
type Ending string

// The endings.
const (
	EndingClosed Ending = "closed"
	// EndingExpired is that of a conversation which closed itself, since nobody used it. Its thread has not been told.
	EndingExpired Ending = "expired"
	// EndingNeverOpened leaves the thread as if there had been no conversation, as after a refused /new.
	EndingNeverOpened Ending = "never_opened"
)
