package transcript

import (
	"slices"
	"strings"
)

// The kinds of origin that have a meaning of their own. Any other is a program that sent a prompt.
const (
	originHuman = "human"
	originTask  = "task-notification"
)

// queuedSource marks a prompt that has waited in Claude's queue.
const queuedSource = "queued"

// wakeupSource marks the prompt of a task that ScheduleWakeup has made.
const wakeupSource = "loop_wakeup"

// user classifies a line of type "user". Claude Code writes many of these itself.
func (l *line) user() Record {
	var results []ToolResult
	for _, b := range l.Message.Content {
		if b.Type == "tool_result" {
			results = append(results, ToolResult{Call: b.Call, Failed: b.IsError, output: b.Output})
		}
	}
	human := l.Origin.Kind == originHuman
	text := l.Message.Content.withoutNotes(human)
	isAboutLocalCommand := !l.Meta && hasAnyPrefix(text, localCommandPrefixes)
	switch {
	case !human && isInterruptMarker(text):
		return Record{Kind: KindInterrupt}
	case results != nil:
		return Record{Kind: KindToolResult, Results: results}
	case l.Origin.Kind == originTask, !human && strings.HasPrefix(text, taskNotification):
		return Record{Kind: KindPrompt, Origin: OriginTask, Text: text, tasks: notifiedEnd(text)}
	case (l.Meta || !human) && isStopHookFeedback(text):
		return Record{Kind: KindRejected}
	case l.Summary, l.DisplayOnly:
		return Record{}
	case isAboutLocalCommand:
		return localCommand(text)
	case !human && unknownCommand.MatchString(text):
		return Record{Kind: KindPrinted, Text: text}
	case !human && hasAnyPrefix(text, generatedPrefixes):
		return Record{}
	}
	return l.prompt(text)
}

// prompt classifies a line of type "user" whose text is an input for the model.
func (l *line) prompt(text string) Record {
	isSkill := strings.HasPrefix(text, "<command-message>")
	if isSkill {
		text = strings.TrimSpace(element(text, "command-name") + " " + element(text, "command-args"))
	} else if strings.HasPrefix(text, "<bash-input>") {
		text = "!" + element(text, "bash-input")
	}
	r := Record{Kind: KindPrompt, Origin: OriginHuman, Text: unwrap(text), WasQueued: l.Source == queuedSource}
	isFromClaudeItself := l.Source == "system" && l.Origin.Kind == "" && !l.Meta
	switch {
	case l.WokenBy == wakeupSource:
		r.Origin = OriginAuto
		r.schedule = &scheduleNews{runs: &scheduledTask{ID: wakeupID}}
	case l.TurnOrigin == "scheduled":
		r.Origin = OriginAuto
		r.schedule = &scheduleNews{runs: &scheduledTask{ID: l.ScheduledTask, Prompt: text}}
	case isFromAProgram(l.Origin, text), isFromClaudeItself:
		r.Origin = OriginAuto
	case l.Meta: // it goes with another prompt, unless it is that of a scheduled task
		return Record{schedule: &scheduleNews{mayRun: &scheduledTask{Prompt: text}}}
	case text == "" && !l.Message.Content.hasImage():
		return Record{}
	case isSkill && l.Origin.Kind == "":
		r.schedule = &scheduleNews{mayRun: &scheduledTask{Prompt: text}}
	}
	return r
}

// absorbedInput classifies what joined a running turn. Only a person's words count.
func (l *line) absorbedInput() Record {
	input := l.Attachment
	human := input.Origin.Kind == originHuman
	text := input.Prompt.withoutNotes(human)
	isMarkedGenerated := input.Meta || input.Mode == originTask
	looksGenerated := !human && hasAnyPrefix(text, generatedPrefixes)
	isCommand := strings.HasPrefix(text, "<command-")
	isNotAPersons := isMarkedGenerated || looksGenerated || isFromAProgram(input.Origin, text)
	if text == "" || isCommand || isNotAPersons {
		return Record{tasks: notifiedEnd(text)}
	}
	return Record{Kind: KindAbsorbed, Origin: OriginHuman, Text: unwrap(text), WasQueued: true}
}

func isInterruptMarker(text string) bool {
	return text == "[Request interrupted by user]" || text == "[Request interrupted by user for tool use]"
}

func isStopHookFeedback(text string) bool { return strings.HasPrefix(text, "Stop hook feedback:") }

// If a line does not name its origin, the start of its text has to show it.
var (
	// localCommandPrefixes open the name of a command that Claude Code has run itself, or what that has printed.
	localCommandPrefixes = []string{"<command-name>", "<local-command-std"}
	// generatedPrefixes open what Claude Code writes in the user's name, and what starts no turn.
	generatedPrefixes = []string{
		"<local-command-", "<bash-std", "<command-args>", "<command-contents>", "<user-memory-input>", taskNotification,
		"Caveat: The messages below were generated",
		"This session is being continued from a previous conversation",
		"Base directory for this skill:",
		"Unknown skill: ", "Unknown slash command: ",
		"[Image: source: ", "[Image: original ",
	}
	// programPrefixes open the prompts that other agents and programs send.
	programPrefixes = []string{
		"<teammate-message", "<agent-message", "<cross-session-message", "<channel source=", "<scheduled-task", "<tick>",
		"Another Claude session sent a message",
	}
)

func isFromAProgram(from origin, text string) bool {
	if from.Kind != "" {
		return from.Kind != originHuman
	}
	return hasAnyPrefix(text, programPrefixes)
}

func hasAnyPrefix(text string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}
