package claude

import (
	"slices"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/claude/hook"
)

// firstWithDisplayHook is the first release that has the MessageDisplay hook.
// An older one does not start with that hook: it shows a complaint and waits.
var firstWithDisplayHook = agent.Version{2, 1, 152}

// OptionalHooks turns on the hooks that are left out unless they are needed, since each call of a hook starts a process.
type OptionalHooks struct {
	// Words reports the text of an answer while Claude is still writing it.
	Words bool
	// Speakers tells the model who wrote each prompt.
	Speakers bool
}

// HooksFor lists the events to hook into in a Claude of some version.
func HooksFor(version agent.Version, optional OptionalHooks) []hook.Event {
	events := []hook.Event{hook.PermissionRequest, hook.SessionStart, hook.PromptExpansion}
	if optional.Speakers {
		events = append(events, hook.PromptSubmit)
	}
	if optional.Words && slices.Compare(version[:], firstWithDisplayHook[:]) >= 0 {
		events = append(events, hook.MessageDisplay)
	}
	return events
}
