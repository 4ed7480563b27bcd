package chat

// What programs ask.
const (
	SayAskedByCaller     Say = "asked_by_caller"
	SayAskedLocally      Say = "asked_locally"
	SayPrompt            Say = "prompt"
	SayMoreNotShown      Say = "more_not_shown"
	SaySeeThread         Say = "see_thread"
	SayUnposted          Say = "unposted"
	SayNotCallersProject Say = "not_callers_project"
)
