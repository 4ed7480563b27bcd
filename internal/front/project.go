package front

import (
	"strings"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/front/route"
	"github.com/botmux/botmux/internal/store"
)

// maxNameShown is how many characters of an unknown project's name a reply repeats.
const maxNameShown = 60

// projectOfChat names the project where the chat's conversations start: by /project, or else by the configuration.
func projectOfChat(tx *store.FrontTx, projects config.Projects, in chat.ChatID) (string, error) {
	chosen, err := tx.ProjectOf(in)
	if chosen != nil {
		return chosen.Name, nil
	}
	configured, _ := projects.OfChat(string(in))
	return configured.Name, err
}

// bindProject is /project. Anyone may ask which it is, and only an owner change that.
func (c frontCommand) bindProject() (route.Verdict, error) {
	projects, name := c.front.options.Config.Projects, c.command.Args
	project, exists := projects.Named(name)
	switch {
	case name != "" && c.role != chat.RoleOwner:
		return route.Refusal(chat.SayOwnersOnly), nil
	case strings.EqualFold(name, config.NoProject):
		return commandDone(chat.Notice(chat.SayProjectUnbound)), c.tx.SetProject(c.route.To.Chat, store.ChatProject{})
	case len(projects) == 0:
		return route.Refusal(chat.SayNoProjects), nil
	case exists:
		bound := chat.Notice(chat.SayProjectBound, chat.Text(project.Name))
		return commandDone(bound), c.tx.SetProject(c.route.To.Chat, store.ChatProject{Name: project.Name})
	}
	current, err := projectOfChat(c.tx, projects, c.route.To.Chat)
	verdict := route.Verdict{Outcome: chat.Obeyed, Shortcuts: projectShortcuts(projects, current)}
	switch {
	case name != "":
		verdict.Outcome = chat.Refused
		verdict.Notice = chat.Notice(chat.SayUnknownProject, chat.Text(chat.Clip(name, maxNameShown)))
	case current == "":
		verdict.Notice = chat.Reply{Title: chat.SayProjectIsNone.With(), Tone: chat.ToneAsk}
	default:
		verdict.Notice = chat.Reply{Title: chat.SayProjectIs.With(chat.Text(current)), Tone: chat.ToneAsk}
	}
	return verdict, err
}

func projectShortcuts(projects config.Projects, current string) []chat.Shortcut {
	var shortcuts []chat.Shortcut
	for _, project := range projects {
		if project.Name != current {
			shortcuts = append(shortcuts, chat.Shortcut{Label: chat.Verbatim(project.Name), Command: chat.VerbProject.With(project.Name)})
		}
	}
	if current != "" {
		shortcuts = append(shortcuts, chat.Shortcut{Label: chat.SayUnbindProject.With(), Command: chat.VerbProject.With(config.NoProject)})
	}
	return shortcuts
}
