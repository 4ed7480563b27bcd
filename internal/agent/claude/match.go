package claude

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/botmux/botmux/internal/agent/claude/hook"
	"github.com/botmux/botmux/internal/agent/claude/terminal"
)

// A permission dialog may show only a part of its request, but the transcript has all of it.
// The functions of this file find out which request a dialog is about.

// identify returns the one open call that a panel asks about. It reports false if there is any doubt.
func identify(panel terminal.Panel, open []openCall) (openCall, bool) {
	matching := slices.DeleteFunc(slices.Clone(open), func(call openCall) bool { return !asksAbout(panel, call.request) })
	if len(matching) == 0 {
		return openCall{}, false
	}
	differs := func(call openCall) bool { return !isSameRequest(call.request, matching[0].request) }
	return matching[0], !slices.ContainsFunc(matching, differs)
}

func isSameRequest(a, b hook.Call) bool {
	return a.Tool == b.Tool && parseToolInput(a.Input).String() == parseToolInput(b.Input).String()
}

// asksAbout reports whether what a panel shows fits a request.
func asksAbout(panel terminal.Panel, request hook.Call) bool {
	input := parseToolInput(request.Input)
	switch {
	case request.Tool == planTool:
		return panel.Says("Would you like to proceed?") && input.text("plan") != ""
	case request.Tool == askTool, slices.Contains(delegatingTools, request.Tool), !panel.Says("Do you want"):
		return false
	case request.Tool == "Bash":
		return showsCommand(panel, input)
	case panel.Says("Bash command"):
		return false
	}
	if path := input.text(fileTools[request.Tool]); path != "" {
		return panel.Says(filepath.Base(path))
	}
	return showsAllTexts(panel, input)
}

// delegatingTools stay open while a subagent works, and their prompt may quote whatever that asks for.
var delegatingTools = []string{"Agent", "Task"}

// noDescription is what Claude shows for a command that has no description.
const noDescription = "Run shell command"

// showsCommand reports whether a panel quotes this command, or the end of it, and nothing else.
func showsCommand(panel terminal.Panel, input toolInput) bool {
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), "") }
	quoted := strings.Join(panel.Quoted(), "")
	// An older Claude quotes the description too.
	for _, description := range []string{"", input.text("description"), noDescription} {
		shown, endsInDescription := strings.CutSuffix(quoted, squeeze(description))
		command := squeeze(input.text("command"))
		showsEnd := !panel.Whole && shown != "" && strings.HasSuffix(command, shown)
		if endsInDescription && (shown == command || showsEnd) {
			return true
		}
	}
	return false
}

// showsAllTexts reports whether a panel has each argument that is a text, and there is one.
func showsAllTexts(panel terminal.Panel, input toolInput) bool {
	found := false
	for name := range input {
		text := input.text(name)
		if text != "" && !panel.Says(text) {
			return false
		}
		found = found || text != ""
	}
	return found
}
