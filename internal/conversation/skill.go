package conversation

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/width"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/conversation/notice"
)

// skillName is how a skill's name looks. A path has a second slash, and so is none.
var skillName = regexp.MustCompile(`^[\pL\pN_][\pL\pN_.:-]*$`)

// calledSkill returns the name in a text that starts as "/name" does, or "".
// "//name" means the same, and reaches a skill that has the name of one of botmux's commands.
func calledSkill(text string) string {
	word, _ := chat.CutWord(text)
	name, hasSlash := strings.CutPrefix(width.Fold.String(word), "/")
	name = strings.TrimPrefix(name, "/")
	if !hasSlash || !skillName.MatchString(name) {
		return ""
	}
	return name
}

// recogniseSkill finds out whether the next prompt runs a skill. That takes its exact
// name, as the agent lists it now and in this directory. Anything else stays text.
func recogniseSkill(s *step) {
	next := nextInput(s)
	if next == nil || !next.mayBeSkill() || !s.process().takesInput() {
		return
	}
	found, isDone := s.runErrand(ReadCatalogue{For: next.Key(), Directory: s.record().Workdir})
	if !isDone {
		return
	}
	name := calledSkill(next.Content.Text)
	if found.Trouble != "" {
		s.offerResend(next, chat.Refused, chat.Notice(chat.SaySkillUnknown, chat.Text(name)).Add(chat.SayNoSkillList))
		return
	}
	skill := findSkill(found.Catalogue.Skills, name)
	if skill.Restricted && !next.Content.From.MayApprove() {
		s.refuse(next, chat.SaySkillLocked, chat.Text(skill.Name))
		return
	}
	next.noteSkill(skill.Name)
	s.state.movedAt = s.now
}

// findSkill returns the zero skill if none has that name. A name comes before an alias.
func findSkill(skills []agent.Skill, name string) agent.Skill {
	i := slices.IndexFunc(skills, func(skill agent.Skill) bool { return skill.Name == name })
	if i < 0 {
		i = slices.IndexFunc(skills, func(skill agent.Skill) bool { return slices.Contains(skill.Aliases, name) })
	}
	if i < 0 {
		return agent.Skill{}
	}
	return skills[i]
}

// listSkills is /commands.
func listSkills(s *step, command *Input) {
	isReady := requireDirectory(s, command)
	if !isReady {
		return
	}
	found, isDone := s.runErrand(ReadCatalogue{For: command.Key(), Directory: s.record().Workdir})
	switch {
	case !isDone:
	case found.Trouble != "":
		s.refuse(command, chat.SayNoSkillList)
	default:
		s.reply(command, chat.Obeyed, notice.Skills(found.Catalogue.Skills, command.Content.From.MayApprove()))
	}
}
