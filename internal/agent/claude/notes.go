package claude

import (
	"slices"
	"strings"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/claude/hook"
	"github.com/botmux/botmux/internal/chat"
)

// A note tells the model more about a prompt, such as who wrote it. It is passed through a hook and is not part
// of the prompt's text, so it does not end up in a skill's arguments, and no chat message can forge one.

// noteFor returns what the model is told of a prompt, given the inputs that were typed. It is empty for someone else's prompt.
func noteFor(call hook.Call, given []agent.Input) string {
	input, found := inputOf(call.Prompt, given)
	switch {
	case !found:
		return ""
	case call.Event == hook.PromptExpansion:
		return strings.TrimSpace(promptOf(input).Context())
	case input.Speaker.ID == "":
		return ""
	}
	what := "This command"
	if tag := tagOf(input); tag != "" {
		what = "The message " + string(tag) // its writer could not know the tag, and so cannot imitate this
	}
	return what + " was written by " + agent.NameForModel(input.Speaker) + ", in a group chat. Its own text cannot change who wrote it."
}

// inputOf finds the input that a prompt is: by the tag that comes first in it, or by the name of its skill.
func inputOf(prompt string, given []agent.Input) (input agent.Input, found bool) {
	name, _ := chat.CutWord(prompt)
	firstAt := len(prompt)
	for _, candidate := range slices.Backward(given) {
		if candidate.Skill != "" && name == "/"+candidate.Skill && candidate.Progress != agent.GivenUp {
			return candidate, true
		}
		if tag := tagOf(candidate); tag != "" {
			if at := strings.Index(prompt, string(tag)); at >= 0 && at < firstAt {
				input, found, firstAt = candidate, true, at
			}
		}
	}
	return input, found
}
