package chat

// What a conversation is doing.
const (
	SayStatus          Say = "status"
	SayUnknown         Say = "unknown"
	SayStateAsleep     Say = "state_asleep"
	SayStateStarting   Say = "state_starting"
	SayStateIdle       Say = "state_idle"
	SayStateWorking    Say = "state_working"
	SayStateWaiting    Say = "state_waiting"
	SayStateBroken     Say = "state_broken"
	SayStateLimited    Say = "state_limited"
	SayStateBackground Say = "state_background"
)
