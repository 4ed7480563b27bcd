package e2e

import (
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/agenttest"
	"github.com/botmux/botmux/internal/agent/codex"
	"github.com/botmux/botmux/internal/agent/launch"
	"github.com/botmux/botmux/internal/agent/proc"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/larksim"
	"github.com/botmux/botmux/internal/sandbox/model"
	"github.com/botmux/botmux/internal/sandbox/rig"
	"github.com/botmux/botmux/internal/transcript/follow"
)

func TestCodexPassesTheAgentContract(t *testing.T) {
	t.Parallel()
	agenttest.Contract(t, func(t *testing.T) agenttest.Subject {
		w := newCodexWorld(t)
		w.check(errors.Join(w.WriteConfig(), os.Mkdir(w.StateDir, 0o700)))
		w.hold(agenttest.PromptThatHangs)
		w.play(agenttest.PromptThatAsks, model.Bash("touch x"))
		return agenttest.Subject{
			Agent:        w.startCodexAgent(),
			Conversation: contractConversation,
			Directory:    w.Workdir,
			Now:          time.Now,
			Pause:        func() { time.Sleep(20 * time.Millisecond) },
			Prompts:      w.prompts,
			Kill:         func(p agent.Process) { w.check(syscall.Kill(p.PID, syscall.SIGKILL)) },
			StartAtDesk: func(prompt string) string {
				w.sitDownAtCodex("desk").turn(prompt)
				return filepath.Base(w.Workdir)
			},
		}
	})
}

// startCodexAgent runs the agent with no daemon around it.
func (w *world) startCodexAgent() *codex.Agent {
	watcher, err := follow.NewWatcher()
	w.check(err)
	var running sync.WaitGroup
	w.t.Cleanup(running.Wait)
	running.Go(func() { _ = watcher.Run(w.t.Context()) })
	return codex.New(codex.Options{
		Launcher: codex.Launcher{Panes: launch.Panes{StateDir: w.StateDir, Self: botmux}, Command: realCodex, Env: w.Env},
		Watcher:  watcher,
		Streams:  unusedStreams(),
	})
}

func TestCodexAnswersOnceThroughAKillOfTheDaemonAtAnyPoint(t *testing.T) {
	w := newCodexWorld(t)
	w.Config["codex.command"] = strconv.Quote(filepath.Join(filepath.Dir(realCodex), "node_modules/.bin/codex"))
	w.start()
	w.talk("", "first")

	// Before the turn, while the server is frozen. It runs below npm's wrapper, so tmux does not wake it.
	server := proc.Snapshot()[w.conversation(chat.Idle).PID][0].PID
	w.check(syscall.Kill(server, syscall.SIGSTOP))
	before := w.say("before")
	w.reply(before, "does not respond")
	w.kill()
	w.check(syscall.Kill(server, syscall.SIGCONT))
	w.start()
	w.reply(before, "re: before")

	release := w.hold("during")
	during := w.say("during")
	w.asked("during")
	w.crash()
	release()
	w.reply(during, "re: during")

	release = w.hold("after")
	after := w.say("after")
	w.asked("after")
	terminal := w.attachToCodex("after")
	w.kill()
	release()
	terminal.sees("re: after")
	w.start()
	w.reply(after, "re: after")

	w.play("command", model.Bash("echo ran >> log"))
	command := w.say("command")
	w.card("Allow")
	w.crash()
	w.press("Allow", nil)
	w.reply(command, "re: command")

	// The other way round: the server dies in a turn, and the message runs again only if its sender says so.
	release = w.hold("cut off")
	cutOff := w.say("cut off")
	w.asked("cut off")
	w.check(syscall.Kill(server, syscall.SIGKILL))
	w.card("Send again")
	release()
	w.barrier("")
	w.wantRepliesWith(cutOff, 0, "re: ")
	w.wantRuns("first", "before", "during", "after", "command", "cut off")
	w.wantPosts(1, "re: before", "re: during", "re: after", "re: command", "echo ran >> log")
	if log := w.contents(w.file("log")); log != "ran\n" {
		t.Errorf("the command has left %q", log)
	}
}

func TestCodexShowsWhatItWantsApprovedAndHearsWhyNot(t *testing.T) {
	w := newCodexWorld(t)
	w.Config["codex.args"] = rig.List("-c", "sandbox_mode=read-only")
	w.start()
	w.write(w.file("a.txt"), "old\n")

	// The patch is asked for while no daemon listens, so its diff is in no message that the next one gets.
	gate := make(chan struct{})
	w.on("patch", func(r model.Request) model.Reply {
		if r.Step > 0 {
			return model.Reply{Text: "re: patch"}
		}
		<-gate
		return model.Patch("*** Begin Patch\n*** Update File: a.txt\n@@\n-old\n+new\n*** End Patch")
	})
	patch := w.say("patch")
	w.asked("patch")
	terminal := w.attachToCodex("patch")
	w.kill()
	close(gate)
	terminal.sees("Would you like to make")
	w.start()
	w.wantWords(w.card("Allow").Text, "a.txt", "-old", "+new")
	w.press("Allow", nil)
	w.reply(patch, "re: patch")
	if text := w.contents(w.file("a.txt")); text != "new\n" {
		t.Errorf("the file holds %q", text)
	}

	w.play("denied", model.Bash("touch denied"))
	denied := w.say("denied")
	w.card("Deny")
	w.say("use the other folder")
	answer := w.reply(denied, "re: use the other folder")
	if w.exists("denied") || strings.Contains(answer.Text, "terminal") {
		t.Errorf("the denial has led to %q", answer.Text)
	}

	w.play("at the desk", model.Bash("touch desk"))
	atDesk := w.say("at the desk")
	card := w.card("Allow")
	terminal.sees("$ touch desk")
	terminal.press("y")
	w.reply(atDesk, "re: at the desk")
	w.wait("the card to be closed", func() bool { return len(w.Sim.Message(card.ID).Buttons) == 0 })
}

func TestCodexAsksItsQuestionsInTheChat(t *testing.T) {
	w := startWithCodex(t)
	w.play("tell me", model.Use("request_user_input_async", `{"questions":[{"title":"Which size?","options":["Small","Large"]}]}`))
	told := w.say("tell me")
	w.reply(told, "Which size?")
	w.reply(told, "re: tell me")

	const question = `{"questions":[{"id":"c","header":"Colour","question":"Which colour?",` +
		`"options":[{"label":"Red","description":"warm"},{"label":"Blue","description":"cold"}]}]}`
	w.on("paint", func(r model.Request) model.Reply {
		if r.Step == 0 {
			return model.Use("request_user_input", question)
		}
		return model.Reply{Text: "<proposed_plan>\nPaint it: " + r.Results[0] + "\n</proposed_plan>"}
	})
	planned := w.say("/plan paint")
	w.press("Blue", nil)
	w.wantWords(w.reply(planned, "Paint it").Text, "Blue")

	w.reply(w.say("/restart"), "estart")
	w.talk("", "again")
	w.attachToCodex("re: again")
	w.reply(w.say("/status"), "plan")

	w.reply(w.say("/mode edits"), "edits")
	w.play("go ahead", model.Patch("*** Begin Patch\n*** Add File: painted\n+blue\n*** End Patch"))
	w.reply(w.say("go ahead"), "Success")
}

func TestMessagesForCodexOutliveAStopAndWaitOutALimit(t *testing.T) {
	w := startWithCodex(t)
	w.write(w.file("pid"), "")
	w.play("long", model.Bash("echo $$ > pid; exec sleep 600"))
	long := w.say("long")
	w.press("Allow", nil)
	pid := w.sighting(w.file("pid"), `(\d+)\n`)
	waiting := w.say("waiting")
	w.reply(waiting, "until Codex has finished its turn")
	w.say("/stop")
	w.reply(long, "nterrupted")
	w.reply(waiting, "re: waiting")
	w.wait("the command to end", func() bool { _, err := os.Stat("/proc/" + pid); return err != nil })

	gate := make(chan struct{})
	w.on("limited", func(model.Request) model.Reply {
		<-gate
		return model.Reply{LimitUntil: time.Now().Add(2 * time.Hour), Limit: "seven_day"}
	})
	limited := w.say("limited")
	w.asked("limited")
	held := w.say("held")
	w.reply(held, "until Codex has finished its turn")
	close(gate)
	w.wantWords(w.reply(limited, "limit").Text, "Codex", "weekly", "resets")
	w.press("Try now", nil)
	w.reply(held, "re: held")

	w.play("signed out", model.Reply{Status: http.StatusUnauthorized})
	w.reply(w.say("signed out"), "codex login")
	w.barrier("")
	w.wantRuns("long", "waiting", "limited", "held", "signed out")
}

func TestCodexTakesItsCommandsAndKeepsItsThreadThroughSleep(t *testing.T) {
	w := startWithCodex(t)
	w.talk("", "one")
	w.reply(w.say("/rewind"), "Codex has no /rewind")
	w.reply(w.say("/model gpt-6-sol"), "gpt-6-sol")
	w.wantHistory("", "two", "one")
	if name := w.asked("two").Model; name != "gpt-6-sol" {
		t.Errorf("the model is %s", name)
	}

	w.reply(w.say("/compact"), "ompacted")
	w.talk("", "three")
	w.wantWords(w.asked("three").Everything, "Scripted summary")

	w.reply(w.say("/clear"), "leared")
	w.wantHistory("", "four")
	w.attachToCodex("re: four")
	if name := w.asked("four").Model; name != "gpt-6-sol" {
		t.Errorf("after /clear the model is %s", name)
	}

	w.write(w.file("sub/.agents/skills/deploy/SKILL.md"), "---\nname: deploy\ndescription: Ship it\n---\nAlways ship on Fridays.\n")
	w.reply(w.say("/cd sub"), "sub")
	w.reply(w.say("/commands"), "Ship it")
	w.reply(w.say("/deploy now"), "re: $deploy now")
	w.wantWords(w.asked("$deploy now").Everything, "Always ship on Fridays.", w.file("sub"), "four")

	w.kill()
	w.Config["claude.idle_timeout"] = `"1s"`
	w.start()
	w.conversation(chat.Asleep)
	w.talk("", "five")
	w.wantWords(w.asked("five").Everything, "re: four")

	w.say("/resume")
	w.wantWords(w.post("Which session").Text, "one")
}

func TestAPersonAtTheDeskSharesACodexAndIsFollowed(t *testing.T) {
	w := startWithCodex(t)
	w.talk("", "from the chat")
	terminal := w.attachToCodex("re: from the chat")
	terminal.turn("from the desk")
	w.wantWords(w.post("re: from the desk").Text, "terminal")

	terminal.rewind()
	w.wantHistory("", "rewound", "from the chat")

	first := w.conversation(chat.Idle).Session
	terminal.submit("/new")
	w.wait("another session", func() bool { return w.conversation(chat.Idle).Session != first })
	w.wantHistory("", "in the new one")
	terminal.sees("re: in the new one")

	w.kill()
	terminal.submit("/resume " + string(first))
	terminal.sees("re: rewound")
	terminal.turn("while botmux was down")
	w.start()
	w.post("re: while botmux was down")
	w.wantHistory("", "back", "from the chat", "rewound", "while botmux was down")

	w.kill()
	terminal.submit("/new")
	release := w.hold("begun while botmux was down")
	terminal.submit("begun while botmux was down")
	w.asked("begun while botmux was down")
	w.start()
	w.conversation(chat.Working)
	release()
	w.post("re: begun while botmux was down")

	unforked := w.conversation(chat.Idle).Session
	terminal.submit("/fork")
	w.wait("the fork", func() bool { return w.conversation(chat.Idle).Session != unforked })
	w.wantHistory("", "forked", "begun while botmux was down")

	terminal.submit("/quit")
	w.talk("", "after quit")
	w.attachToCodex("re: after quit")
	w.wantPosts(1, "re: from the chat", "re: from the desk", "re: rewound", "re: in the new one", "re: begun while")
}

func TestASubagentOfCodexAsksInTheThreadAfterItsParentsTurn(t *testing.T) {
	w := startWithCodex(t)
	w.play("delegate", model.Use("collaboration.spawn_agent", `{"task_name":"audit","message":"check it"}`))
	w.play("check it", model.Bash("touch checked"))
	delegated := w.say("delegate")
	w.reply(delegated, "re: delegate")
	w.wantWords(w.card("Allow").Text, "audit", "touch checked")
	w.reply(w.say("/status"), "audit")
	w.crash()
	w.talk("", "meanwhile")
	w.press("Allow", nil)
	w.reply(delegated, "re: check it")

	// What its parent has waited for is the parent's to tell.
	w.play("wait for it", model.Use("collaboration.spawn_agent", `{"task_name":"count","message":"count them"}`), model.Use("collaboration.wait_agent", `{}`))
	w.play("count them", model.Reply{Text: "seven\nof them", LinePause: 300 * time.Millisecond})
	w.reply(w.say("wait for it"), "re: wait for it")
	w.barrier("")
	w.wantPosts(1, "touch checked", "re: check it")
	w.wantPosts(0, "seven")
}

func TestAPersonsOwnCodexIsAdoptedOrOfferedForResuming(t *testing.T) {
	w := startWithCodex(t)
	shared := w.sitDownAtCodex("shared")
	shared.turn("earlier")
	thread := shared.adopt()
	w.reply(thread, "re: earlier")

	neighbour := w.sitDownAtCodex("neighbour")
	w.play("next door", model.Bash("touch next-door"))
	neighbour.submit("next door")
	neighbour.sees("$ touch next-door")

	w.play("ours", model.Bash("touch ours"))
	ours := w.sayIn(thread, "ours")
	w.press("Allow", nil)
	w.reply(ours, "re: ours")
	shared.sees("re: ours")
	w.reply(w.sayIn(thread, "/clear"), "terminal")
	w.wantPosts(0, "next-door")
	w.wantWords(w.cliFails("attach", string(w.conversation(chat.Idle).ID)), "codex resume")
	w.sayIn(thread, "/detach")
	w.wait("no conversation", func() bool { return len(w.status().Conversations) == 0 })
	shared.turn("still mine")

	embedded := w.sitDownAtCodex("embedded", "--no-daemon")
	embedded.turn("on its own")
	embedded.submit("/rename solo")
	embedded.sees("· solo")
	offer := w.reply(w.say("/adopt solo"), "approv")
	embedded.submit("/quit")
	w.wait("Codex to end", func() bool { return w.DeskServer().Command(t.Context(), "has-session", "-t", "=embedded").Run() != nil })
	w.press(offer.Buttons[0].Label, nil)
	resumed := w.post("re: on its own")
	w.wantHistory(resumed.Root, "managed now", "on its own")
}

// wantRuns checks which prompts have started a turn. Unlike wantPrompts, it passes over one that Codex repeats as history since it had no answer.
func (w *world) wantRuns(want ...string) {
	w.t.Helper()
	w.mu.Lock()
	defer w.mu.Unlock()
	var got []string
	for _, request := range w.requests {
		if request.Step == 0 && !strings.HasPrefix(request.Prompt(), "barrier") {
			got = append(got, request.Prompt())
		}
	}
	if !slices.Equal(got, want) {
		w.t.Errorf("the turns were for\n%q, want\n%q", got, want)
	}
}

func TestCodexKnowsWhoWritesInAGroupAndGetsPicturesAndSendsFiles(t *testing.T) {
	w := newCodexWorld(t)
	// A Codex that finds a new sign-in while it runs may fail its next turn.
	w.write(filepath.Join(w.Home, ".codex", "auth.json"), `{"OPENAI_API_KEY":"sk-proj-0123456789abcdef"}`)
	w.start()
	thread := w.call(user, "!rm -rf x")
	w.reply(thread, "re: !rm -rf x")
	if first := w.asked("!rm -rf x").Prompts[0]; !strings.Contains(first, string(user)) {
		t.Errorf("the message starts with %q", first)
	}

	w.Sim.Say(larksim.Say{From: owner, Text: "what is this", Files: []larksim.File{{Image: true, Data: png()}}})
	if images := w.asked("what is this").Images; images != 1 {
		t.Errorf("the model got %d pictures", images)
	}

	w.write(w.file("report.txt"), "all well")
	w.play("report", model.Bash(botmux+" send --file report.txt"))
	report := w.say("report")
	w.press("Allow", nil)
	if file := w.attachment(report); string(file.Data) != "all well" {
		t.Errorf("the file is %+v", file)
	}

	w.on("leak", func(model.Request) model.Reply { return model.Reply{Text: "it is sk-proj-0123456789abcdef"} })
	w.reply(w.say("leak"), "it is ‹OPENAI_API_KEY›")
}
