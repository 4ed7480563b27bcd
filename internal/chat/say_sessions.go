package chat

// Earlier sessions, closed conversations, and titles.
const (
	SayResumeWhich     Say = "resume_which"
	SaySessionRow      Say = "session_row"
	SayDeskSessionRow  Say = "desk_session_row"
	SayResumeButton    Say = "resume_button"
	SayNoSessions      Say = "no_sessions"
	SaySessionsOutside Say = "sessions_outside"
	SayDeskInPrivate   Say = "desk_in_private"
	SayNoSuchSession   Say = "no_such_session"
	SaySessionInUse    Say = "session_in_use"
	SayTryAgain        Say = "try_again"
	SayResumeAdopted   Say = "resume_adopted"
	SayResumed         Say = "resumed"

	SayReopenButton    Say = "reopen_button"
	SayReopened        Say = "reopened"
	SayNothingToReopen Say = "nothing_to_reopen"
	SayStillOpen       Say = "still_open"
	SayReopenAdopted   Say = "reopen_adopted"
	SayReopenTaken     Say = "reopen_taken"

	SayUsageRename Say = "usage_rename"
	SayRenamed     Say = "renamed"
	SayUntitled    Say = "untitled"
)
