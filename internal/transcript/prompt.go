package transcript

import (
	"regexp"
	"slices"
	"strings"
)

// The kinds of origin that have a meaning of their own. Any other is a program that sent a prompt.
const (
	originHuman = "human"
	originTask  = "task-notification"
)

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
	case strings.HasPrefix(text, "<command-name>") && !l.Meta, strings.HasPrefix(text, "<local-command-std") && !l.Meta:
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
	r := Record{Kind: KindPrompt, Origin: OriginHuman, Text: unwrap(text)}
	switch {
	case l.WokenBy == wakeup:
		r.Origin = OriginAuto
		r.schedule = &scheduleNews{runs: &scheduledTask{ID: wakeup}}
	case l.TurnOrigin == "scheduled":
		r.Origin = OriginAuto
		r.schedule = &scheduleNews{runs: &scheduledTask{ID: l.ScheduledTask, Prompt: text}}
	case isFromAProgram(l.Origin, text), l.Source == "system" && l.Origin.Kind == "" && !l.Meta:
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
	isGenerated := input.Meta || input.Mode == originTask || isFromAProgram(input.Origin, text) ||
		!human && hasAnyPrefix(text, generatedPrefixes) || strings.HasPrefix(text, "<command-")
	if text == "" || isGenerated {
		return Record{tasks: notifiedEnd(text)}
	}
	return Record{Kind: KindAbsorbed, Origin: OriginHuman, Text: unwrap(text)}
}

func isInterruptMarker(text string) bool {
	return text == "[Request interrupted by user]" || text == "[Request interrupted by user for tool use]"
}

func isStopHookFeedback(text string) bool { return strings.HasPrefix(text, "Stop hook feedback:") }

// A line that does not name its origin is told by how its text starts.
var (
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

// noteName matches the elements that editors, hooks and Claude Code add to a prompt.
const noteName = `(ide[_-][a-z_]+|system-reminder|[a-z-]+-hook)`

var (
	leadingNote  = regexp.MustCompile(`^\s*<` + noteName + `>`)
	trailingNote = regexp.MustCompile(`^</` + noteName + `>\s*$`)
)

// withoutNotes joins the text blocks, less the notes that stand before and after the words in each.
// A single block that is known to be a person's own keeps whatever ends it, and is never left empty.
func (c content) withoutNotes(human bool) string {
	if human && len(c) == 1 {
		if words := afterNotes(c.text()); words != "" {
			return words
		}
		return c.text()
	}
	var words content
	for _, b := range c {
		if b.Type == "text" {
			words = append(words, block{Type: b.Type, Text: beforeNotes(afterNotes(b.Text))})
		}
	}
	return words.text()
}

// afterNotes returns what follows the notes that open a text.
func afterNotes(text string) string {
	for {
		if !strings.HasPrefix(strings.TrimSpace(text), "<") { // as nearly always, and quicker to see
			return text
		}
		match := leadingNote.FindStringSubmatch(text)
		if match == nil {
			return text
		}
		_, rest, isClosed := strings.Cut(text, "</"+match[1]+">")
		if !isClosed {
			return text
		}
		text = strings.TrimSpace(rest)
	}
}

// beforeNotes returns what precedes the notes that end a text on lines of their own.
func beforeNotes(text string) string {
	for {
		lastTag := strings.LastIndex(text, "</")
		if lastTag < 0 {
			return text
		}
		match := trailingNote.FindStringSubmatch(text[lastTag:])
		if match == nil {
			return text
		}
		start := strings.LastIndex(text, "\n<"+match[1]+">")
		if start < 0 {
			return text
		}
		text = strings.TrimSpace(text[:start])
	}
}
