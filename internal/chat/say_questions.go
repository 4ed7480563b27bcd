package chat

// The cards of Claude's questions.
const (
	SayAskTool       Say = "ask_tool"
	SayAskQuestion   Say = "ask_question"
	SayAskPlan       Say = "ask_plan"
	SayAskDialog     Say = "ask_dialog"
	SayAllow         Say = "allow"
	SayAllowAlways   Say = "allow_always"
	SayAlwaysCommand Say = "always_command"
	SayAlwaysFile    Say = "always_file"
	SayAlwaysTool    Say = "always_tool"
	SayDeny          Say = "deny"
	SayReason        Say = "reason"
	SayApprove       Say = "approve"
	SayKeepPlanning  Say = "keep_planning"
	SayFeedback      Say = "feedback"
	SayOwnAnswer     Say = "own_answer"
	SaySend          Say = "send"
	SayEscape        Say = "escape"
	SayChose         Say = "chose"
	SayElsewhere     Say = "elsewhere"
	SayOutdated      Say = "outdated"
	SayAskedBy       Say = "asked_by"
	SayWordsFor      Say = "words_for"
	SayUseKeys       Say = "use_keys"
)
