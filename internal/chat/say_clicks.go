package chat

// What someone who presses a button is told.
const (
	SayClickTaken      Say = "click_taken"
	SayClickDenied     Say = "click_denied"
	SayOnlyOwners      Say = "only_owners"
	SayOnlyNamedOwners Say = "only_named_owners"
	SayOnlySender      Say = "only_sender"
	SayNotLetIn        Say = "not_let_in"
	SayClickSpent      Say = "click_spent"
	SayClickIncomplete Say = "click_incomplete"
	SayClickFailed     Say = "click_failed"
)
