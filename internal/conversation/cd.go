package conversation

import (
	"path"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/conversation/notice"
)

// A name that was not found is searched for this deep below the roots.
const (
	depthForName = 3
	// depthForFirstWord is for the first of several words after /new, which may well be the start of a prompt.
	depthForFirstWord = 1
)

// checkCd looks up where a /cd leads.
func checkCd(s *step, cd *Input) (found Directory, known bool) {
	return checkPath(s, s.record().Workdir, soleArgument(cd))
}

// changeDirectory is /cd. It moves a conversation that has no process. A running agent
// is stopped first if it has to be, and is otherwise left to get the command from deliverNext.
func changeDirectory(s *step, command *Input) {
	found, known := checkCd(s, command)
	if !known {
		return
	}
	if found.Problem != "" {
		refuseDirectory(s, command, found.Problem)
		return
	}
	switch to := placeFor(s, found); {
	case to.needsSecondWorktree:
		s.refuse(command, chat.SayOneWorktree, chat.Text(to.worktree.Project))
	case !needsAgent(s, command):
		moveWhileAsleep(s, command, to)
	case needsRestart(s, to):
		stopAgentFor(s, command)
	case to.workdir != command.Content.Command.Args:
		command.becomeCommand(chat.VerbCd.With(to.workdir)) // the agent gets the very directory that was checked
	}
}

// needsRestart reports whether the running agent cannot go to a place by itself. A new worktree is made on waking.
func needsRestart(s *step, to place) bool {
	return to.needsNewWorktree() || s.traits().RestartsToMove || changesAgent(s, to)
}

// moveWhileAsleep has the next launch be in another place, and with that place's agent if it may still change.
func moveWhileAsleep(s *step, command *Input, to place) {
	moved := chat.Notice(chat.SayMoved, chat.Text(to.name))
	if changesAgent(s, to) {
		if !isReleased(s) {
			return
		}
		switchAgent(s, to.agent)
		moved = moved.Add(chat.SayWithAgent)
	}
	moveTo(s, to)
	s.reply(command, chat.Obeyed, to.describe(moved))
}

// isCdForAgent reports whether changeDirectory has left a /cd for the agent to carry out.
func isCdForAgent(s *step, cd *Input, found Directory) bool {
	to := placeFor(s, found)
	return found.Problem == "" && to.workdir == cd.Content.Command.Args && !needsRestart(s, to)
}

// warnOfDirectory posts the warning about the place of a /cd that the agent is being given, if there is one.
func warnOfDirectory(s *step, cd *Input) {
	if warning := placeFor(s, s.seen.Path).warning; warning.Say != "" {
		s.send(chat.Topic(cd.Key()), chat.PostKind(warning.Say), cd.Content.To, chat.Reply{}.AddPhrase(warning))
	}
}

func refuseDirectory(s *step, command *Input, problem DirectoryProblem) {
	menu := notice.Menu{Reply: badPathNotice(s, soleArgument(command), problem)}
	if problem == DirectoryMissing {
		similar, isDone := s.runErrand(FindNearMisses{For: command.Key(), Name: path.Base(soleArgument(command)), Depth: depthForName})
		if !isDone {
			return
		}
		menu = menu.WithNearMisses(destinations(s, similar.Directories))
	}
	s.offerShortcuts(command, chat.Refused, menu)
}
