package chat

// What someone who presses a button is told.
const (
	SayClickTaken      Say = "click_taken"
	SayClickDenied     Say = "click_denied"
	SayClickSpent      Say = "click_spent"
	SayClickIncomplete Say = "click_incomplete"
	SayClickFailed     Say = "click_failed"
)
