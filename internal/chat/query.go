package chat

import "encoding/json"

// Query is a question from the front to a host, which changes nothing there. One of its fields is set.
type Query struct {
	List *ListQuery `json:"list,omitempty"`
	// Adoptable asks for the running agents at this target of /adopt, or for all if it is empty.
	Adoptable *string `json:"adoptable,omitempty"`
	// Stream is a read of a conversation's stream, in the words of package convstream.
	Stream json.RawMessage `json:"stream,omitempty"`

	// These are the console's. Screen asks what the terminal of a conversation shows.
	Listings *ListingQuery  `json:"listings,omitempty"`
	Excerpt  *ExcerptQuery  `json:"excerpt,omitempty"`
	Screen   ConversationID `json:"screen,omitempty"`
}

// Answer has the field set that its query had.
type Answer struct {
	List      List            `json:"list,omitzero"`
	Adoptable []Adoptable     `json:"adoptable,omitempty"`
	Stream    json.RawMessage `json:"stream,omitempty"`
	Listings  []Listing       `json:"listings,omitempty"`
	Excerpt   Excerpt         `json:"excerpt,omitzero"`
	Screen    Screen          `json:"screen,omitzero"`
}
