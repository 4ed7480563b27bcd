package chat

// What a conversation is doing.
const (
	SayStatusState     Say = "status_state"
	SayStatusQueued    Say = "status_queued"
	SayStatusDirectory Say = "status_directory"
	SayStatusBranch    Say = "status_branch"
	SayStatusAgent     Say = "status_agent"
	SayStatusModel     Say = "status_model"
	SayDefaultModel    Say = "default_model"
	SayStatusMode      Say = "status_mode"
	SayStatusContext   Say = "status_context"
	SayNoContextYet    Say = "no_context_yet"
	SayStatusMachine   Say = "status_machine"
	SayStatusAttach    Say = "status_attach"
	SayStateAsleep     Say = "state_asleep"
	SayStateStarting   Say = "state_starting"
	SayStateIdle       Say = "state_idle"
	SayStateWorking    Say = "state_working"
	SayStateWaiting    Say = "state_waiting"
	SayStateBroken     Say = "state_broken"
	SayStateLimited    Say = "state_limited"
	SayStateBackground Say = "state_background"
)
