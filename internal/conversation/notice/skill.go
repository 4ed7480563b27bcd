package notice

import (
	"strings"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
)

// How many characters of a skill's hint and description a list shows.
const (
	maxHint        = 30
	maxDescription = 60
)

// Skills lists the team's own skills, with those that come with the agent folded below them.
func Skills(skills []agent.Skill, readerMayApprove bool) chat.Reply {
	var own, bundled []chat.Phrase
	for _, skill := range skills {
		if row := skillRow(skill, readerMayApprove); skill.Bundled {
			bundled = append(bundled, row)
		} else {
			own = append(own, row)
		}
	}
	if len(own) == 0 {
		own = append(own, chat.SayNoOwnSkills.With())
	}
	reply := chat.Reply{Title: chat.SaySkillsTitle.With()}.AddPhrase(chat.Lines(own...))
	if len(bundled) == 0 {
		return reply
	}
	return reply.AddFolded(chat.SayBundledSkills.With(chat.Number(len(bundled))), chat.Block{Phrase: chat.Lines(bundled...)})
}

func skillRow(skill agent.Skill, readerMayApprove bool) chat.Phrase {
	call := "/" + skill.Name + " " + chat.OneLine(skill.Hint, maxHint)
	if chat.Verb(strings.ToLower(skill.Name)).IsKnown() {
		call = "/" + call // with one slash, it is botmux's own command
	}
	row := chat.SaySkillRow
	if skill.Restricted && !readerMayApprove {
		row = chat.SaySkillRowLocked
	}
	return row.With(chat.Text(strings.TrimSpace(call)), chat.Text(chat.OneLine(skill.Description, maxDescription)))
}

// UnknownModel offers the models that the agent knows. A gateway may have others, so the name can be tried all the same.
func UnknownModel(name string, known []string) Menu {
	menu := Menu{Reply: chat.Notice(chat.SayUnknownModel, chat.Text(name))}
	for _, model := range known {
		menu.add(chat.Shortcut{Label: chat.Verbatim(model), Command: chat.VerbModel.With(model)})
	}
	menu.add(chat.Shortcut{Label: chat.SayUseAnyway.With(chat.Text(name)), Command: chat.VerbModel.With(`"` + name + `"`)})
	return menu
}

// CommandDone is the reply to a command that the agent has carried out.
func CommandDone(command chat.Command, done agent.Event) chat.Reply {
	verb, printed := command.Verb, done.Text
	switch {
	case verb == chat.VerbClear:
		return chat.Notice(chat.SayCleared)
	case verb == chat.VerbCompact && done.Succeeded:
		return chat.Notice(chat.SayCompacted)
	case verb == chat.VerbCd && done.Succeeded:
		return chat.Notice(chat.SayMoved, chat.Text(command.Args))
	case verb == chat.VerbModel && done.Succeeded:
		return chat.Notice(chat.SayModelSet, chat.Text(command.Args))
	case verb == chat.VerbRewind && printed == "":
		return chat.Notice(chat.SayRewindOver)
	case verb == chat.VerbRewind:
		return chat.Notice(chat.SayRewound, chat.Text(chat.OneLine(printed, maxDescription)))
	case printed == "":
		return chat.Notice(chat.SayRan, chat.Text(verb))
	case verb == chat.VerbContext:
		return chat.Reply{Title: chat.SayContextUse.With()}.AddCode(chat.Clip(printed, maxReport))
	case verb == chat.VerbUsage:
		return chat.Reply{Title: chat.SayUsageShown.With()}.AddCode(chat.Clip(printed, maxReport))
	}
	return chat.Notice(chat.SayAgentSays, chat.Text(chat.Clip(printed, maxPrinted)))
}

// SkillFailed says why the agent has not run a skill, in its own words.
func SkillFailed(name, printed string) chat.Reply {
	return chat.Notice(chat.SaySkillFailed, chat.Text(name)).AddCode(chat.Clip(printed, maxError))
}
