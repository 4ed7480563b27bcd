package chat

// The list of conversations.
const (
	SayNoneOpen     Say = "none_open"
	SayListEntry    Say = "list_entry"
	SayListNeedsYou Say = "list_needs_you"
	SayListOthers   Say = "list_others"
	SayListMore     Say = "list_more"
	SayListOver     Say = "list_over"
	SayUsageList    Say = "usage_list"
)
