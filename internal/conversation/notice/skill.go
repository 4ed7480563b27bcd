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

// SkillFailed says why the agent has not run a skill, in its own words.
func SkillFailed(name, printed string) chat.Reply {
	return chat.Notice(chat.SaySkillFailed, chat.Text(name)).AddCode(chat.Clip(printed, maxError))
}
