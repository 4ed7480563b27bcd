package chat

import (
	"cmp"
	"slices"
	"strings"
)

// AgentName names a kind of coding agent, as the configuration and the commands write it.
type AgentName string

// The agents.
const (
	Claude AgentName = "claude"
	Codex  AgentName = "codex"
)

// AnyAgent is for a reply that could be about any of several agents.
const AnyAgent AgentName = "any"

// AgentNames are all that botmux can drive, in the order in which they are offered.
var AgentNames = []AgentName{Claude, Codex}

var agentTitles = map[AgentName]string{Claude: "Claude", Codex: "Codex"}

// Title is the name as a sentence has it.
func (a AgentName) Title() string { return cmp.Or(agentTitles[a], string(a)) }

// AgentCalled returns the agent that a word names, in any case, or "".
func AgentCalled(word string) AgentName {
	if name := AgentName(strings.ToLower(word)); slices.Contains(AgentNames, name) {
		return name
	}
	return ""
}

// AgentsCalled is AgentCalled for each of the names that a configuration gives.
func AgentsCalled(words []string) []AgentName {
	var names []AgentName
	for _, word := range words {
		names = append(names, AgentCalled(word))
	}
	return names
}

// AgentAmong returns the agent if all of these are the same one, and else AnyAgent.
func AgentAmong(agents []AgentName) AgentName {
	differsFromFirst := func(other AgentName) bool { return other != agents[0] }
	if len(agents) == 0 || slices.ContainsFunc(agents, differsFromFirst) {
		return AnyAgent
	}
	return agents[0]
}

// LabelRow puts the agent's name before a row of a list, unless the whole list is about that agent.
// A row with no agent is from a release that can drive only Claude.
func (a AgentName) LabelRow(row Phrase, listIsAbout AgentName) Phrase {
	agent := cmp.Or(a, Claude)
	if agent == listIsAbout {
		return row
	}
	return SayRowOfAgent.With(Text(agent.Title()), Arg{Phrase: row})
}
