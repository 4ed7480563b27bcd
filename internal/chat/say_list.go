package chat

// The list of conversations.
const (
	SayNoneOpen  Say = "none_open"
	SayListRow   Say = "list_row"
	SayListMore  Say = "list_more"
	SayListOver  Say = "list_over"
	SayUsageList Say = "usage_list"
)
