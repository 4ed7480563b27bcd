package chat

// Messages that did not reach Claude.
const (
	SayUnconfirmed    Say = "unconfirmed"
	SayWithdrawn      Say = "withdrawn"
	SayBlocked        Say = "blocked"
	SayLost           Say = "lost"
	SayLostForGood    Say = "lost_for_good"
	SayTooOld         Say = "too_old"
	SayOvertaken      Say = "overtaken"
	SayRecalled       Say = "recalled"
	SayTooLong        Say = "too_long"
	SayTooManyWaiting Say = "too_many_waiting"
	SayTooManyRunning Say = "too_many_running" // only in posts that an earlier release has stored
	SayUnsupported    Say = "unsupported"
	SayUnread         Say = "unread"
	SayAsFile         Say = "as_file"
	SayEmpty          Say = "empty"
	SayMislaid        Say = "mislaid"
	SayRecallTooLate  Say = "recall_too_late"
	SayStopWithdrew   Say = "stop_withdrew"
	SaySendAgain      Say = "send_again"
)
