package chat

// Choosing an agent, and what one cannot do.
const (
	SayRowOfAgent    Say = "row_of_agent"
	SayWithAgent     Say = "with_agent"
	SayWhichAgent    Say = "which_agent"
	SayOnlyAgent     Say = "only_agent"
	SayUseAgent      Say = "use_agent"
	SayFreshSession  Say = "fresh_session"
	SayAgentSwitched Say = "agent_switched"
	SaySameAgent     Say = "same_agent"
	SayUsageAgent    Say = "usage_agent"
	SayAgentAdopted  Say = "agent_adopted"
	SayHelpAgents    Say = "help_agents"

	SayNotInstalled       Say = "not_installed"
	SayNoAgentChoice      Say = "no_agent_choice"
	SayIncompatible       Say = "incompatible"
	SayLacksCommand       Say = "lacks_command"
	SayInstructionsUnused Say = "instructions_unused"
	SayLacksMode          Say = "lacks_mode"
	SayCannotClear        Say = "cannot_clear"
	SayAgentRefused       Say = "agent_refused"
	SayOpenElsewhere      Say = "open_elsewhere"
	SayTerminalUnknown    Say = "terminal_unknown"
	SayCannotMove         Say = "cannot_move"
)
