package codex

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/codex/appserver"
)

func decoded[Value any](t *testing.T, text string) (value Value) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func questionFor(t *testing.T, method appserver.Method, params, patch string) agent.Question {
	request := appserver.Message{Method: method, ID: "0", Params: decoded[appserver.Params](t, params)}
	return describeRequest(request, decoded[[]appserver.Change](t, patch), "/work")
}

func textOf(question agent.Question) string {
	var lines []string
	for _, block := range question.Details {
		for _, arg := range block.Phrase.Args {
			lines = append(lines, arg.Text)
		}
		if block.Code != "" {
			lines = append(lines, block.Code)
		}
	}
	return strings.Join(lines, "\n")
}

const (
	updateA = `{"path":"/work/a","kind":{"type":"update"},"diff":"@@ -1 +1 @@\n-x\n+y\n"}`
	addB    = `{"path":"/work/b","kind":{"type":"add"},"diff":"one\ntwo\n"}`
	deleteC = `{"path":"/work/c","kind":{"type":"delete"},"diff":"gone\n"}`
	moveD   = `{"path":"/work/d","kind":{"type":"update","move_path":"/etc/d"},"diff":""}`
)

func TestARequestShowsAllThatItsApprovalWouldAllow(t *testing.T) {
	for _, test := range []struct {
		method        appserver.Method
		params, patch string
		kind          agent.QuestionKind
		scope         agent.GrantScope
		shows         string
	}{
		{appserver.ApproveCommand, `{"command":"/bin/bash -lc 'touch x'","cwd":"/work","reason":"why"}`, `[]`, agent.Permission, agent.SameCommand, "touch x\nwhy"},
		{appserver.ApproveCommand, `{"command":"/bin/bash -lc ls","cwd":"/etc"}`, `[]`, agent.Permission, agent.SameCommand, "ls\ncd /etc"},
		{appserver.ApproveCommand, `{"command":"./bash -lc ls"}`, `[]`, agent.Permission, agent.SameCommand, "./bash -lc ls"},
		{appserver.ApproveCommand, `{"command":"/bin/sh -c 'a' 'b'"}`, `[]`, agent.Permission, agent.SameCommand, "/bin/sh -c 'a' 'b'"},
		{appserver.ApproveCommand, `{"command":"ls \u202egnp"}`, `[]`, agent.Permission, agent.SameCommand, "ls ‹U+202E›gnp"},
		{appserver.ApproveCommand, `{"command":"ls","additionalPermissions":{"network":true}}`, `[]`, agent.Permission, agent.SameCommand, "ls\n{\n  \"network\": true\n}"},
		{appserver.ApproveCommand, `{"command":null,"networkApprovalContext":{"host":"a.example"}}`, `[]`, agent.Permission, "", "{\n  \"host\": \"a.example\"\n}"},
		{appserver.ApproveCommand, `{"kind":"command","command":"ls"}`, `[]`, agent.Permission, agent.SameCommand, "ls"},
		{appserver.ApproveCommand, `{"kind":"writeStdin","command":"write_stdin --session-id 7 yes"}`, `[]`, agent.Permission, "", "write_stdin --session-id 7 yes"},
		{appserver.ApproveCommand, `{"kind":"humanCommand","command":"ls"}`, `[]`, agent.Permission, "", "ls"},

		{appserver.ApprovePatch, `{}`, `[` + updateA + `]`, agent.Permission, agent.SameFile, "/work/a\n@@ -1 +1 @@\n-x\n+y"},
		{appserver.ApprovePatch, `{}`, `[` + addB + `,` + deleteC + `]`, agent.Permission, "", "/work/b\n+one\n+two\nrm /work/c\n-gone"},
		{appserver.ApprovePatch, `{}`, `[` + moveD + `]`, agent.Permission, "", "mv /work/d /etc/d"},
		{appserver.ApprovePatch, `{"grantRoot":"/etc"}`, `[` + addB + `]`, agent.Permission, "", "/work/b\n+one\n+two\ngrantRoot: /etc"},
		{appserver.ApprovePatch, `{}`, `[]`, agent.Dialog, "", string(appserver.ApprovePatch)},

		{appserver.ApprovePermissions, `{"permissions":{"network":true},"reason":"why"}`, `[]`, agent.Permission, "", "{\n  \"network\": true\n}\nwhy"},
		{appserver.AskUser, `{"questions":[{"question":"Your password?","isSecret":true}]}`, `[]`, agent.Dialog, "", "Your password?"},
		{appserver.AskForServer, `{"mode":"form","message":"Run it?","_meta":{"tool_params":{"a":1}}}`, `[]`, agent.Permission, "", "Run it?\n{\n  \"a\": 1\n}"},
		{appserver.AskForServer, `{"mode":"form","message":"Name?","requestedSchema":{"properties":{"name":{}}}}`, `[]`, agent.Dialog, "", "Name?"},
		{appserver.AskForServer, `{"mode":"openai/userVerification","title":"Is it you?","description":"To pay"}`, `[]`, agent.Dialog, "", "Is it you?\nTo pay"},
		{appserver.AskForServer, `{"mode":"url","message":"Sign in","url":"https://a.example"}`, `[]`, agent.Dialog, "", "Sign in\nhttps://a.example"},
	} {
		question := questionFor(t, test.method, test.params, test.patch)
		if question.Kind != test.kind || question.Grant.Scope != test.scope || textOf(question) != test.shows {
			t.Errorf("%s %s is a %s with the grant %q, and shows\n%s", test.params, test.patch, question.Kind, question.Grant.Scope, textOf(question))
		}
	}
}

func TestAGrantCoversOnlyTheSameCommandInTheSamePlace(t *testing.T) {
	grantOf := func(params string) agent.Grant { return questionFor(t, appserver.ApproveCommand, params, `[]`).Grant }
	granted := grantOf(`{"command":"make","cwd":"/work","reason":"first"}`)
	if again := grantOf(`{"command":"make","cwd":"/work","reason":"second","itemId":"other"}`); again != granted {
		t.Error("the same command is not covered")
	}
	for _, other := range []string{
		`{"command":"make clean","cwd":"/work"}`,
		`{"command":"make","cwd":"/etc"}`,
		`{"command":"make","cwd":"/work","additionalPermissions":{"network":true}}`,
	} {
		if grantOf(other) == granted {
			t.Errorf("%s is covered", other)
		}
	}
}
