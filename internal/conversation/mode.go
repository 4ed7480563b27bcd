package conversation

import (
	"slices"
	"strings"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/conversation/notice"
)

// modesByName has the words that people use for each mode, in lower case and without spaces or dashes.
var modesByName = map[string]chat.Mode{
	"plan": chat.ModePlan, "规划": chat.ModePlan, "计划": chat.ModePlan,
	"manual": chat.ModeManual, "default": chat.ModeManual, "手动": chat.ModeManual, "手动确认": chat.ModeManual,
	"edits": chat.ModeEdits, "edit": chat.ModeEdits, "acceptedits": chat.ModeEdits, "编辑": chat.ModeEdits, "自动接受编辑": chat.ModeEdits,
	"auto": chat.ModeAuto, "自动": chat.ModeAuto,
}

var modeNameCleaner = strings.NewReplacer(" ", "", "-", "", "_", "", "mode", "", "模式", "")

func isModeCommand(i Input) bool { return i.verb() == chat.VerbMode || i.verb() == chat.VerbPlan }

// wantedMode is the mode that a /mode or a /plan asks for. It is empty if it names none.
func wantedMode(command *Input) chat.Mode {
	if command.verb() == chat.VerbPlan {
		return chat.ModePlan
	}
	return modesByName[modeNameCleaner.Replace(strings.ToLower(command.Content.Command.Args))]
}

// followMode notes the agent's mode. Once that has changed, in whatever way, the next launch gets the new one.
// A conversation whose mode has never changed is launched with the operator's setting of the day.
func followMode(s *step) {
	record, mode := s.record(), s.seen.Agent.Mode
	if mode == "" || mode == record.Mode || s.process().Phase == Restarting {
		return
	}
	hasChanged := record.Mode != ""
	record.Mode = mode
	switch {
	case !slices.Contains(s.traits().Modes, mode):
		record.ChosenMode = ""
	case hasChanged:
		record.ChosenMode = mode
	}
}

// runModeCommand is /mode and /plan.
func runModeCommand(s *step, command *Input) {
	wanted := wantedMode(command)
	isRunning := s.process().takesInput() && s.seen.Agent.Process.State == agent.Running
	isDue := nextInput(s) == command && isRunning && reasonToWait(s, command) == ""
	switch {
	case !isInstalled(s, s.record().Agent):
		s.reply(command, chat.Refused, notInstalledNotice(s, s.record().Agent))
		return
	case wanted == "" && command.Content.Command.Args != "":
		s.refuse(command, chat.SayUsageMode)
		return
	case wanted != "" && !slices.Contains(s.traits().Modes, wanted):
		s.reply(command, chat.Refused, chat.Notice(chat.SayLacksMode, wanted.InWords()).Add(chat.SayUsageMode))
		return
	case wanted != "" && !isDue:
		return
	}
	s.plan.Look.Terminal = true // the mode may have been changed there
	switch current := s.record().Mode; {
	case !s.seen.Asked.Terminal, s.hasEffects(): // the next report has the true mode
	case wanted == "":
		s.offerShortcuts(command, chat.Obeyed, notice.Modes(current, s.traits().Modes))
	case wanted == current:
		finishModeCommand(s, command)
	case wanted.MayLoosen(current) && !command.Content.From.MayApprove():
		s.refuse(command, chat.SayModeLoosening, wanted.InWords())
	case s.seen.Agent.Settling: // a SetMode now would miss, and would be repeated without a pause
	default:
		s.process().use(s.now)
		s.do(agent.SetMode{Mode: wanted})
	}
}

func finishModeCommand(s *step, command *Input) {
	record := s.record()
	record.ChosenMode = record.Mode
	record.Active = s.now
	hasPrompt := !chat.IsBlank(command.Content.Command.Args) || command.Content.HasExtras
	if command.verb() == chat.VerbPlan && hasPrompt {
		command.becomePrompt(command.Content.Command.Args)
		return
	}
	s.reply(command, chat.Obeyed, notice.ModeSet(record.Mode))
}

// refuseModeCommand is for the command whose switch the agent has not made.
func refuseModeCommand(s *step) {
	if command := s.inputs().next(); command != nil && isModeCommand(*command) {
		s.offerResend(command, chat.Refused, chat.Notice(chat.SayModeNotSet, wantedMode(command).InWords(), s.record().Mode.InWords()))
	}
}

// undoLoosening restarts an agent in its old mode, if a switch has stopped halfway in a looser one.
// An agent may have to pass through other modes on its way to the wanted one.
func undoLoosening(s *step, before Record) {
	record := s.record()
	isLooser := record.Mode != before.Mode && (record.Mode == chat.ModeBypass || record.Mode.MayLoosen(before.Mode))
	if isLooser && !record.Adopted {
		record.ChosenMode = before.ChosenMode
		record.Mode = before.Mode
		s.process().restart(s.now)
	}
}
