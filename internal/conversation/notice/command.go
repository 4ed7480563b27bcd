package notice

import (
	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
)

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

// UnknownModel offers the models that the agent knows. A gateway may have others, so the name can be tried all the same.
func UnknownModel(name string, known []string) Menu {
	menu := Menu{Reply: chat.Notice(chat.SayUnknownModel, chat.Text(name))}
	for _, model := range known {
		menu.add(chat.Shortcut{Label: chat.Verbatim(model), Command: chat.VerbModel.With(model)})
	}
	menu.add(chat.Shortcut{Label: chat.SayUseAnyway.With(chat.Text(name)), Command: chat.VerbModel.With(`"` + name + `"`)})
	return menu
}
