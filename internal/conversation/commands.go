package conversation

import (
	"regexp"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/conversation/notice"
)

// runCommands carries out the commands that are not handed to the agent.
func runCommands(s *step) {
	isWaitingCommand := func(i Input) bool { return i.isWaiting() && i.isCommand() }
	inOrder := true // every earlier immediate command is done, or is known to be stuck
	for _, command := range s.inputs().all(isWaitingCommand) {
		switch {
		case s.process().isEnding():
			return
		case command.isQueued():
			runQueuedCommand(s, command)
		case inOrder:
			runImmediateCommand(s, command)
			inOrder = !command.isOpen() || command.ToldHold != ""
		}
	}
}

// runImmediateCommand leaves the command open if it has to wait a moment.
func runImmediateCommand(s *step, command *Input) {
	adopted := s.record().Adopted
	switch verb := command.verb(); {
	case verb == chat.VerbStatus:
		showStatus(s, command)
	case verb == chat.VerbScreen:
		showScreen(s, command)
	case verb == chat.VerbStop:
		runStop(s, command)
	case verb == chat.VerbRestart && adopted:
		s.refuse(command, chat.SayNotManaged)
	case verb == chat.VerbRestart:
		s.process().restart(s.now)
		s.process().wake(s.now)
		s.reply(command, chat.Obeyed, chat.Notice(chat.SayRestarting))
	case verb == chat.VerbDetach && !adopted:
		s.refuse(command, chat.SayNotAdopted)
	default:
		closeConversation(s, command)
	}
}

func showStatus(s *step, command *Input) {
	s.plan.Look.Terminal = true
	if !s.seen.Asked.Terminal {
		return
	}

	record := s.record()
	status := chat.Notice(chat.SayStatus,
		chat.Text(record.ID),
		chat.Text(record.Workdir),
		s.state.Status(s.now, s.seen.Agent.Activity).InWords(),
		record.Mode.InWords(),
		chat.Number(s.inputs().countBeforeTurn()),
		chat.Text("botmux attach "+record.ID),
	)
	s.reply(command, chat.Obeyed, notice.AddTasks(status, chat.SayTasks, s.seen.Agent.Tasks))
}

func showScreen(s *step, command *Input) {
	s.plan.Look.Terminal = true
	if !s.seen.Asked.Terminal {
		return
	}
	report := s.seen.Agent
	reply := chat.Reply{}.AddCode(report.Terminal.Text)
	switch {
	case report.Process.State == agent.NoProcess:
		reply = chat.Notice(chat.SayAsleep)
	case report.Process.State == agent.Exited, report.Terminal.Text == "":
		reply = chat.Notice(chat.SayNoScreen)
	case isInAnothersSession(s):
		reply = chat.Notice(chat.SayClash, chat.Text(s.seen.Destination.Holder))
	case len(report.Terminal.Keys) > 0:
		openScreen(s, ScreenInUse, command.Content.To, chat.Reply{})
		s.settle(command, chat.Obeyed)
		return
	}
	s.reply(command, chat.Obeyed, reply)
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
	done := chat.SayClosed
	if s.record().Adopted {
		done = chat.SayDetached
	}
	s.reply(command, chat.Obeyed, chat.Notice(done))
}

// modelName is one word that can be neither a flag nor a key.
var modelName = regexp.MustCompile(`^[A-Za-z0-9][\w.:/@\[\]-]{0,199}$`)

// runQueuedCommand refuses a command with bad arguments, and carries out one that needs no agent.
func runQueuedCommand(s *step, command *Input) {
	isNext := nextInput(s) == command
	switch verb, args := command.verb(), command.Content.Command.Args; {
	case isModeCommand(*command):
		runModeCommand(s, command)
	case verb == chat.VerbModel && !modelName.MatchString(args):
		s.refuse(command, chat.SayUsageModel)
	case verb == chat.VerbCd && args == "":
		s.refuse(command, chat.SayUsageCd)
	case verb == chat.VerbCd && isNext: // its path is relative to where earlier commands lead
		changeDirectory(s, command)
	case verb == chat.VerbModel && !s.record().Adopted:
		if isNext && reasonToWait(s, command) == "" {
			changeModel(s, command)
		}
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
	default:
		return true
	}
}

// changeDirectory checks where a /cd leads. With no process to tell, that is all it takes.
func changeDirectory(s *step, command *Input) {
	found, known := checkCd(s, command)
	switch {
	case !known:
	case found.Problem != "":
		s.reply(command, chat.Refused, badPathNotice(s, cdPath(command), found.Problem))
	case !needsAgent(s, command):
		s.record().ChosenDir = found.Path
		s.record().Workdir = found.Path
		s.reply(command, chat.Obeyed, chat.Notice(chat.SayMoved, chat.Text(found.Path)))
	case found.Path != command.Content.Command.Args:
		command.replaceArgs(found.Path) // the agent gets the very directory that was checked
	}
}

// changeModel restarts a managed agent with the model. The agent's own command
// could also make it the default for every later agent of this account.
func changeModel(s *step, command *Input) {
	model := command.Content.Command.Args
	s.record().Model = model
	endLimit(s)
	s.process().restart(s.now)
	s.reply(command, chat.Obeyed, chat.Notice(chat.SayModelSet, chat.Text(model)))
}

// isQuiet reports whether the agent has no turn running and none of our inputs.
func isQuiet(s *step) bool {
	report := s.seen.Agent
	return report.Activity != agent.Working && report.Turn == nil && !s.inputs().has(Input.isWithAgent)
}
