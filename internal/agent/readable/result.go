package readable

import (
	"regexp"
	"strings"

	"github.com/botmux/botmux/internal/agent/claude/hook"
	"github.com/botmux/botmux/internal/agent/secret"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/transcript"
	"github.com/botmux/botmux/internal/turnqueue"
)

// What Claude Code tells the model when a person has refused a call, and in front of their reason.
const (
	refusalStart = "The user doesn't want to proceed with this tool use."
	reasonStart  = "the user said:\n"
)

var (
	// forModel matches what Claude Code adds to an output for the model alone, and the tags that it wraps one in.
	forModel = regexp.MustCompile(`(?s)<system-reminder>.*?(</system-reminder>|$)|<usage>.*?</usage>|</?(tool_use_error|persisted-output)>`)
	colours  = regexp.MustCompile(`\x1b\[[0-9;:?]*[A-Za-z]`)
	// backgroundStart is all that a person needs of what the model is told about a command in the background.
	backgroundStart = regexp.MustCompile(`^Command running in background with ID: \w+\.`)
	// answersStart opens the result of AskUserQuestion, in which givenAnswer finds each answer.
	answersStart = regexp.MustCompile(`^(User has answered your questions|Your questions have been answered): `)
	givenAnswer  = regexp.MustCompile(`(?s)"="(.*?)"(, "|\. You can now| user notes| selected preview)`)
)

// Result describes what came of a call.
func Result(tool transcript.Tool, mask secret.Mask) chat.CallResult {
	output, isCut := strings.CutSuffix(tool.Output, transcript.CutMark)
	output = colours.ReplaceAllString(output, "")
	output = forModel.ReplaceAllString(turnqueue.WithoutTags(output), "")

	result := chat.CallResult{Call: chat.CallID(tool.ID), Outcome: chat.CallDone, Cut: isCut}
	switch {
	case tool.Error && strings.HasPrefix(output, refusalStart):
		result.Outcome = chat.CallRefused
		_, output, _ = strings.Cut(output, reasonStart)
	case tool.Error && (output == hook.NoReason || output == transcript.Declined):
		result.Outcome = chat.CallRefused
		output = ""
	case tool.Error:
		result.Outcome = chat.CallFailed
	case backgroundStart.MatchString(output):
		output = backgroundStart.FindString(output)
	case answersStart.MatchString(output) && givenAnswer.MatchString(output):
		output = answersIn(output)
	}
	result.Output = hider(mask, isCut)(strings.Trim(output, "\n"))
	return result
}

// answersIn returns a person's answers, one on each line.
func answersIn(output string) string {
	var answers []string
	for _, match := range givenAnswer.FindAllStringSubmatch(output, -1) {
		answers = append(answers, match[1])
	}
	return strings.Join(answers, "\n")
}
