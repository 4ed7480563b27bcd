package e2e

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/larksim"
	"github.com/botmux/botmux/internal/sandbox/model"
	"github.com/botmux/botmux/internal/sandbox/rig"
)

func startWithClaude(t *testing.T, executable string) *world {
	w := newWorldWith(t, rig.Options{Claude: executable})
	w.start()
	return w
}

func withEachClaude(t *testing.T, test func(*world)) {
	t.Parallel()
	for version, executable := range map[string]string{"2.1.358": newClaude, "2.1.123": oldClaude} {
		t.Run(version, func(t *testing.T) { test(startWithClaude(t, executable)) })
	}
}

// streamWith waits until a conversation's stream holds text, and returns all of it.
func (w *world) streamWith(id chat.ConversationID, text string) (log string) {
	w.t.Helper()
	w.wait(text+" in the stream", func() bool {
		log = w.cli("log", string(id), "--json")
		return strings.Contains(log, text)
	})
	return log
}

func TestAnotherSessionsScheduledTaskShowsNowhere(t *testing.T) {
	withEachClaude(t, func(w *world) {
		w.talk("", "hello")
		id := w.conversation(chat.Idle).ID
		// It is overdue, so the next Claude to start in this directory runs it at once.
		w.write(w.file(".claude/scheduled_tasks.json"), fmt.Sprintf(`{"tasks":[{"id":"aaaaaaa1","cron":"0 9 * * *",`+
			`"prompt":"private job","recurring":true,"createdAt":%d,"createdBySessionId":"40236fc1-bdf2-4e02-8e21-d630a12cd426",`+
			`"createdInProject":%s,"createdUnderSignIn":"none"}]}`, time.Now().Add(-48*time.Hour).UnixMilli(), jsonText(w.Workdir)))
		release := w.hold("private job")
		w.say("/restart")
		w.asked("private job")
		w.crash()
		release()

		w.barrier("")
		w.wantPosts(0, "private job", "Scheduled task")
		if log := w.streamWith(id, "re: barrier"); strings.Contains(log, "private job") {
			w.t.Errorf("the stream holds the task:\n%s", log)
		}
	})
}

// These two wait for the next full minute. As subtests they would start after all other tests, and make the run a minute longer.
func TestAConversationsOwnScheduledTaskKeepsItAwakeAndIsPosted(t *testing.T) {
	startWithClaude(t, newClaude).followScheduledTasks()
}

func TestTheOldestClaudesScheduledTaskKeepsItAwakeAndIsPosted(t *testing.T) {
	startWithClaude(t, oldClaude).followScheduledTasks()
}

func (w *world) followScheduledTasks() {
	const task = `{"cron":"* * * * *","prompt":"stand-up","recurring":true,"durable":%t}`
	w.play("for good", model.Use("CronCreate", fmt.Sprintf(task, true)))
	w.reply(w.say("for good"), "durable set to false")
	if w.exists(".claude/scheduled_tasks.json") {
		w.t.Error("the task was saved where other conversations would run it")
	}

	w.play("for now", model.Use("CronCreate", fmt.Sprintf(task, false)))
	w.reply(w.say("for now"), "Scheduled")
	w.reply(w.say("/clear"), "cleared")
	w.talk("", "afresh")
	w.Config["claude.idle_timeout"] = `"1s"`
	w.crash()
	if post := w.post("re: stand-up"); !strings.Contains(post.Text, "Scheduled task") {
		w.t.Errorf("the post is %q", post.Text)
	}
	w.reply(w.say("/status"), "stays awake")

	// Claude does not bring back a task from before a /clear.
	w.say("/restart")
	if post := w.post("are lost"); !strings.Contains(post.Text, "stand-up") {
		w.t.Errorf("the post is %q", post.Text)
	}
	w.conversation(chat.Asleep)

	// It does bring back one of the session that it resumes.
	w.play("monthly", model.Use("CronCreate", `{"cron":"0 9 1 * *","prompt":"look back"}`))
	w.reply(w.say("monthly"), "Scheduled")
	w.reply(w.say("/restart"), "Restarting")
	w.barrier("")
	w.reply(w.say("/status"), "look back")
	w.wantPosts(1, "are lost")
}

func TestAGatewaysReasoningAndQuota(t *testing.T) {
	w := newWorld(t, larksim.Options{})
	reset := time.Now().UTC().Add(3 * time.Hour)
	refusal := "五小时额度已用完，将在 " + reset.Format(time.DateTime) + " 重置。"
	scripted := model.Handler(w.answer)
	gateway := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // a request that was cut off is refused by the scripted model
		if !bytes.Contains(body, []byte("one too many")) {
			r.Body = io.NopCloser(bytes.NewReader(body))
			scripted.ServeHTTP(out, r)
			return
		}
		out.Header().Set("Content-Type", "application/json")
		out.Header().Set("X-Should-Retry", "false")
		out.WriteHeader(http.StatusTooManyRequests)
		fmt.Fprintf(out, `{"type":"error","error":{"type":"rate_limit_error","message":%s}}`, jsonText(refusal))
	}))
	t.Cleanup(gateway.Close)
	w.Env = append(w.Env, "ANTHROPIC_BASE_URL="+gateway.URL)
	w.start()

	w.play("add them", model.Reply{Text: "<think>\ncarry the one\n</think>\n\nIt makes twelve."})
	w.reply(w.say("add them"), "It makes twelve.")
	w.wantPosts(0, "carry the one")
	if log := w.streamWith(w.conversation(chat.Idle).ID, "It makes twelve."); strings.Contains(log, "carry the one") {
		t.Errorf("the stream holds the reasoning:\n%s", log)
	}

	notice := w.reply(w.say("one too many"), reset.Format("15:04"))
	if strings.Contains(notice.Text, "try again in a moment") {
		t.Errorf("the notice is %q", notice.Text)
	}
}

func TestACommandForAnotherBotIsLeftAlone(t *testing.T) {
	w := start(t)
	thread := w.Sim.Say(larksim.Say{From: owner, Group: group, AtBot: true, Text: "hello"})
	w.reply(thread, "re: hello")
	other := []chat.Person{{ID: "ou_otherbot", Name: "OtherBot"}}
	command := w.Sim.Say(larksim.Say{From: owner, Thread: thread, Text: "/stop @_user_1", Mentions: other})
	w.barrier(thread)
	if replies := w.replies(command); len(replies) > 0 {
		t.Errorf("it was answered: %q", replies[0].Text)
	}
}
