package codex

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/codex/appserver"
)

// hear applies lines, each a method and its parameters. A line that is no JSON gives what could be read of it.
func hear(p *serverView, lines string) {
	for line := range strings.Lines(lines) {
		method, params, _ := strings.Cut(strings.TrimSpace(line), " ")
		var fields struct {
			appserver.Params
			ID appserver.RequestID
		}
		_ = json.Unmarshal([]byte(params), &fields)
		p.apply(appserver.Message{Method: appserver.Method(method), ID: fields.ID, Params: fields.Params})
	}
}

func viewAfter(lines string) *serverView {
	p := newServerView(appserver.Subscription{Thread: appserver.Thread{ID: "ours", Cwd: "/work"}}, nil)
	hear(p, lines)
	return p
}

const busyServer = `
	thread/started {"thread":{"id":"kid","parentThreadId":"ours","source":{"subAgent":{"thread_spawn":{"agent_path":"/root/audit"}}}}}
	thread/started {"thread":{"id":"grandkid","parentThreadId":"kid","sessionId":"ours"}}
	thread/started {"thread":{"id":"theirs"}}
	thread/started {"thread":{"id":"their-kid","parentThreadId":"theirs","sessionId":"theirs"}}
	thread/status/changed {"threadId":"kid","status":{"type":"active"}}
	thread/status/changed {"threadId":"their-kid","status":{"type":"active"}}
	thread/status/changed {"threadId":"theirs","status":{"type":"active","activeFlags":["waitingOnApproval"]}}
	item/commandExecution/requestApproval {"id":0,"threadId":"kid","turnId":"t1","command":"kid's"}
	item/commandExecution/requestApproval {"id":0,"threadId":"kid","turnId":"t1","command":"kid's"}
	item/commandExecution/requestApproval {"id":1,"threadId":"grandkid","turnId":"t2","command":"grandkid's"}
	item/commandExecution/requestApproval {"id":2,"threadId":"theirs","turnId":"t3","command":"theirs"}
	item/commandExecution/requestApproval {"id":3,"threadId":"their-kid","turnId":"t4","command":"their kid's"}
	item/commandExecution/requestApproval {"id":4,"threadId":"unknown","turnId":"t5","command":"a stranger's"}
	item/tool/call {"id":5,"threadId":"ours"}
`

func subjectsOf(p *serverView) string {
	var subjects []string
	for _, question := range p.questions() {
		subjects = append(subjects, question.Asker+": "+question.Request.Subject)
	}
	return strings.Join(subjects, ", ")
}

func TestOnlyTheRootAndItsSubagentsAreReported(t *testing.T) {
	p := viewAfter(busyServer)
	if got := subjectsOf(p); got != "audit: kid's, grandkid: grandkid's" {
		t.Errorf("the questions are %s", got)
	}
	if subagents := p.subagents(); len(subagents) != 1 || subagents[0].about.ID != "kid" || p.activity() != agent.Idle {
		t.Errorf("it is %s, with the subagents %+v", p.activity(), subagents)
	}

	hear(p, `serverRequest/resolved {"threadId":"kid","requestId":0}
		turn/completed {"threadId":"grandkid","turn":{"id":"t2"}}`)
	if got := subjectsOf(p); got != "" {
		t.Errorf("these are still open: %s", got)
	}
}

func TestARequestThatBotmuxDoesNotKnowIsAWaitWithNoQuestion(t *testing.T) {
	p := viewAfter(`thread/status/changed {"threadId":"ours","status":{"type":"active","activeFlags":["waitingOnApproval"]}}
		item/teleport/requestApproval {"id":0,"threadId":"ours"}`)
	if p.activity() != agent.Asking || len(p.questions()) > 0 {
		t.Errorf("it is %s, with the questions %s", p.activity(), subjectsOf(p))
	}
}

func TestLiveWordsNeverEndInTheMiddleOfASecret(t *testing.T) {
	for written, want := range map[string]string{"the key is sk-pro": "the key is ", "密钥是sk-pro": "密钥是", "sk-pro": ""} {
		p := viewAfter(`item/started {"threadId":"ours","item":{"type":"agentMessage","id":"m"}}
			item/agentMessage/delta {"threadId":"ours","itemId":"m","delta":"` + written + `"}`)
		if got := p.thread("ours").turn.addTo(agent.Work{}, "/work").Words.Text; got != want {
			t.Errorf("of %q, %q is shown", written, got)
		}
	}
}

func FuzzServerView(f *testing.F) {
	f.Add(busyServer)
	f.Add(`item/started {"threadId":"ours","item":{"type":"fileChange","id":"p","changes":[` + updateA + `]}}
		item/fileChange/requestApproval {"id":0,"threadId":"ours","itemId":"p"}
		thread/closed {"threadId":"ours"}`)
	f.Fuzz(func(t *testing.T, lines string) {
		p := viewAfter(lines)
		for _, question := range p.questions() {
			if question.ID == "" || question.State != agent.Waiting {
				t.Errorf("the question is %+v", question)
			}
		}
	})
}

func TestAWaitingThreadHasARequestToComeAfterItsSubscription(t *testing.T) {
	waiting := appserver.Status{Type: "active", ActiveFlags: []string{"waitingOnApproval"}}
	for _, next := range []string{
		`item/commandExecution/requestApproval {"id":0,"threadId":"kid","turnId":"t1"}`,
		`thread/status/changed {"threadId":"kid","status":{"type":"active"}}`,
	} {
		view := viewAfter("")
		view.subscribe(appserver.Subscription{Thread: appserver.Thread{ID: "kid", Status: waiting}})
		if !view.awaitsReplay() {
			t.Error("the request is taken to be over before it has come")
		}
		hear(view, next)
		if view.awaitsReplay() {
			t.Errorf("it still waits after %s", next)
		}
	}
}
