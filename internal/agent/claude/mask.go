package claude

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/claude/secret"
	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/chat"
)

// maskFor knows the secrets of a Claude that works in dir: those in its environment, and those that its settings add to it.
func maskFor(instance terminal.Instance, dir string, launchEnv []string) secret.Mask {
	env := slices.Concat(launchEnv, instance.Environment())
	for _, path := range []string{
		filepath.Join(instance.ConfigDir, "settings.json"),
		filepath.Join(dir, ".claude", "settings.json"),
		filepath.Join(dir, ".claude", "settings.local.json"),
	} {
		var settings struct{ Env map[string]string }
		data, _ := os.ReadFile(path)
		_ = json.Unmarshal(data, &settings) // a file that is missing or broken adds nothing
		for name, value := range settings.Env {
			env = append(env, name+"="+value)
		}
	}
	return secret.NewMask(env)
}

// HideSecrets implements agent.Agent.
func (a *Agent) HideSecrets(of agent.Checkpoint, directory, text string) string {
	return a.Mask(of, directory).Text(text)
}

// Mask knows the secrets of a conversation's Claude.
func (a *Agent) Mask(of agent.Checkpoint, directory string) secret.Mask {
	saved, _ := decodeCheckpoint(of) // without its process, the secrets are those that it would be launched with
	instance, env := saved.Terminal.Instance, a.options.Launcher.Env
	instance.ConfigDir = cmp.Or(instance.ConfigDir, terminal.ConfigDir(env))
	return maskFor(instance, directory, env)
}

// hideSecrets goes through every text of a report that may be posted. The report is not yet shared with anyone.
func hideSecrets(report *agent.Report, mask secret.Mask) {
	report.Terminal.Text = mask.Screen(report.Terminal.Text)
	hideSecretsOfTurn(report.Turn, mask)
	for i := range report.Events {
		event := &report.Events[i]
		event.Text = mask.Text(event.Text)
		hideSecretsOfTurn(event.Turn, mask)
	}
	for i := range report.Tasks {
		report.Tasks[i].Name = mask.Screen(report.Tasks[i].Name) // it may be cut short
	}
	for i := range report.Timers {
		report.Timers[i].Prompt = mask.Screen(report.Timers[i].Prompt) // so may this
	}
	for i := range report.Questions {
		hideSecretsOfQuestion(&report.Questions[i], mask)
	}
}

func hideSecretsOfTurn(turn *agent.Turn, mask secret.Mask) {
	if turn == nil {
		return
	}
	turn.Text = mask.Text(turn.Text)
	turn.Work.Step = mask.Text(turn.Work.Step)
	turn.Work.Words.Text = mask.Text(turn.Work.Words.Text)
	for i := range turn.Passages {
		turn.Passages[i].Text = mask.Text(turn.Passages[i].Text)
	}
	for i := range turn.Work.Todos {
		turn.Work.Todos[i].Text = mask.Text(turn.Work.Todos[i].Text)
	}
	for i := range turn.OtherPrompts {
		turn.OtherPrompts[i] = mask.Text(turn.OtherPrompts[i])
	}
}

func hideSecretsOfQuestion(question *agent.Question, mask secret.Mask) {
	question.Asker = mask.Screen(question.Asker)
	question.Lead = mask.Text(question.Lead)
	question.Request.Subject = mask.Text(question.Request.Subject)
	for i := range question.Rules {
		question.Rules[i].Shown = mask.Text(question.Rules[i].Shown)
	}
	hide := mask.Text
	if question.Kind == agent.Dialog {
		hide = mask.Screen
	}
	for i := range question.Details {
		block := &question.Details[i]
		block.Code = hide(block.Code)
		block.Markdown = hide(block.Markdown)
		if block.Phrase.Say == chat.SayVerbatim {
			block.Phrase = chat.Verbatim(hide(block.Phrase.Args[0].Text))
		}
	}
	optionLists := [][]agent.Option{question.Options}
	for i := range question.Form {
		question.Form[i].Text = hide(question.Form[i].Text)
		optionLists = append(optionLists, question.Form[i].Options)
	}
	for _, options := range optionLists {
		for i := range options {
			options[i].Label = hide(options[i].Label)
			options[i].Description = hide(options[i].Description)
		}
	}
}

// PrivatePaths are where a Claude with this environment keeps its sign-in and its transcripts.
func PrivatePaths(env []string) []string {
	dir := terminal.ConfigDir(env)
	return []string{dir, dir + ".json"}
}
