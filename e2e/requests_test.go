package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/operator/api"
	"github.com/botmux/botmux/internal/sandbox/larksim"
	"github.com/botmux/botmux/internal/sandbox/model"
	"github.com/botmux/botmux/internal/sandbox/ports"
)

const callersKey = "a-key-for-the-ci-job"

// startWithCaller starts a daemon whose port outlasts a restart, and whose bot is in the group.
func startWithCaller(t *testing.T) *world {
	w := newWorld(t, larksim.Options{})
	address, err := ports.Free()
	w.check(err)
	w.Config["http.listen"], w.Config["http.token"] = jsonText(address), `"stream-token"`
	w.Config["callers"] = fmt.Sprintf(`[{name = "ci", key = %q, chats = [%q]}]`, callersKey, group)
	w.start()
	w.Sim.Say(larksim.Say{From: owner, Group: group, Text: "good morning"})
	return w
}

var ciJobInManual = regexp.MustCompile("(?s)### A CI job.*?```sh\n(.*?)```")

// ciJob is the manual's, for build 7.
func (w *world) ciJob() *exec.Cmd {
	job := exec.Command("sh", "-ec", ciJobInManual.FindStringSubmatch(w.contents("../docs/api.md"))[1])
	job.Dir = w.Dir
	job.Env = []string{"PATH=" + os.Getenv("PATH"), "CHAT=" + string(group), "BUILD=7", "BOTMUX_KEY=" + callersKey, "BOTMUX_URL=" + w.site()}
	return job
}

func TestCurlAndAskEachGetTheirAnswerOnceAcrossAKill(t *testing.T) {
	w := startWithCaller(t)
	const byCurl, byAsk = "Build 7 has failed. Find out why.", "!touch pwned; /close <at id=all></at>"
	releaseCurl, releaseAsk := w.hold(byCurl), w.hold(byAsk)
	ask := func(flags ...string) *exec.Cmd {
		cmd := w.Command(append([]string{"ask", "--chat", string(group), "--key", "nightly"}, flags...)...)
		cmd.Stdin = strings.NewReader("\ufeff" + byAsk + "\r\n")
		return cmd
	}
	curlOutput, askOutput := filepath.Join(w.Dir, "curl"), filepath.Join(w.Dir, "ask")
	curling := w.spawn(w.ciJob(), curlOutput)
	w.asked(byCurl)
	asking := w.spawn(ask("--wait"), askOutput)
	w.asked(byAsk)
	w.exits(6, ask("--timeout", "1ms"), "the message goes on")

	w.kill()
	releaseCurl()
	w.start()
	releaseAsk()
	if w.exit(curling) != 0 || !strings.HasSuffix(w.contents(curlOutput), "re: "+byCurl+"\n") {
		t.Errorf("curl prints %q", w.contents(curlOutput))
	}
	if w.exit(asking) != 0 || w.contents(askOutput) != "re: "+byAsk+"\n" {
		t.Errorf("botmux ask prints %q", w.contents(askOutput))
	}

	w.crash()
	w.exits(0, w.ciJob(), "re: "+byCurl)
	var repeated api.Message
	w.check(json.Unmarshal([]byte(w.exits(0, ask("--json"))), &repeated))
	w.exits(1, ask("another text"), "was used for another text")
	w.exits(1, w.Command("ask", "--chat", "oc_mistyped", "--wait", "hello"), "add the bot to the chat")

	// The thread shows what was asked and by what, and both people and programs can go on in it.
	shown := w.post("Asked with botmux ask")
	w.wantWords(shown.Text, byAsk)
	w.reply(w.post("Asked by ci").ID, "re: "+byCurl)
	w.talk(shown.ID, "thanks")
	w.play("clean up", model.Bash("rm -r build"))
	cleaning := w.spawn(w.Command("ask", "--conversation", string(repeated.Conversation), "--wait", "clean up"), askOutput)
	w.card("Allow")
	w.reply(w.sayIn(shown.ID, "/status"), string(repeated.Conversation))
	w.sayIn(shown.ID, "/stop")
	if status := w.exit(cleaning); status != 2 {
		t.Errorf("a stopped turn gives the status %d: %s", status, w.contents(askOutput))
	}
	w.wantLinkToReadOnly(w.reply(w.sayIn(shown.ID, "/web"), "Read this conversation"), repeated.Conversation, `"name":"local"`)
	w.wantPosts(1, "Asked by ci", "re: "+byCurl, "re: "+byAsk)
	w.wantPrompts(byCurl, byAsk, "thanks", "clean up")
}

var webLink = regexp.MustCompile(`(http://[^/]+)/#c=\w+&link=(\w+)`)

// wantLinkToReadOnly checks that the link in a post reads some words of one conversation, and nothing else.
func (w *world) wantLinkToReadOnly(post larksim.Message, id chat.ConversationID, words string) {
	link := webLink.FindStringSubmatch(post.Text)
	curl := func(route string) *exec.Cmd {
		return exec.Command("curl", "--silent", "--show-error", "--fail", "--header", "Authorization: Bearer "+link[2], link[1]+route)
	}
	w.exits(0, curl("/v1/console/conversations/"+string(id)+"/entries"), words)
	const refused = 22
	for _, route := range []string{"/v1/console/conversations", "/v1/streams/" + string(id), "/v1/messages/m1"} {
		w.exits(refused, curl(route), "401")
	}
}

func TestAScheduleRunsOnceAcrossAKill(t *testing.T) {
	w := startWithCaller(t)
	inGroup := func(text string) chat.MessageID {
		return w.Sim.Say(larksim.Say{From: user, Group: group, AtBot: true, Text: text})
	}
	w.reply(inGroup("/schedule 2099-01-01 9:00 much later"), "Schedule 1 is set")

	// Lark takes the post of the run, and the daemon is killed before it hears of that.
	isKilled := make(chan struct{})
	w.Sim.Intercept(func(call larksim.Call) larksim.Fault {
		if call.API == larksim.APISend && strings.Contains(call.Body.Content, "Set by") {
			return larksim.Fault{After: isKilled}
		}
		return larksim.Fault{}
	})
	w.reply(inGroup("/schedule in 1 second stand-up"), "It runs once")
	run := w.post("Set by")
	w.kill()
	close(isKilled)
	w.start()
	w.reply(run.ID, "re: stand-up")
	w.crash()
	w.barrier(run.ID)
	w.wantPosts(1, "Set by", "re: stand-up")

	w.exits(0, w.Command("schedule", "pause", "1"), "Schedule 1 is paused")
	w.exits(0, w.Command("schedule", "list"), "paused", "2099-01-01 9:00", "much later")
	w.exits(0, w.Command("schedule", "run", "1"))
	w.post("re: much later")
	w.exits(0, w.Command("schedule", "delete", "1"))
	w.exits(1, w.Command("schedule", "resume", "1"), "there is no such schedule")
	w.wantPrompts("stand-up", "much later")
}
