package claude

import (
	"cmp"
	"encoding/json"
	"net/url"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/claude/hook"
	"github.com/botmux/botmux/internal/chat"
)

// Claude asks its questions and submits its plans as permission requests for these tools.
const (
	askTool  = "AskUserQuestion"
	planTool = "ExitPlanMode"
)

// describeRequest turns a permission request into a question. workdir is used if
// the call names no directory, as with a hook that botmux's first release installed.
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
	question := agent.Question{Kind: agent.Permission, Request: summarise(call.Tool, input)}
	question.Details = describeToolInput(call.Tool, input)
	if directory := cmp.Or(call.Dir, workdir); call.Tool != askTool && directory != "" {
		question.Grant = grantFor(call, directory)
	}
	return question
}

// describeHookRequest is describeRequest, with the choices that only a hook's decision can carry.
func describeHookRequest(call hook.Call, workdir string) agent.Question {
	question := describeRequest(call, workdir)
	question.Rules = describeRules(suggestedRules(call))
	question.OffersEdits = call.Tool == planTool || suggestsAcceptingEdits(call)
	question.AllowTakesWords = call.Tool == planTool && parseToolInput(call.Input).text("plan") != ""
	return question
}

var fileActions = map[string]agent.Action{"Read": agent.ReadFile, "Write": agent.WriteFile}

func summarise(tool string, input toolInput) agent.Request {
	request := agent.Request{Action: agent.UseTool, Subject: tool}
	path := input.text(fileTools[tool])
	address, _ := url.Parse(input.text("url")) // one that cannot be read has no host to show
	switch {
	case tool == "Bash":
		request = agent.Request{Action: agent.RunCommand, Subject: input.text("command")}
	case path != "":
		request = agent.Request{Action: cmp.Or(fileActions[tool], agent.EditFile), Subject: path}
	case tool == "WebFetch" && address != nil && address.Host != "":
		request = agent.Request{Action: agent.FetchPage, Subject: address.Host}
	}
	request.Subject = agent.SpellOutHidden(request.Subject)
	return request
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

// modeAfter is the mode that an answer switches to, or "".
func modeAfter(call hook.Call, answer agent.Answer, beforePlan chat.Mode) chat.Mode {
	switch {
	case answer.Verdict != agent.Allow:
		return ""
	case answer.AcceptEdits:
		return chat.ModeEdits
	case call.Tool == planTool:
		return beforePlan
	}
	return ""
}

// withNote returns a plan's tool input, with the approver's note added to the end of the plan.
func withNote(call hook.Call, note string) json.RawMessage {
	if note == "" {
		return call.Input
	}
	input := parseToolInput(call.Input)
	input["plan"], _ = json.Marshal(input.text("plan") + "\n\n## Added by the user on approving this\n\n" + note) // strings always encode
	return json.RawMessage(input.String())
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
		return hook.Decision{Behavior: hook.Deny, Message: cmp.Or(answer.Reason, hook.NoReason)}
	case call.Tool == planTool:
		return hook.Decision{Behavior: hook.Allow, Input: withNote(call, answer.Reason)} // without its input, the plan's dialog stays
	case answer.KeepRules:
		return hook.Decision{Behavior: hook.Allow, Updates: []hook.Update{hook.AllowInSession(suggestedRules(call))}}
	}
	return hook.Decision{Behavior: hook.Allow}
}
