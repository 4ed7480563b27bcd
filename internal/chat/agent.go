package chat

// AgentName names a kind of coding agent, as the configuration and the commands write it.
type AgentName string

// The agents.
const (
	Claude AgentName = "claude"
	Codex  AgentName = "codex"
)

// AgentNames are all that botmux can drive, in the order in which they are offered.
var AgentNames = []AgentName{Claude, Codex}

var agentTitles = map[AgentName]string{Claude: "Claude", Codex: "Codex"}

// Title is the name as a sentence has it.
func (a AgentName) Title() string { return agentTitles[a] }
