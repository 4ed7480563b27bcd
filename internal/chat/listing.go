package chat

import "time"

// ListingQuery asks for the conversations that the console lists, open or closed.
type ListingQuery struct {
	// Only asks for this one conversation.
	Only ConversationID `json:"only,omitempty"`
	// Limit is how many of the latest open ones are wanted, and how many of the latest
	// closed ones. Those that are awake come in any case. With 0, all are wanted.
	Limit int `json:"limit,omitempty"`
}

// Listing describes a conversation for the console.
type Listing struct {
	ID    ConversationID `json:"id"`
	Title string         `json:"title"`
	Agent AgentName      `json:"agent,omitempty"`
	// Person started it. That may be a caller, or the maker of a schedule.
	Person Person `json:"person"`
	// Project is the name of its project, or else that of its directory.
	Project string `json:"project"`
	Workdir string `json:"workdir"`
	// Machine is set by the front, in a fleet.
	Machine string `json:"machine,omitempty"`
	State   State  `json:"state"`
	// Hold is why a message does not move, if the state is Held.
	Hold HoldReason `json:"hold,omitempty"`
	// NeedsSomeone says that it will not go on until a person does something.
	NeedsSomeone bool      `json:"needs_someone"`
	Active       time.Time `json:"active"`
}

// The states that only a Listing has.
const (
	Held   State = "held" // a message does not move, and no other state says why
	Closed State = "closed"
)

// HoldReason is one of the reasons that package conversation names.
type HoldReason string

// Catalog is the listings of all machines.
type Catalog struct {
	Listings []Listing
	// Away names the machines that have not answered.
	Away []string
}

// AwayError says that a conversation's machine has given no answer.
type AwayError struct{ Machine string }

func (e *AwayError) Error() string { return e.Machine + " cannot be reached" }
