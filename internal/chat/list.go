package chat

import "time"

// PageSize is how many sleeping conversations one page of a list has.
const PageSize = 10

// ListQuery asks for one page of the open conversations. The first page has all that
// are awake. Those that are asleep follow page by page, from the one that was used last.
type ListQuery struct {
	// Chat is empty for all chats.
	Chat ChatID `json:"chat,omitempty"`
	// Page counts from 1. With 0, there are no pages: the list has every conversation of every chat.
	Page int `json:"page"`
}

// List is one page of the open conversations.
type List struct {
	Conversations []Summary `json:"conversations"`
	// More counts those on later pages.
	More int `json:"more,omitempty"`
}

// Summary describes an open conversation.
type Summary struct {
	ID      ConversationID `json:"id"`
	Chat    ChatID         `json:"chat"`
	Agent   AgentName      `json:"agent,omitempty"`
	Title   string         `json:"title,omitempty"`
	State   State          `json:"state"`
	Workdir string         `json:"workdir"`
	Active  time.Time      `json:"active"`
	Adopted bool           `json:"adopted,omitempty"`
	// Place is what people call Workdir. Only a List has it, and not one from an earlier release.
	Place string `json:"place,omitempty"`
}
