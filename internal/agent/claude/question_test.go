package claude

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/claude/hook"
	"github.com/botmux/botmux/internal/agent/claude/terminal"
)

const (
	colour = `{"question":"Colour?","options":[{"label":"Red","description":"warm"},{"label":"Blue"}]}`
	sizes  = `{"question":"Sizes?","multiSelect":true,"options":[{"label":"S"},{"label":"L"}]}`
	form   = `AskUserQuestion {"questions":[` + colour + `,` + sizes + `]}`
	plan   = `ExitPlanMode {"plan":"# Plan","planFilePath":"/p.md"}`
)

// callOf makes a hook call of a tool's name and its input.
func callOf(request string) hook.Call {
	tool, input, _ := strings.Cut(request, " ")
	return hook.Call{Tool: tool, Input: json.RawMessage(input)}
}

func outline(question agent.Question) string {
	parts := []string{string(question.Kind)}
	for _, block := range question.Details {
		text := block.Markdown + block.Code
		for _, arg := range block.Phrase.Args {
			text += arg.Text
		}
		parts = append(parts, text)
	}
	for _, item := range question.Form {
		parts = append(parts, item.Text)
		for _, option := range item.Options {
			parts = append(parts, option.Label+option.Description)
		}
	}
	for _, option := range question.Options {
		parts = append(parts, option.Label)
	}
	return strings.Join(parts, "|") + " → " + string(question.Grant.Scope)
}

func TestAQuestionShowsAllThatItWouldAllow(t *testing.T) {
	for request, want := range map[string]string{
		`Bash {"command":"ls\r\u202erm x","description":"List","noSandbox":true}`: "permission|ls‹U+000D›‹U+202E›rm x|List|{\n  \"noSandbox\": true\n} → command",
		`Bash {"command":["a<b"]}`: "permission|{\n  \"command\": [\n    \"a<b\"\n  ]\n} → command",
		`Edit {"file_path":"/f","old_string":"a\nb\nc","new_string":"a\nB\nc","replace_all":false}`: "permission|/f|  a\n- b\n+ B\n  c → file",
		`Edit {"old_string":"a\n","new_string":"a\na\n","replace_all":true}`:                        "permission|  a\n+ a|{\n  \"replace_all\": true\n} → tool",
		`Write {"file_path":"/f","content":"x\n"}`:                                                  "permission|/f|+ x → file",
		`mcp__odd 7`:                             "permission|{\n  \"input\": 7\n} → tool",
		`ExitPlanMode {"plan":"Go","allowed":1}`: "plan|Go|{\n  \"allowed\": 1\n} → ",
		`AskUserQuestion {"questions":"odd"}`:    "permission|{\n  \"questions\": \"odd\"\n} → ",
		plan:                                     "plan|# Plan → ",
		form:                                     "form|Colour?|Redwarm|Blue|Sizes?|S|L → ",
	} {
		if got := outline(describeRequest(callOf(request), "/work")); got != want {
			t.Errorf("%s: %q", request, got)
		}
	}
	menu := describeDialog(terminal.Dialog{Text: "Limit", Options: []string{"Upgrade your plan", "Wait"}})
	if got := outline(menu); got != "dialog|Limit|Wait → " || menu.Options[0].Number != 1 {
		t.Errorf("the limit menu: %+v", menu)
	}
}

func TestAnAnswerBecomesClaudesDecision(t *testing.T) {
	for _, c := range []struct {
		request string
		answer  agent.Answer
		want    string
	}{
		{"Bash {}", agent.Answer{Verdict: agent.Allow}, "allow"},
		{"Bash {}", agent.Answer{Verdict: agent.Deny, Reason: "later"}, "deny later"},
		{"Bash {}", agent.Answer{Verdict: agent.Cancel}, "deny The user said no."},
		{plan, agent.Answer{Verdict: agent.Allow}, `allow {"plan":"# Plan","planFilePath":"/p.md"}`},
		{plan, agent.Answer{Verdict: agent.Deny}, "deny The user said no."},
		{form, agent.Answer{Verdict: agent.Fill, Form: []string{"Red", "S, L"}},
			`allow {"answers":{"Colour?":"Red","Sizes?":"S, L"},"questions":[` + colour + `,` + sizes + `]}`},
	} {
		decision := decide(callOf(c.request), c.answer)
		var input bytes.Buffer
		_ = json.Compact(&input, decision.Input) // with no input it stays empty
		if got := strings.TrimSpace(string(decision.Behavior) + " " + decision.Message + input.String()); got != c.want {
			t.Errorf("%+v to %s: %s", c.answer, c.request, got)
		}
	}
}

func TestAGrantCoversOneCommandFileOrTool(t *testing.T) {
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{`Bash {"command":"ls","description":"a"}`, `Bash {"timeout":5,"command":"ls"}`, true},
		{`Bash {"command":"ls"}`, `Bash {"command":"ls; rm x"}`, false},
		{`Bash {"command":"ls"}`, `Bash {"command":"ls","noSandbox":true}`, false},
		{`Edit {"file_path":"/a","new_string":"1"}`, `Edit {"file_path":"/a","new_string":"2"}`, true},
		{`Edit {"file_path":"/a"}`, `Edit {"file_path":"/b"}`, false},
		{`Read {"file_path":"/a"}`, `Write {"file_path":"/a"}`, false},
		{`WebSearch {"query":"a"}`, `WebSearch {"query":"b"}`, true},
		{`mcp__fs {"command":"delete","file_path":"/a"}`, `mcp__fs {"command":"delete","file_path":"/b"}`, false},
		{`mcp__fs {"command":"delete","notebook_path":"/a"}`, `mcp__fs {"command":"delete","notebook_path":"/b"}`, false},
		{`mcp__fs {"file_path":"/a","action":"read"}`, `mcp__fs {"file_path":"/a","action":"delete"}`, false},
		{`mcp__fs {"file_path":"/a","notebook_path":"b"}`, `mcp__fs {"file_path":"/ab"}`, false},
		{`mcp__job {"command":"run","description":"a"}`, `mcp__job {"command":"run","description":"b"}`, false},
	} {
		if (grantFor(callOf(c.a), "/work") == grantFor(callOf(c.b), "/work")) != c.same {
			t.Errorf("%s covers %s: %t", c.a, c.b, !c.same)
		}
	}
}

func TestAGrantIsForTheDirectoryWhereTheToolWouldRun(t *testing.T) {
	call := callOf(`Bash {"command":"./deploy.sh"}`)
	if got := describeRequest(call, "/work").Grant.Directory; got != "/work" {
		t.Errorf("with no directory in the call, it is for %s", got)
	}
	call.Dir = "/work/prod"
	if got := describeRequest(call, "/work").Grant.Directory; got != "/work/prod" {
		t.Errorf("after a cd in the shell, it is for %s", got)
	}
}
