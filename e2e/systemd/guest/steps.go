package main

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"

	"github.com/botmux/botmux/e2e/manual"
	"github.com/botmux/botmux/internal/agent/proc"
	"github.com/botmux/botmux/internal/chat"
)

func installPackage(*world) {
	asRoot("dpkg --install /opt/test/old.deb")
	asRoot("botmux --version", "botmux v1.0.0 ")
	asRoot("man botmux", "botmux service install")
	fmt.Fprintln(report, "     ", asRoot("systemctl --version | head -1"))
}

func runAsSystemAccount(*world) {
	robot.create("--system")
	refusal := robot.run(1, "botmux service install")
	robot.run(1, "loginctl enable-linger")
	asRoot(advisedCommand(refusal, "sudo loginctl"))
	robot.run(0, "botmux service install", "Started botmux.service")
	robot.awaitConnection()
	robot.run(0, "botmux service status", "ok    service", "ok    lingering", "ok    version")

	refusal = robot.run(1, "botmux service logs")
	asRoot(advisedCommand(refusal, "sudo journalctl"), "botmux is running", "v1.0.0")
	robot.run(0, "botmux service uninstall")
}

// enablePackagedUnit fails because Claude Code is on the shell's PATH, and not on systemd's.
func enablePackagedUnit(*world) {
	const cause = `claude.command "claude" was not found`
	ann.create("")
	asRoot("loginctl enable-linger ann; systemctl start user@$(id -u ann)")
	ann.runInLogin(1, "systemctl --user enable --now botmux")
	ann.awaitFailure(daemonUnit, "78")
	wantEqual("the count of restarts", ann.property(daemonUnit, "NRestarts"), "0")
	wantEqual("the unit's documentation", ann.property(daemonUnit, "Documentation"), `"man:botmux(1)"`)

	ann.run(1, "botmux doctor", "FAIL  service      botmux.service has failed", "FAIL  config", cause)
	ann.run(1, "botmux status", "botmux.service has failed", cause, "`botmux service install`")
	ann.awaitLog("journalctl --user -u botmux -p warning", cause)
}

func installService(*world) {
	ann.run(0, "botmux service install")
	ann.awaitConnection()
	ann.run(0, "botmux doctor", "ok    service", "ok    tmux server", "ok    connection", "ok    version")
}

// throughOneTurn does something to the daemon while Claude is in the midst of a turn.
func throughOneTurn(w *world, prompt string, disturb func(daemonPID int)) {
	t, _ := w.begin(prompt)
	claude := ann.awaitConversations(chat.Working)[0].PID
	daemon := ann.status().PID

	disturb(daemon)
	wait("another daemon", func() bool {
		pid := ann.property(daemonUnit, "MainPID")
		return pid != "0" && pid != fmt.Sprint(daemon)
	})
	ann.awaitConnection()

	w.finish(t)
	wantEqual("Claude's pid", ann.awaitConversations(chat.Idle)[0].PID, claude)
	wantEqual("the count of answers", countWith(w.lark.Posts(), t.answer()), 1)
	asRoot(fmt.Sprintf("cat /proc/%d/cgroup", claude), tmuxUnit)
}

func restartInMidTurn(w *world) {
	throughOneTurn(w, "through a restart", func(int) { ann.runInLogin(0, "systemctl --user restart botmux") })
}

func reloadBadFile(*world) {
	daemon := ann.status().PID
	ann.writeConfig(`access.users = ["nobody"]`)
	ann.runInLogin(1, "systemctl --user reload botmux")
	ann.awaitLog("botmux service logs --warnings", `error +nothing was reloaded.*start with ou_`)
	warnings := ann.awaitLog("botmux service logs --warnings", `botmux: nothing was reloaded.*start with ou_`)
	if strings.Contains(warnings, "botmux is running") {
		fail("the warnings have a line that is none:\n%s", warnings)
	}

	ann.writeConfig("")
	ann.runInLogin(0, "systemctl --user reload botmux")
	ann.awaitLog("botmux service logs", `info +reloaded`)
	wantEqual("the daemon's pid", ann.status().PID, daemon)
}

func freezeDaemon(w *world) {
	throughOneTurn(w, "through a freeze", func(daemon int) {
		check(syscall.Kill(daemon, syscall.SIGSTOP))
		ann.run(1, "botmux status", "does not answer", "watchdog")
	})
	ann.awaitLog("botmux service logs --warnings", "Watchdog timeout")
}

func upgradePackage(w *world) {
	throughOneTurn(w, "through an upgrade", func(int) {
		asRoot("dpkg --install /opt/test/new.deb")
		ann.run(0, "botmux status", "Daemon: v1.0.0", "This program is v1.0.1")
		warning := ann.run(0, "botmux doctor", "warn  version      the daemon runs v1.0.0, and this program is v1.0.1")
		ann.run(0, advisedCommand(warning, "botmux service"))
	})
	wantEqual("the daemon's version", ann.status().Version, "v1.0.1")
	ann.awaitLog("botmux service logs", `"version": "v1.0.1"`)
}

func readManual() manual.Scripts {
	scripts, err := manual.Read("/usr/share/doc/botmux/docs/operating.md")
	check(err)
	return scripts
}

func backUpAndRestore(w *world) {
	scripts := readManual()
	before := ann.awaitConversations(chat.Idle)[0]
	ann.runInLogin(0, scripts.BackUp)
	ann.run(0, "rm .local/state/botmux/botmux.db .config/botmux/config.toml")
	ann.runInLogin(0, scripts.Restore)
	ann.awaitConnection()

	wantWords(strings.Join(w.talk("after the restore").History, "\n"), "through an upgrade")
	wantEqual("the conversation", ann.awaitConversations(chat.Idle)[0].ID, before.ID)
	wantEqual("the count of earlier answers", countWith(w.lark.Posts(), "re: through"), 3)
}

func prepareReboot(w *world) {
	doomed, _ := w.begin("/new through a reboot")
	ann.awaitConversations(chat.Idle, chat.Working)
	check(os.WriteFile(rebootNote, []byte(doomed.message), 0o600))
}

func checkReboot(w *world) {
	doomed, err := os.ReadFile(rebootNote)
	check(err)
	// This comes before any sudo, which might count as a login.
	w.awaitReply(chat.MessageID(doomed), "exited before it answered")
	ann.awaitConversations(chat.Asleep, chat.Asleep)
	if posts := w.lark.Posts(); len(posts) != 1 {
		fail("there is more than one post: %+v", posts)
	}
	wantWords(strings.Join(w.talk("after the reboot").History, "\n"), "after the restore")
}

func endStrayServer(w *world) {
	ann.runInLogin(0, "systemctl --user stop botmux-tmux")
	ann.awaitConversations(chat.Asleep, chat.Asleep)
	w.talk("with no tmux unit")
	claude := ann.awaitConversations(chat.Idle, chat.Asleep)[0]
	server := ann.run(0, fmt.Sprintf("tmux -S %s display-message -p '#{pid}'", claude.Socket))

	failure := ann.run(1, "botmux doctor", tmuxUnit+" is stopped")
	ann.runInLogin(0, advisedCommand(failure, "systemctl --user start"))
	ann.run(0, "botmux doctor", "ok    service", "warn  tmux server  pid "+server+" runs outside")

	ann.run(0, "botmux service uninstall")
	wait("tmux and Claude to end", func() bool { return !isAlive(claude.PID) && !isAlive(number(server)) })
}

func removePackage(*world) {
	scripts := readManual()
	ann.run(0, "botmux service install")
	asRoot("apt-get remove --yes botmux")
	ann.runInLogin(1, "systemctl --user restart botmux-tmux botmux")
	ann.awaitFailure(daemonUnit, "203")
	ann.awaitFailure(tmuxUnit, "203")

	ann.runInLogin(0, scripts.RemoveUnits)
	wantEqual("what is left of the units", ann.run(0, "find .config/systemd -name 'botmux*'"), "")
}

func isAlive(pid int) bool {
	_, alive := proc.Identify(pid)
	return alive
}

func number(text string) int {
	n, err := strconv.Atoi(text)
	check(err)
	return n
}
