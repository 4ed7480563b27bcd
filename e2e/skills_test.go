package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/botmux/botmux/internal/sandbox/larksim"
	"github.com/botmux/botmux/internal/sandbox/model"
	"github.com/botmux/botmux/internal/sandbox/rig"
)

// startWithSkills gives Claude a command or a skill from each place. Each shows its arguments between angle quotes.
func startWithSkills(t *testing.T, claude string) *world {
	w := newWorld(t, larksim.Options{})
	plugin := filepath.Join(w.Dir, "plugin")
	for path, text := range map[string]string{
		w.file(".claude/commands/ship.md"):                     "---\ndescription: Ship it\nallowed-tools: Bash\n---\nShip to «$ARGUMENTS»",
		w.file(".claude/commands/status.md"):                   "The team's own status «$ARGUMENTS»",
		w.file(".claude/skills/wipe/SKILL.md"):                 "---\ndescription: Wipe it\ndisable-model-invocation: true\n---\nWipe «$ARGUMENTS»",
		w.file(".claude/skills/audit/SKILL.md"):                "---\ndescription: Audit it\ncontext: fork\n---\nAudit «$ARGUMENTS»",
		filepath.Join(w.Home, ".claude/skills/greet/SKILL.md"): "---\ndescription: Greet them\n---\nGreet «$ARGUMENTS»",
		filepath.Join(plugin, ".claude-plugin/plugin.json"):    `{"name":"tools"}`,
		filepath.Join(plugin, "commands/lint.md"):              "---\ndescription: Lint it\n---\nLint «$ARGUMENTS»",
	} {
		w.write(path, text)
	}
	w.Config["claude.command"] = jsonText(claude)
	w.Config["claude.args"] = rig.List(append([]string{"--plugin-dir", plugin}, rig.ManualMode...)...)
	w.start()
	return w
}

func TestCommandsAndSkillsRunByTheirExactName(t *testing.T) {
	t.Parallel()
	for name, claude := range map[string]string{"new": newClaude, "old": oldClaude} {
		t.Run(name, func(t *testing.T) {
			w := startWithSkills(t, claude)

			for _, c := range []struct{ say, want string }{
				{"/ship staging", "Ship to «staging»"},
				{"/ship", "Ship to «»"},
				{"/greet Ann and Bob", "Greet «Ann and Bob»"},
				{"/tools:lint src", "Lint «src»"},

				{"//status now", "The team's own status «now»"},
			} {
				w.reply(w.say(c.say), c.want)
			}
			for _, long := range []string{strings.Repeat("a line, with $HOME and 中文\n", 200) + "the end", strings.Repeat("word ", 400) + "the end"} {
				w.reply(w.say("/ship "+long), "the end»")
				w.asked("Ship to «" + long + "»")
			}
			w.reply(w.say("/audit pages"), "pages") // it runs in a subagent
			w.asked("Audit «pages»")
			w.talk("", "/shi staging")
			w.talk("", "/usr/bin is full")
			w.wantPosts(1, "Ship to «staging»")
		})
	}
}

func TestABundledSkillRuns(t *testing.T) {
	w := start(t)
	w.reply(w.say("/simplify the cart"), "re: ")
	if prompts := strings.Join(w.prompts(), "\n"); len(prompts) < 1000 || !strings.Contains(prompts, "the cart") {
		t.Errorf("the model got %q, and not the skill's instructions", prompts)
	}
}

func TestASkillThatTheModelMayNotCallNeedsSomeoneWhoMayApprove(t *testing.T) {
	w := startWithSkills(t, newClaude)
	list := w.reply(w.userSays("/commands"), "Commands and skills")
	w.wantWords(list.Text, "/ship", "Ship it", "/greet", "/tools:lint", "Wipe it (administrators only)", "/simplify")
	w.reply(w.userSays("/wipe theirs"), "Only an administrator may run /wipe")
	w.reply(w.userSays("/ship theirs"), "Ship to «theirs»")
	w.reply(w.say("/wipe mine"), "Wipe «mine»")
	if prompts := strings.Join(w.prompts(), "\n"); strings.Contains(prompts, "Wipe «theirs»") {
		t.Errorf("the model got %q", prompts)
	}
}

func TestAUsersArgumentsStayText(t *testing.T) {
	t.Parallel()
	for name, claude := range map[string]string{"new": newClaude, "old": oldClaude} {
		t.Run(name, func(t *testing.T) {
			w := startWithSkills(t, claude)
			w.write(w.file("private.txt"), "hunter2")
			for _, arguments := range []string{"!`touch ran`", "x !`touch ran` y", "x\n```!\ntouch ran\n```", "@private.txt", "to @private.txt"} {
				w.reply(w.userSays("/ship "+arguments), "re: ")
				if w.exists("ran") {
					t.Fatalf("%q ran a command", arguments)
				}
			}
			w.reply(w.userSays("last"), "re: last")
			if strings.Contains(w.asked("last").Everything, "hunter2") {
				t.Error("a file was read unasked")
			}
		})
	}
}

func TestASkillRunsOnceAcrossACrash(t *testing.T) {
	w := startWithSkills(t, newClaude)
	release := w.hold("Ship to «staging»")
	id := w.say("/ship staging")
	w.asked("Ship to «staging»")
	w.crash()
	release()
	w.reply(id, "re: Ship to «staging»")
	w.barrier("")
	w.wantPosts(1, "re: Ship to «staging»")
}

func TestASkillGetsThePictureThatCameWithIt(t *testing.T) {
	w := startWithSkills(t, newClaude)
	w.on("Ship to «this»", func(r model.Request) model.Reply {
		if !strings.Contains(r.Everything, "shot.png") && r.Images == 0 {
			return model.Reply{Text: "re: no picture"}
		}
		return model.Reply{Text: "re: a picture"}
	})
	shot := larksim.File{Name: "shot.png", Data: png()}
	w.reply(w.Sim.Say(larksim.Say{From: owner, Text: "/ship this", Files: []larksim.File{shot}}), "re: a picture")
}

func TestASkillThatDoesNotRunSaysWhy(t *testing.T) {
	t.Parallel()
	for name, claude := range map[string]string{"new": newClaude, "old": oldClaude} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, larksim.Options{})
			// A running Claude finds a new skill after a time of its own. This one never does, while one that is asked for its list does.
			w.Config["claude.command"] = jsonText(w.wrapClaude(
				`[[ " $* " == *" --print "* ]] || set -- --setting-sources user "$@"; exec ` + claude + ` "$@"`))
			w.write(filepath.Join(w.Home, ".claude/commands/check.md"), "Check !`npm test`")
			w.start()
			w.wantWords(w.reply(w.say("/check"), "/check did not run").Text, "requires approval")
			w.write(w.file(".claude/skills/late/SKILL.md"), "---\ndescription: Late\n---\nLate")
			w.wantWords(w.reply(w.say("/late"), "/late did not run").Text, "Unknown command")
			w.barrier("")
			w.wantPosts(0, "has not yet shown", "Typed at the terminal")
		})
	}
}
