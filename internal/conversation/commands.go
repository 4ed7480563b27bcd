package conversation

import (
	"slices"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/conversation/notice"
)

// runCommands carries out the commands that are not handed to the agent.
func runCommands(s *step) {
	isWaitingCommand := func(i Input) bool { return i.isWaiting() && i.isCommand() }
	// Immediate commands keep their order, but none waits for one that is known to be slow.
	mayRunImmediate := true
	for _, command := range s.inputs().all(isWaitingCommand) {
		switch {
		case s.process().isEnding():
			return
		case command.isQueued() && isBehindAgentCommand(s, command): // it is for the next agent
		case slices.Contains(s.traits().Lacks, command.verb()):
			s.refuse(command, chat.SayLacksCommand, chat.Text(command.verb()))
		case command.isQueued():
			runQueuedCommand(s, command)
		case mayRunImmediate:
			runImmediateCommand(s, command)
			isSlow := command.ToldHold != "" || s.awaitsErrand()
			mayRunImmediate = !command.isOpen() || isSlow
		}
	}
}

// runImmediateCommand leaves the command open if it has to wait a moment.
func runImmediateCommand(s *step, command *Input) {
	switch command.verb() {
	case chat.VerbStatus:
		showStatus(s, command)
	case chat.VerbScreen:
		showScreen(s, command)
	case chat.VerbDiff:
		showChanges(s, command)
	case chat.VerbGet:
		sendFile(s, command)
	case chat.VerbCommands:
		listSkills(s, command)
	case chat.VerbRename:
		rename(s, command)
	case chat.VerbReopen:
		s.refuse(command, chat.SayStillOpen)
	case chat.VerbStop:
		runStop(s, command)
	case chat.VerbRestart:
		runRestart(s, command)
	case chat.VerbDetach:
		runDetach(s, command)
	case chat.VerbClose:
		closeConversation(s, command)
	default:
		s.refuse(command, chat.SayLacksCommand, chat.Text(command.verb()))
	}
}

// runRestart is /restart.
func runRestart(s *step, command *Input) {
	if s.record().Adopted {
		s.refuse(command, chat.SayNotManaged)
		return
	}
	s.process().restart(s.now)
	s.process().wake(s.now)
	s.reply(command, chat.Obeyed, chat.Notice(chat.SayRestarting))
}

// runDetach is /detach.
func runDetach(s *step, command *Input) {
	if !s.record().Adopted {
		s.refuse(command, chat.SayNotAdopted)
		return
	}
	closeConversation(s, command)
}

// closeConversation is /close and /detach. Messages written before it are
// refused. Those written after it go back to the front once the process is gone.
func closeConversation(s *step, command *Input) {
	for _, input := range s.inputs().all(isWaitingMessage) {
		if input == command {
			break
		}
		s.refuse(input, chat.SayEnded)
	}
	s.process().enter(Closing, s.now)
	s.record().Active = s.now
	if s.record().Adopted {
		s.reply(command, chat.Obeyed, chat.Notice(chat.SayDetached))
	} else {
		s.offerShortcuts(command, chat.Obeyed, notice.Closed())
	}
}

// runQueuedCommand refuses a command with bad arguments, and carries out one that needs no agent.
func runQueuedCommand(s *step, command *Input) {
	isNext := nextInput(s) == command
	switch verb, args := command.verb(), command.Content.Command.Args; {
	case isModeCommand(*command):
		runModeCommand(s, command)
	case verb == chat.VerbModel:
		runModelCommand(s, command)
	case verb == chat.VerbAgent:
		runAgentCommand(s, command)
	case verb == chat.VerbResume:
		runResume(s, command)
	case verb == chat.VerbRewind && !command.Content.From.MayApprove(): // only they could answer its dialogs
		s.refuse(command, chat.SayOwnersOnly)
	case verb == chat.VerbCd && s.record().Adopted && s.traits().RestartsToMove:
		s.refuse(command, chat.SayCannotMove)
	case verb == chat.VerbClear && isTerminalUnknown(s):
		s.refuse(command, chat.SayCannotClear)
	case verb == chat.VerbCd && args == "":
		s.refuse(command, chat.SayUsageCd)
	case verb == chat.VerbCd && isNext: // its path is relative to where earlier commands lead
		changeDirectory(s, command)
	}
}

// needsAgent reports whether a queued input is handed to the agent, or is carried out by runQueuedCommand.
func needsAgent(s *step, input *Input) bool {
	switch input.verb() {
	case chat.VerbModel:
		return s.record().Adopted
	case chat.VerbCd:
		return s.process().exists()
	case chat.VerbMode:
		return wantedMode(input) != ""
	case chat.VerbResume, chat.VerbAgent:
		return false
	default:
		return true
	}
}

// isQuiet reports whether the agent has no turn running and none of our inputs.
func isQuiet(s *step) bool {
	report := s.seen.Agent
	return report.Activity != agent.Working && report.Turn == nil && !s.inputs().has(Input.isWithAgent)
}

// finishCommand is for a command that the agent has carried out.
// A skill runs in a turn, so one that ends as a command does has failed.
func finishCommand(s *step, command *Input, done agent.Event) {
	if skill := command.Content.Skill; skill != "" {
		s.offerResend(command, chat.Refused, notice.SkillFailed(skill, done.Text))
		return
	}
	if command.verb() == chat.VerbModel {
		endLimit(s)
	}
	if command.verb() == chat.VerbCompact || command.verb() == chat.VerbRewind {
		s.record().Usage.Tokens = 0
	}
	reply := notice.CommandDone(command.Content.Command, done)
	hasInstructions := command.verb() == chat.VerbCompact && command.Content.Command.Args != ""
	if hasInstructions && done.Succeeded && s.traits().CompactsWithoutInstructions {
		reply = reply.Add(chat.SayInstructionsUnused)
	}
	s.reply(command, chat.Obeyed, reply)
}
