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

// wordingFor is the text to paste into this screen's box. A prompt is folded if the box
// could not show it whole, and when it is pasted again, since that may have been the reason.
func wordingFor(input agent.Input, screen terminal.Screen) string {
	text := wording(input)
	needsFolding := input.Progress == agent.Staged || !screen.Fits(text)
	if needsFolding && !input.IsCommand() {
		return terminal.Fold(text)
	}
	return text
}

// wording is the text that was pasted for an input, or else its plain form.
func wording(input agent.Input) string {
	if input.Wording != "" {
		return input.Wording
	}
	if !input.IsCommand() {
		return prompt.Compose(turnqueue.NewTag(input.Tag), prompt.Input{
			Text:      input.Text,
			Owner:     input.MayNameFiles,
			Quoted:    input.Extras.Quoted,
			Forwarded: input.Extras.Forwarded,
			Files:     input.Extras.Files,
			Missing:   input.Extras.Missing,
		})
	}
	args := input.Command.Args
	if input.Command.Verb != chat.VerbCd { // whose argument is a directory that was checked
		args = safeLine(chat.Clip(args, maxCommandArgs))
	}
	return strings.TrimSpace(fmt.Sprintf("/%s %s", input.Command.Verb, args)) + " "
}

// safeLine makes a person's words safe to paste into a field.
func safeLine(words string) string {
	return prompt.Defuse(strings.Join(strings.Fields(prompt.Clean(words)), " "))
}
