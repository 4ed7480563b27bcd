package approval

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/botmux/botmux/internal/agent/claude/hook"
	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/route"
)

const (
	colour = `{"question":"Colour?","options":[{"label":"Red","description":"warm"},{"label":"Blue"}]}`
	sizes  = `{"question":"Sizes?","multiSelect":true,"options":[{"label":"S"},{"label":"L"}]}`
	oneTap = `AskUserQuestion {"questions":[` + colour + `]}`
	form   = `AskUserQuestion {"questions":[` + colour + `,` + sizes + `]}`
	plan   = `ExitPlanMode {"plan":"# Plan","planFilePath":"/p.md"}`
)

func callOf(request string) hook.Call {
	tool, input, _ := strings.Cut(request, " ")
	return hook.Call{Tool: tool, Input: json.RawMessage(input)}
}

// outline is the words of a card that are not ours, and its choices.
func outline(r chat.Reply) string {
	var parts []string
	var buttons []chat.Button
	for _, b := range r.Blocks {
		switch b.Phrase.Say {
		case chat.SayVerbatim:
			parts = append(parts, b.Phrase.Args[0].Text)
		case "":
			parts = append(parts, b.Markdown+b.Code)
		default:
		}
		buttons = append(buttons, b.Buttons...)
	}
	text := strings.Join(parts, "|") + " →"
	for _, b := range append(buttons, r.Buttons...) {
		text += " " + string(b.Choice)
	}
	return text
}

func TestACardShowsAllThatItWouldAllow(t *testing.T) {
	const three = " → allow always deny"
	for request, want := range map[string]string{
		`Bash {"command":"ls\r\u202erm x","description":"List","noSandbox":true}`: "ls‹U+000D›‹U+202E›rm x|List|{\n  \"noSandbox\": true\n}" + three,
		`Bash {"command":["a<b"]}`: "{\n  \"command\": [\n    \"a<b\"\n  ]\n}" + three,
		`Edit {"file_path":"/f","old_string":"a\nb\nc","new_string":"a\nB\nc","replace_all":false}`: "/f|  a\n- b\n+ B\n  c" + three,
		`Edit {"old_string":"a\n","new_string":"a\na\n","replace_all":true}`:                        "  a\n+ a|{\n  \"replace_all\": true\n}" + three,
		`Write {"file_path":"/f","content":"x\n"}`:                                                  "/f|+ x" + three,
		`mcp__odd 7`:                             "{\n  \"input\": 7\n}" + three,
		`ExitPlanMode {"plan":"Go","allowed":1}`: "Go|{\n  \"allowed\": 1\n} → allow deny",
		`AskUserQuestion {"questions":"odd"}`:    "{\n  \"questions\": \"odd\"\n} → allow deny",
		plan:                                     "# Plan → allow deny",
		oneTap:                                   "Colour?\n• Red: warm\n• Blue → 0 1 submit",
		form:                                     "Colour?\n• Red: warm\n• Blue|Sizes?\n• S\n• L → submit",
	} {
		card, need := Card(callOf(request))
		if got := outline(card); got != want || (need == route.NeedApprover) != strings.HasSuffix(want, "deny") {
			t.Errorf("%s: need %s, %q", request, need, got)
		}
	}
	d := terminal.Dialog{Text: "Limit", Options: []string{"Upgrade your plan", "Wait"}}
	if got := outline(DialogCard(terminal.Screen{Dialog: d})); got != "Limit → 1 escape" {
		t.Errorf("the limit menu: %q", got)
	}
}

func TestAClickBecomesClaudesAnswer(t *testing.T) {
	type fields = map[string][]string
	for _, c := range []struct {
		request string
		choice  chat.Choice
		fields  fields
		want    string
	}{
		{"Bash {}", allow, nil, "allow"},
		{"Bash {}", Always, nil, "allow"},
		{"Bash {}", deny, fields{"reason": {" later "}}, "deny later"},
		{"Bash {}", "0", nil, ""},
		{plan, allow, nil, `allow "# Plan"`},
		{plan, deny, nil, "deny The user said no."},
		{oneTap, "1", fields{"own0": {"half typed"}}, `allow {"Colour?":"Blue"}`},
		{oneTap, submit, fields{"own0": {"Green"}}, `allow {"Colour?":"Green"}`},
		{oneTap, "2", nil, ""},
		{oneTap, allow, nil, ""},
		{form, submit, fields{"pick0": {"0"}, "pick1": {"0", "1", "-1"}, "own1": {"XL"}}, `allow {"Colour?":"Red","Sizes?":"S, L, XL"}`},
		{form, submit, fields{"pick0": {"0"}, "own1": {" "}}, ""},
	} {
		h := callOf(c.request)
		d, _ := Decide(h, chat.Click{Choice: c.choice, Fields: c.fields})
		input := gjson.GetBytes(d.Input, "@ugly")
		got := strings.TrimSpace(string(d.Behavior) + " " + d.Message + input.Get("answers").Raw + input.Get("plan").Raw)
		if got != c.want || d.Input != nil && input.Get("questions").Raw != gjson.GetBytes(h.Input, "questions").Raw {
			t.Errorf("%s on %s: %q, %s", c.choice, c.request, got, d.Input)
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
	} {
		if (Grant(callOf(c.a)) == Grant(callOf(c.b))) != c.same {
			t.Errorf("%s covers %s: %t", c.a, c.b, !c.same)
		}
	}
	if Grant(callOf(plan))+Grant(callOf(oneTap)) != "" {
		t.Error("a plan or a question can be granted")
	}
}
