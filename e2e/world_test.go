package e2e

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/agent/tmux"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/operator/control"
	"github.com/botmux/botmux/internal/sandbox/larksim"
	"github.com/botmux/botmux/internal/sandbox/model"
	"github.com/botmux/botmux/internal/sandbox/rig"
)

const (
	owner                = rig.Owner
	user     chat.UserID = "ou_user"
	stranger chat.UserID = "ou_stranger"
	group    chat.ChatID = "oc_group"

	// patience bounds each wait for a condition. No test passes by waiting it out.
	patience = 100 * time.Second
)

// world is a rig that fails its test. Its model answers "re: <prompt>", unless a rule says otherwise.
type world struct {
	*rig.Rig
	t        *testing.T
	patience time.Duration

	*script
}

// script is what the model does and has heard. The machines of a fleet share it.
type script struct {
	mu       sync.Mutex
	rules    map[string]model.Script
	requests []model.Request
	barriers int
}

// newWorld leaves the daemon to be started, so that the test can set it up first.
func newWorld(t *testing.T, lark larksim.Options) *world {
	return newWorldWith(t, rig.Options{Claude: newClaude, Lark: lark})
}

// newWorldWith has the agents and the Lark of the options.
func newWorldWith(t *testing.T, options rig.Options) *world {
	t.Parallel()
	w := &world{t: t, patience: patience, script: &script{rules: map[string]model.Script{}}}
	var err error
	options.Botmux = botmux
	options.Script = w.answer
	w.Rig, err = rig.New(options)
	w.check(err)
	w.Config["access.users"] = rig.List(user)
	w.prepareMachine()
	return w
}

// prepareMachine also has the machine checked and closed when the test ends.
func (w *world) prepareMachine() {
	t := w.t
	w.Env = append(w.Env, "GORACE=atexit_sleep_ms=0")
	w.Env = append(w.Env, "XDG_RUNTIME_DIR="+w.Dir) // so that no test comes near this user's own systemd
	w.Config["log.level"] = `"debug"`
	t.Cleanup(func() {
		for _, secret := range []string{"DATA RACE", "panic:", larksim.AppSecret, larksim.Ticket, "[lark:", "re: ", "botmux join"} {
			if strings.Contains(w.Log(), secret) {
				t.Errorf("the log holds %q", secret)
			}
		}
		if t.Failed() {
			t.Log(w.dump())
		}
		if err := w.Close(); err != nil {
			t.Error(err)
		}
	})
}

func start(t *testing.T) *world {
	w := newWorld(t, larksim.Options{})
	w.start()
	return w
}

func (w *world) start() {
	w.t.Helper()
	ctx, cancel := context.WithTimeout(w.t.Context(), patience)
	defer cancel()
	w.check(w.Start(ctx))
}

func (w *world) kill() { w.Stop(syscall.SIGKILL) }

func (w *world) crash() {
	w.t.Helper()
	w.kill()
	w.start()
}

func (w *world) check(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) dump() string {
	text := "\n" + w.Log()
	for _, p := range w.Sim.Posts() {
		text += fmt.Sprintf("post %s to %s: %.300q %v\n", p.ID, p.ReplyTo, p.Text, len(p.Buttons))
	}
	text += fmt.Sprintf("prompts: %.200q\n", w.prompts())
	for _, server := range []tmux.Server{tmux.Private(w.StateDir), w.DeskServer()} {
		panes, _ := server.Panes(context.Background())
		for _, pane := range panes {
			capture, _ := pane.Capture(context.Background())
			text += terminal.ParseScreen(capture).Text() + "\n"
		}
	}
	return text
}

func (w *world) wait(what string, holds func() bool) {
	w.t.Helper()
	// Many a condition costs a process to check, so a long wait checks less often.
	const shortestPause, longestPause = 20 * time.Millisecond, 200 * time.Millisecond
	for began := time.Now(); !holds(); {
		waited := time.Since(began)
		if waited > w.patience {
			w.t.Fatalf("waited in vain for %s", what)
		}
		time.Sleep(min(max(waited/10, shortestPause), longestPause))
	}
}

var wrapping = regexp.MustCompile(`\[lark:[a-z0-9]{6}\] |</?pasted_content id="\w+">`)

func bare(prompt string) string { return strings.TrimSpace(wrapping.ReplaceAllString(prompt, "")) }

func (w *world) answer(r model.Request) model.Reply {
	w.mu.Lock()
	w.requests = append(w.requests, r)
	rule := w.rules[bare(r.Prompt())]
	w.mu.Unlock()
	if rule != nil {
		return rule(r)
	}
	return model.Reply{Text: "re: " + bare(r.Prompt())}
}

// on scripts the model for one prompt.
func (w *world) on(prompt string, rule model.Script) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.rules[prompt] = rule
}

// play has the model take these steps for a prompt, and then repeat the last tool's result.
func (w *world) play(prompt string, steps ...model.Reply) {
	w.on(prompt, func(r model.Request) model.Reply {
		if r.Step < len(steps) {
			return steps[r.Step]
		}
		return model.Reply{Text: "re: " + prompt + ": " + strings.Join(r.Results, " ")}
	})
}

// hold keeps the model's answer to a prompt back until release is called.
func (w *world) hold(prompt string) (release func()) {
	gate := make(chan struct{})
	w.on(prompt, func(r model.Request) model.Reply {
		select {
		case <-gate:
		case <-r.Done:
		}
		return model.Reply{Text: "re: " + prompt}
	})
	return sync.OnceFunc(func() { close(gate) })
}

// prompts are those that the model got, in order.
func (w *world) prompts() (all []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, r := range w.requests {
		for _, p := range r.Prompts {
			all = append(all, bare(p))
		}
	}
	return all
}

// asked waits for the model to get a prompt that holds text.
func (w *world) asked(text string) (request model.Request) {
	w.t.Helper()
	w.wait("the model to get "+text, func() bool {
		w.mu.Lock()
		defer w.mu.Unlock()
		i := slices.IndexFunc(w.requests, func(r model.Request) bool { return strings.Contains(bare(strings.Join(r.Prompts, "\n")), text) })
		if i >= 0 {
			request = w.requests[i]
		}
		return i >= 0
	})
	return request
}

func (w *world) wantPrompts(want ...string) {
	w.t.Helper()
	if got := slices.DeleteFunc(w.prompts(), func(p string) bool { return strings.HasPrefix(p, "barrier") }); !slices.Equal(got, want) {
		w.t.Fatalf("the model got\n%q, want\n%q", got, want)
	}
}

// say is the owner in the direct chat.
func (w *world) say(text string) chat.MessageID {
	return w.Sim.Say(larksim.Say{From: owner, Text: text})
}

// sayIn is the owner in a thread, or with none in the direct chat.
func (w *world) sayIn(thread chat.MessageID, text string) chat.MessageID {
	return w.Sim.Say(larksim.Say{From: owner, Thread: thread, Text: text})
}

func (w *world) postsWith(text string) []larksim.Message {
	return slices.DeleteFunc(w.Sim.Posts(), func(m larksim.Message) bool { return !strings.Contains(m.Text, text) })
}

// post waits for a post that holds text.
func (w *world) post(text string) larksim.Message {
	w.t.Helper()
	w.wait("a post with "+text, func() bool { return len(w.postsWith(text)) > 0 })
	return w.postsWith(text)[0]
}

// reply waits for a reply to a message that holds text.
func (w *world) reply(to chat.MessageID, text string) (reply larksim.Message) {
	w.t.Helper()
	w.wait(fmt.Sprintf("a reply to %s with %q", to, text), func() bool {
		replies := w.Sim.Replies(to)
		i := slices.IndexFunc(replies, func(m larksim.Message) bool { return strings.Contains(m.Text, text) })
		if i >= 0 {
			reply = replies[i]
		}
		return i >= 0
	})
	return reply
}

// slowness matches the notices that any message can get on a busy machine.
var slowness = regexp.MustCompile(`is still starting|is on its way|terminal does not respond`)

func withoutSlowness(posts []larksim.Message) []larksim.Message {
	return slices.DeleteFunc(posts, func(m larksim.Message) bool { return slowness.MatchString(m.Text) })
}

// replies are those to a message so far, for a test that counts them.
func (w *world) replies(to chat.MessageID) []larksim.Message {
	return withoutSlowness(w.Sim.Replies(to))
}

// talk says something and waits for the model's usual answer.
func (w *world) talk(thread chat.MessageID, text string) {
	w.t.Helper()
	w.reply(w.sayIn(thread, text), "re: "+text)
}

// barrier makes one more turn, behind which nothing earlier can still be on its way.
func (w *world) barrier(thread chat.MessageID) {
	w.t.Helper()
	w.barriers++
	w.talk(thread, fmt.Sprint("barrier", w.barriers))
}

func (w *world) wantPosts(n int, texts ...string) {
	w.t.Helper()
	for _, text := range texts {
		if got := len(w.postsWith(text)); got != n {
			w.t.Fatalf("%d posts hold %q, want %d", got, text, n)
		}
	}
}

// card waits for a card that has a button with this label now.
func (w *world) card(label string) (card larksim.Message) {
	w.t.Helper()
	w.wait("a card with the button "+label, func() bool {
		for _, m := range w.Sim.Posts() {
			if slices.ContainsFunc(m.Buttons, func(b larksim.Button) bool { return b.Label == label }) {
				card = m
			}
		}
		return card.ID != ""
	})
	return card
}

func (w *world) tryPress(by chat.UserID, card larksim.Message, label string, fields map[string][]string) chat.Toast {
	w.t.Helper()
	toast, err := w.Sim.Press(w.t.Context(), by, card.ID, label, fields)
	w.check(err)
	return toast
}

// press has the owner press a button, and waits until the card is spent.
func (w *world) press(label string, fields map[string][]string) larksim.Message {
	w.t.Helper()
	card := w.card(label)
	if toast := w.tryPress(owner, card, label, fields); toast.Refused {
		w.t.Fatalf("pressing %s: %s", label, toast.Text)
	}
	w.wait("the card to be spent", func() bool { return len(w.Sim.Message(card.ID).Buttons) == 0 })
	return w.Sim.Message(card.ID)
}

func (w *world) cli(args ...string) string {
	w.t.Helper()
	out, err := w.Command(args...).CombinedOutput()
	if err != nil {
		w.t.Fatalf("botmux %s: %v\n%s", args, err, out)
	}
	return string(out)
}

func (w *world) status() control.Status {
	w.t.Helper()
	status, err := control.Client(w.StateDir).Status(w.t.Context())
	w.check(err)
	return status
}

// conversation waits until the newest conversation is in a state.
func (w *world) conversation(state chat.State) (c control.Conversation) {
	w.t.Helper()
	w.wait("a conversation that is "+string(state), func() bool {
		if all := w.status().Conversations; len(all) > 0 {
			c = all[len(all)-1]
		}
		return c.State == state
	})
	return c
}

// killAgent kills the process that the status has shown for a conversation.
func (w *world) killAgent(c control.Conversation) {
	w.t.Helper()
	if c.PID == 0 { // which would stand for the tests' own process group
		w.t.Fatalf("the status shows no process for %s", c.ID)
	}
	w.check(syscall.Kill(c.PID, syscall.SIGKILL))
}

// openDatabase opens one of the daemon's databases, and waits its turn whenever the daemon is committing.
func (w *world) openDatabase(name string) *sql.DB {
	w.t.Helper()
	db, err := sql.Open("sqlite", fmt.Sprintf("%s?_pragma=busy_timeout(%d)", filepath.Join(w.StateDir, name), patience.Milliseconds()))
	w.check(err)
	return db
}

func (w *world) file(name string) string { return filepath.Join(w.Workdir, name) }

func (w *world) exists(name string) bool {
	_, err := os.Stat(w.file(name))
	return err == nil
}

func (w *world) write(path, text string) {
	w.t.Helper()
	w.check(os.MkdirAll(filepath.Dir(path), 0o700))
	w.check(os.WriteFile(path, []byte(text), 0o700))
}

func jsonText(s string) string {
	text, _ := json.Marshal(s)
	return string(text)
}
