package chat

// The process and its session.
const (
	SayDied         Say = "died"
	SayNoStart      Say = "no_start"
	SayExited       Say = "exited"
	SayEnded        Say = "ended"
	SayExpired      Say = "expired"
	SayExpiredAnew  Say = "expired_anew"
	SayUnreadable   Say = "unreadable"
	SayAmbiguous    Say = "ambiguous"
	SayClash        Say = "clash"
	SayHistoryGone  Say = "history_gone"
	SayQuestionLeft Say = "question_left"
	SayBroken       Say = "broken"
)
