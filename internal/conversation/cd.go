package conversation

import (
	"path"
	"slices"
	"strings"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/conversation/notice"
)

// A name that was not found is searched for this deep below the roots.
const (
	depthForName      = 3
	depthForFirstWord = 1 // which may well be the start of a prompt
)

// checkCd looks up where a /cd leads.
func checkCd(s *step, cd *Input) (found Directory, known bool) {
	return checkPath(s, s.record().Workdir, soleArgument(cd))
}

// changeDirectory checks where a /cd leads. With no process to tell, that is all it takes.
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
	case to.isTaken:
		s.refuse(command, chat.SayOneWorktree, chat.Text(to.worktree.Project))
	case !needsAgent(s, command):
		moveWhileAsleep(s, command, to)
	case needsRestart(s, to):
		sleepFor(s, command)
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

// isReadyForAgent reports whether changeDirectory has left a /cd for the agent to carry out.
func isReadyForAgent(s *step, cd *Input, found Directory) bool {
	to := placeFor(s, found)
	return found.Problem == "" && to.workdir == cd.Content.Command.Args && !needsRestart(s, to)
}

// warnOfDirectory is for a /cd that the agent is being given.
func warnOfDirectory(s *step, cd *Input) {
	if warning := placeFor(s, s.seen.Path).warning; warning.Say != "" {
		s.send(chat.Topic(cd.Key()), chat.PostKind(warning.Say), cd.Content.To, chat.Reply{}.AddPhrase(warning))
	}
}

// sleepFor stops the agent for a command that needs there to be none, once nothing would be lost.
// Subagents end by themselves and are waited for. A shell may never end.
func sleepFor(s *step, command *Input) {
	if s.process().isStopping() || reasonToWait(s, command) != "" {
		return
	}
	if tasks := s.seen.Agent.Tasks; len(tasks) > 0 {
		s.reply(command, chat.Refused, notice.AddTasks(chat.Reply{}, chat.SayStopTasksFirst, tasks))
		return
	}
	s.process().enter(FallingAsleep, s.now)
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

// destinations names directories as people know them.
func destinations(s *step, dirs []string) []notice.Destination {
	var named []notice.Destination
	for _, dir := range dirs {
		destination := notice.Destination{Name: dir, Dir: dir}
		project, workdir := ProjectAround(s.seen.Settings.Projects, dir), s.seen.Settings.Workdir
		switch {
		case project.Name != "":
			destination.Name = project.nameOf(dir)
		case dir != workdir:
			destination.Name = strings.TrimPrefix(dir, workdir+"/")
		}
		if !slices.Contains(named, destination) {
			named = append(named, destination)
		}
	}
	return named
}
