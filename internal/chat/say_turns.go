package chat

// How a turn ended.
const (
	SayNoAnswer     Say = "no_answer"
	SayInterrupted  Say = "interrupted"
	SayThrottled    Say = "throttled"
	SayFailed       Say = "failed"
	SayAdviceRetry  Say = "advice_retry"
	SayAdviceSignIn Say = "advice_sign_in"
	SayAdviceOther  Say = "advice_other"
	SayAtTerminal   Say = "at_terminal"
	SayAfterTask    Say = "after_task"
	SayByItself     Say = "by_itself"
	SayContinue     Say = "continue"
	SayEarlierText  Say = "earlier_text"
	SayForYou       Say = "for_you"
)
