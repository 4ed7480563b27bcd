package claude

import (
	"fmt"
	"strings"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/claude/prompt"
	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/turnqueue"
)

// maxCommandArgs is how many characters may follow a command. A longer paste would be taken for a prompt.
const maxCommandArgs = 250

// wordingFor is the text to paste into this screen's box. A prompt is padded so that Claude folds it if the box
// could not show it whole. So is one that is pasted a second time, since its size may be why the first paste failed.
func wordingFor(input agent.Input, screen terminal.Screen) string {
	text := wording(input)
	needsFolding := input.Progress == agent.Staged || !screen.Fits(text)
	hasWordsToFold := !input.IsCommand() && (input.Skill == "" || input.Text != "")
	if needsFolding && hasWordsToFold {
		return terminal.Fold(text)
	}
	return text
}

// wording is the text that was pasted for an input, or else its plain form.
func wording(input agent.Input) string {
	if input.Wording != "" {
		return input.Wording
	}
	if input.Skill != "" {
		return prompt.ComposeSkill(input.Skill, promptOf(input))
	}
	if !input.IsCommand() {
		return prompt.Compose(tagOf(input), promptOf(input))
	}
	args := input.Command.Args
	isCheckedDirectory := input.Command.Verb == chat.VerbCd
	if !isCheckedDirectory {
		args = safeLine(chat.Clip(args, maxCommandArgs))
	}
	return strings.TrimSpace(fmt.Sprintf("/%s %s", input.Command.Verb, args)) + " "
}

// tagOf is empty for a skill, which is typed without one.
func tagOf(input agent.Input) turnqueue.Tag {
	if input.Skill != "" {
		return ""
	}
	return turnqueue.NewTag(input.Tag)
}

func promptOf(input agent.Input) prompt.Input {
	return prompt.Input{
		Text:      input.Text,
		Owner:     input.MayNameFiles,
		Quoted:    input.Extras.Quoted,
		Forwarded: input.Extras.Forwarded,
		Thread:    input.Extras.Thread,
		Files:     input.Extras.Files,
		Missing:   input.Extras.Missing,
	}
}

// safeLine makes a person's words safe to paste into a field.
func safeLine(words string) string {
	return prompt.Defuse(strings.Join(strings.Fields(prompt.Clean(words)), " "))
}
