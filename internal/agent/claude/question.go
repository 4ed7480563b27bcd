package claude

import (
	"cmp"
	"encoding/json"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/claude/hook"
	"github.com/botmux/botmux/internal/chat"
)

// Claude asks its questions and submits its plans as permission requests for these tools.
const (
	askTool  = "AskUserQuestion"
	planTool = "ExitPlanMode"
)

// noReason is what the model is told of a denial that came with no words.
const noReason = "The user said no."

// describeRequest turns a permission request into a question. workdir stands in
// if the call names no directory, as those from a hook of the first release do not.
func describeRequest(call hook.Call, workdir string) agent.Question {
	if form := formOf(call); form != nil {
		return agent.Question{Kind: agent.Form, Form: form}
	}
	input := parseToolInput(call.Input)
	if call.Tool == planTool {
		plan := chat.Block{Markdown: input.take("plan")}
		delete(input, "planFilePath")
		rest := describeToolInput(call.Tool, input) // a plan can ask for permissions too
		return agent.Question{Kind: agent.Plan, Details: append([]chat.Block{plan}, rest...)}
	}
	question := agent.Question{Kind: agent.Permission, Tool: call.Tool, Details: describeToolInput(call.Tool, input)}
	if directory := cmp.Or(call.Dir, workdir); call.Tool != askTool && directory != "" {
		question.Grant = grantFor(call, directory)
	}
	return question
}

// formOf returns the questions that Claude asks, or nil if the call is no such thing.
func formOf(call hook.Call) []agent.FormItem {
	var input struct {
		Questions []struct {
			Question    string
			MultiSelect bool
			Options     []struct{ Label, Description string }
		}
	}
	if call.Tool != askTool || json.Unmarshal(call.Input, &input) != nil {
		return nil
	}
	var form []agent.FormItem
	for _, question := range input.Questions {
		item := agent.FormItem{Text: question.Question, Multiple: question.MultiSelect}
		for _, option := range question.Options {
			item.Options = append(item.Options, agent.Option{Label: option.Label, Description: option.Description})
		}
		form = append(form, item)
	}
	return form
}

// decide puts an answer into the words that Claude expects from its hook.
func decide(call hook.Call, answer agent.Answer) hook.Decision {
	switch {
	case answer.Verdict == agent.Fill:
		answers := map[string]string{}
		for i, item := range formOf(call) {
			answers[item.Text] = answer.Form[i]
		}
		input := parseToolInput(call.Input)
		input["answers"], _ = json.Marshal(answers) // strings always encode
		return hook.Decision{Behavior: hook.Allow, Input: json.RawMessage(input.String())}
	case answer.Verdict != agent.Allow:
		return hook.Decision{Behavior: hook.Deny, Message: cmp.Or(answer.Reason, noReason)}
	case call.Tool == planTool:
		return hook.Decision{Behavior: hook.Allow, Input: call.Input} // without its input, the plan's dialog stays
	}
	return hook.Decision{Behavior: hook.Allow}
}
