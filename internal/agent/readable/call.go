package readable

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/botmux/botmux/internal/agent/codex/rollout"
	"github.com/botmux/botmux/internal/agent/secret"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/transcript"
)

// maxSubject is how many characters a subject has.
const maxSubject = 200

// subjectArguments are those that say best what a call is about, the best first.
var subjectArguments = []string{"pattern", "file_path", "notebook_path", "url", "query", "skill", "subject", "description", "command"}

// Call describes a call of a tool.
func Call(tool transcript.Tool, mask secret.Mask) chat.Call {
	call, _ := describeCall(tool, mask)
	return call
}

// describeCall also returns the plan that the call puts up for approval, if it does.
func describeCall(tool transcript.Tool, mask secret.Mask) (call chat.Call, plan string) {
	input, isCut := strings.CutSuffix(tool.Input, transcript.CutMark)
	args := parseArguments(input, hider(mask, isCut))
	call = chat.Call{ID: chat.CallID(tool.ID), Tool: tool.Name, Cut: isCut}
	switch tool.Name {
	case "Bash", rollout.ToolCommand:
		call.Command = args.take("command")
		call.Subject = call.Command
	case "Edit":
		call.Subject = args.take("file_path")
		call.Diff = diffOfEdit(args.take("old_string"), args.take("new_string"), isCut)
	case "Write":
		call.Subject = args.take("file_path")
		call.Diff = withSign("+", args.take("content"))
	case rollout.ToolPatch:
		call.Subject = args.take("file_path")
		call.Diff = diffOfPatch(args.take("diff"))
	case "AskUserQuestion":
		call.Questions = args.takeQuestions()
		if len(call.Questions) > 0 {
			call.Subject = call.Questions[0].Text
		}
	case "ExitPlanMode":
		plan = args.take("plan")
	default:
		for _, name := range subjectArguments {
			call.Subject = cmp.Or(call.Subject, args.text(name))
		}
	}
	call.Arguments = args.rest()
	if call.Subject == "" && len(call.Arguments) > 0 {
		call.Subject = call.Arguments[0].Text
	}
	call.Subject = chat.OneLine(call.Subject, maxSubject)
	return call, plan
}

func (a arguments) takeQuestions() []chat.AskedQuestion {
	var asked []struct {
		Question string
		Options  []struct{ Label, Description string }
	}
	if err := json.Unmarshal(a.values["questions"], &asked); err != nil {
		return nil
	}
	delete(a.values, "questions")
	var questions []chat.AskedQuestion
	for _, one := range asked {
		question := chat.AskedQuestion{Text: a.hide(one.Question)}
		for _, option := range one.Options {
			if option.Label != "" { // or it was cut off
				question.Options = append(question.Options, chat.Labelled{Label: a.hide(option.Label), Text: a.hide(option.Description)})
			}
		}
		questions = append(questions, question)
	}
	return questions
}

var diffSigns = map[udiff.OpKind]string{udiff.Delete: "-", udiff.Insert: "+", udiff.Equal: " "}

// diffOfEdit has every line of both texts. If the edit was cut, they are not compared, since what is missing would look deleted.
func diffOfEdit(before, after string, isCut bool) string {
	before, after = withFinalNewline(before), withFinalNewline(after)
	everyLine := strings.Count(before, "\n")
	unified, err := udiff.ToUnifiedDiff("", "", before, udiff.Lines(before, after), everyLine)
	if err != nil || isCut {
		return withSign("-", before) + withSign("+", after)
	}
	var diff strings.Builder
	for _, hunk := range unified.Hunks {
		for _, line := range hunk.Lines {
			diff.WriteString(diffSigns[line.Kind] + line.Content)
		}
	}
	return diff.String()
}

func withSign(sign, text string) string {
	var signed strings.Builder
	for line := range strings.Lines(withFinalNewline(text)) {
		signed.WriteString(sign + line)
	}
	return signed.String()
}

func withFinalNewline(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}
