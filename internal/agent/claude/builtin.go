package claude

import (
	"context"
	"regexp"
	"strings"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/claude/keymap"
	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/chat"
)

// This file knows how each of Claude's built-in commands ends.

// Claude's usage panel is read once it has been open for panelDrawTime, or for panelLoadTime if it is still loading.
const (
	panelDrawTime = 500 * time.Millisecond
	panelLoadTime = 2500 * time.Millisecond
)

// confirmations has the first words of what Claude prints when a command has worked.
var confirmations = map[chat.Verb]string{
	chat.VerbCompact: "Compacted",
	chat.VerbCd:      "Moved to",
	chat.VerbModel:   "Set model to",
}

var (
	// contextGrid matches the squares that /context draws, for which a phone has no room.
	contextGrid = regexp.MustCompile(`(?m)^[⛀⛁⛂⛃⛶⛝ ]+`)
	// terminalOnly matches the lines of a printout or a panel that are of use only at the terminal.
	terminalOnly = regexp.MustCompile(`(?im)^.*(\besc to |/context all|Status +Config +Usage).*$|^ *context usage$`)
	spareLines   = regexp.MustCompile(`\n{3,}`)
)

// endsByPrinting reports whether an input is a command that is over once Claude has printed its result.
// /usage and /rewind open a panel instead.
func endsByPrinting(input agent.Input) bool {
	verb := input.Command.Verb
	return input.IsCommand() && verb != chat.VerbUsage && verb != chat.VerbRewind
}

func describeOutcome(command agent.Input, printed string) agent.Event {
	verb := command.Command.Verb
	event := agent.Event{Kind: agent.CommandDone, Input: command.Key, Text: printed}
	event.Succeeded = confirmations[verb] != "" && strings.HasPrefix(printed, confirmations[verb])
	if verb == chat.VerbContext || verb == chat.VerbUsage {
		text := terminalOnly.ReplaceAllString(contextGrid.ReplaceAllString(printed, ""), "")
		event.Text = strings.TrimSpace(spareLines.ReplaceAllString(text, "\n\n"))
	}
	return event
}

// awaitsEndOf reports whether the last thing that we submitted is this command, and has yet to end.
func (t *typist) awaitsEndOf(verb chat.Verb) bool {
	last := t.lastInput()
	return last != nil && last.Command.Verb == verb && last.Progress == agent.Submitted
}

// hasOpenedUsage reports whether our /usage has its panel open. That prints nothing, and stays until it is closed.
func (t *typist) hasOpenedUsage(status terminal.Status) bool {
	return t.awaitsEndOf(chat.VerbUsage) && status.IsMenu()
}

// stepToCloseUsage returns the step that reads and closes the usage panel, or "" until that panel is drawn.
func (t *typist) stepToCloseUsage(r *round) agent.Step {
	screen, err := r.look()
	wait := panelDrawTime
	if screen.Panel.Says("Loading") {
		wait = panelLoadTime
	}
	if err != nil || screen.IsBehind || r.now.Before(r.status.Changed.Add(wait)) {
		r.pollSlowly(r.status.Changed)
		return ""
	}
	return agent.StepPrepare
}

func (t *typist) closeUsage(ctx context.Context) error {
	screen, err := t.console.look(ctx)
	if err != nil || screen.HasBox {
		return err
	}
	t.reader.finishCommand(t.lastInput().Key, screen.Panel.Text())
	t.lastEscape = time.Now()
	t.lastTypedAt = t.lastEscape
	return t.saved.Terminal.Perform(ctx, keymap.Dismiss)
}
