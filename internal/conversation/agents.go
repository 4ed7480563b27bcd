package conversation

import (
	"maps"
	"slices"
	"strings"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/conversation/notice"
)

// traits are those of the conversation's agent. They are zero if that is no longer installed.
func (s *step) traits() agent.Traits { return s.seen.Settings.Agents[s.record().Agent] }

func isInstalled(s *step, name chat.AgentName) bool {
	_, isThere := s.seen.Settings.Agents[name]
	return isThere
}

func installedAgents(s *step) []chat.AgentName {
	return slices.Sorted(maps.Keys(s.seen.Settings.Agents))
}

// agentsOtherThan are those that a person could choose in place of one.
func agentsOtherThan(s *step, current chat.AgentName) []chat.AgentName {
	return slices.DeleteFunc(installedAgents(s), func(name chat.AgentName) bool { return name == current })
}

// anyInstalledAgent is what a reply speaks of if it is about the machine's agents, and not the conversation's.
func anyInstalledAgent(s *step) chat.AgentName { return chat.AgentAmong(installedAgents(s)) }

// agentToName is the agent whose name fills the sentences of a reply.
func agentToName(s *step) chat.AgentName {
	if own := s.record().Agent; own != "" {
		return own
	}
	return anyInstalledAgent(s)
}

func notInstalledNotice(s *step, name chat.AgentName) chat.Reply {
	return chat.Notice(chat.SayNotInstalled, chat.Text(s.seen.Settings.Machine), chat.Text(name)).About(name)
}

// runAgentCommand is /agent.
func runAgentCommand(s *step, command *Input) {
	record, args := s.record(), soleArgument(command)
	wanted := chat.AgentCalled(args)
	switch {
	case record.Adopted:
		s.refuse(command, chat.SayAgentAdopted)
	case args == "":
		s.offerShortcuts(command, chat.Obeyed, notice.Agents(agentsOtherThan(s, record.Agent), s.seen.Settings.Machine))
	case wanted == "":
		s.refuse(command, chat.SayUsageAgent, listOfAgents(installedAgents(s)))
	case !isInstalled(s, wanted):
		s.reply(command, chat.Refused, notInstalledNotice(s, wanted))
	case nextInput(s) != command: // it waits for the messages before it
	case wanted == record.Agent:
		record.KeepsAgent = true
		s.reply(command, chat.Obeyed, chat.Notice(chat.SaySameAgent))
	case s.process().exists():
		stopAgentFor(s, command)
	case isReleased(s):
		switchAgent(s, wanted)
		record.KeepsAgent = true
		s.reply(command, chat.Obeyed, chat.Notice(chat.SayAgentSwitched))
	}
}

func listOfAgents(names []chat.AgentName) chat.Arg {
	var words []string
	for _, name := range names {
		words = append(words, string(name))
	}
	return chat.Text(strings.Join(words, ", "))
}

// isReleased reports whether the driver has nothing left of a process, so that another driver can take its place.
func isReleased(s *step) bool { return s.seen.Agent.Process.State == agent.NoProcess }

// isBehindAgentCommand reports whether an /agent waits before a command. Which agent gets the command is not known until then.
func isBehindAgentCommand(s *step, command *Input) bool {
	for _, earlier := range s.inputs().all(isWaitingInQueue) {
		if earlier == command {
			return false
		}
		if earlier.verb() == chat.VerbAgent {
			return true
		}
	}
	return false
}

// switchAgent has the next launch start another agent, in a fresh session. It forgets all that has meaning
// only to the old one: its model, its grants and its usage limit. There must be no process.
func switchAgent(s *step, name chat.AgentName) {
	withdrawContinueCard(s)
	endLimit(s)
	s.state.Grants = nil
	s.plan.Commit.DropsGrants = true
	s.plan.NewCheckpoint = true

	record := s.record()
	record.Agent = name
	record.Session = ""
	record.Checkpoint = ""
	record.Model = ""
	record.Usage = agent.Usage{}
	if !slices.Contains(s.traits().Modes, record.ChosenMode) {
		record.ChosenMode = ""
	}
	record.Mode = record.ChosenMode
}

// changesAgent reports whether a move to a place would give the conversation that place's agent.
func changesAgent(s *step, to place) bool {
	record := s.record()
	return !record.KeepsAgent && to.agent != "" && to.agent != record.Agent
}

// isTerminalUnknown reports whether botmux cannot tell which terminal shows the agent.
func isTerminalUnknown(s *step) bool { return s.record().Adopted && s.traits().AdoptsWithoutTerminal }
