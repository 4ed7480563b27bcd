package chat

// These are only in the posts and cards that an earlier release has stored.
const (
	SayAllowAlways    Say = "allow_always"
	SayAlwaysCommand  Say = "always_command"
	SayAlwaysFile     Say = "always_file"
	SayAlwaysTool     Say = "always_tool"
	SayAskTool        Say = "ask_tool"
	SayElsewhere      Say = "elsewhere"
	SayFeedback       Say = "feedback"
	SayListRow        Say = "list_row"
	SayReason         Say = "reason"
	SayStatus         Say = "status"
	SayTooManyRunning Say = "too_many_running"
	SayUnknown        Say = "unknown"
)
