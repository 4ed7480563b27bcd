package claude

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/botmux/botmux/internal/agent/claude/hook"
	"github.com/botmux/botmux/internal/agent/claude/terminal"
)

// A permission dialog may show only a part of its request, but the transcript has all of it. The functions
// of this file find out which request a dialog is about. They take its tool from Claude's own heading and
// question, and never from what it quotes, which the model has written.

// fit is how well a request fits a dialog.
type fit uint8

const (
	ruledOut fit = iota
	mayFit
	fits
)

// identify returns the one open call that a panel asks about. It reports false if there is any doubt.
func identify(panel terminal.Panel, open []openCall) (openCall, bool) {
	left := slices.DeleteFunc(slices.Clone(open), func(call openCall) bool { return fitOf(panel, call.request) == ruledOut })
	if len(left) == 0 {
		return openCall{}, false
	}
	differs := func(call openCall) bool { return !isSameRequest(call.request, left[0].request) }
	return left[0], fitOf(panel, left[0].request) == fits && !slices.ContainsFunc(left, differs)
}

func isSameRequest(a, b hook.Call) bool {
	return a.Tool == b.Tool && parseToolInput(a.Input).String() == parseToolInput(b.Input).String()
}

// fileQuestions has the ways in which Claude asks about each tool that changes a file. The file's name follows.
var fileQuestions = map[string][]string{
	"Write":        {"Do you want to create", "Do you want to overwrite"},
	"Edit":         {"Do you want to make this edit to"},
	"MultiEdit":    {"Do you want to make this edit to"},
	"NotebookEdit": {"Do you want to make this edit to", "Do you want to insert this cell into", "Do you want to delete this cell from"},
}

// toolsWithoutDialog stay open while a subagent works or a person answers, and have no permission dialog of this kind.
var toolsWithoutDialog = []string{"Agent", "Task", askTool}

func fitOf(panel terminal.Panel, request hook.Call) fit {
	input := parseToolInput(request.Input)
	switch {
	case slices.Contains(toolsWithoutDialog, request.Tool):
		return ruledOut
	case request.Tool == planTool:
		return fitIf(panel.Asks("Would you like to proceed?") && input.text("plan") != "")
	case request.Tool == "WebFetch":
		return fitIf(panel.Asks("Do you want to allow Claude to fetch this content?") && panel.Says(input.text("url")))
	case fileQuestions[request.Tool] != nil:
		name := filepath.Base(input.text(fileTools[request.Tool]))
		asks := func(question string) bool { return panel.Asks(question + name + "?") }
		return fitIf(slices.ContainsFunc(fileQuestions[request.Tool], asks))
	case !panel.Asks("Do you want to proceed?"):
		return ruledOut
	}
	return fitOfOtherTool(panel, request.Tool, input)
}

// fitOfOtherTool is for the tools whose dialogs share one question, and differ only in their heading.
func fitOfOtherTool(panel terminal.Panel, tool string, input toolInput) fit {
	heading := panel.Heading()
	isOfBash, isOfRead := strings.HasPrefix(heading, "Bash command"), strings.HasPrefix(heading, "Read file")
	switch {
	case tool == "Bash":
		return fitIf((isOfBash || heading == "") && showsCommand(panel, input))
	case heading == "":
		return mayFit
	case tool == "Read":
		return fitIf(isOfRead && panel.Says(filepath.Base(input.text("file_path"))))
	case isOfBash:
		return ruledOut
	}
	nameParts := strings.Split(tool, "__") // as in mcp__server__tool
	if !isOfRead && panel.Says(nameParts[len(nameParts)-1]) {
		return fits
	}
	return mayFit
}

func fitIf(holds bool) fit {
	if holds {
		return fits
	}
	return ruledOut
}

// noDescription is what Claude shows for a command that has no description.
const noDescription = "Run shell command"

// showsCommand reports whether a panel quotes this command, or the end of it, and nothing else.
func showsCommand(panel terminal.Panel, input toolInput) bool {
	quoted := strings.Join(panel.Quoted(), "")
	command := terminal.WithoutSpaces(input.text("command"))
	// An older Claude quotes the description too.
	for _, description := range []string{"", input.text("description"), noDescription} {
		shown, endsInDescription := strings.CutSuffix(quoted, terminal.WithoutSpaces(description))
		showsEnd := !panel.Whole && shown != "" && strings.HasSuffix(command, shown)
		if endsInDescription && (shown == command || showsEnd) {
			return true
		}
	}
	return false
}
