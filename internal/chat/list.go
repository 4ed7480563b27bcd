package chat

import "time"

// PageSize is how many sleeping conversations one page of a list has.
const PageSize = 10

// ListQuery asks for one page of the open conversations. The first page has all that
// are awake. Those that are asleep follow page by page, from the one that was used last.
type ListQuery struct {
	// Chat is empty for all chats.
	Chat ChatID
	// Page counts from 1.
	Page int
}

// List is one page of the open conversations.
type List struct {
	Conversations []Summary
	// More counts those on later pages.
	More int
}

// Summary describes an open conversation.
type Summary struct {
	ID      ConversationID
	Chat    ChatID
	Title   string
	State   State
	Workdir string
	Active  time.Time
}
