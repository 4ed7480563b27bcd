package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/operator/control"
	"github.com/botmux/botmux/internal/sandbox/larksim"
	"github.com/botmux/botmux/internal/sandbox/model"
	"github.com/botmux/botmux/internal/sandbox/rig"
)

const (
	daemonUnit = "botmux.service"
	tmuxUnit   = "botmux-tmux.service"
)

// account is a Unix account that nobody ever logs in to.
type account string

const (
	ann account = "ann"
	// robot is a system account.
	robot account = "robot"
)

func (a account) home() string       { return "/home/" + string(a) }
func (a account) configPath() string { return a.home() + "/.config/botmux/config.toml" }
func (a account) profile() string    { return a.home() + "/.profile" }

// create makes the account, with a configuration, and with Claude Code where its own installer puts it.
func (a account) create(useraddFlags string) {
	asRoot(fmt.Sprintf("useradd %s --create-home %s", useraddFlags, a))
	workdir, bin := a.home()+"/code", a.home()+"/.local/bin"
	for _, dir := range []string{workdir, bin, filepath.Dir(a.configPath())} {
		check(os.MkdirAll(dir, 0o700))
	}
	check(os.Symlink("/opt/test/claude", bin+"/claude"))
	environ, err := model.Home(a.home(), "http://"+modelAddress, workdir)
	check(err)
	profile := "export " + strings.Join(environ, " ") + "\nPATH=" + bin + ":$PATH\n"
	check(os.WriteFile(a.profile(), []byte(profile), 0o600))
	a.writeConfig("")
	asRoot(fmt.Sprintf("chown -R %s: %s", a, a.home()))
}

func (a account) writeConfig(extraLine string) {
	text := fmt.Sprintf(`lark.app_id = %q
lark.app_secret = %q
lark.domain = "http://%s"
access.owners = [%q]
claude.workdir = "~/code"
%s
`, larksim.AppID, larksim.AppSecret, larkAddress, rig.Owner, extraLine)
	check(os.WriteFile(a.configPath(), []byte(text), 0o600))
}

// run runs shell commands through sudo, which sets none of the variables that lead to the account's systemd.
func (a account) run(status int, script string, words ...string) string {
	return execute(status, exec.Command("sudo", "-u", string(a), "sh", "-ec", "cd; . "+a.profile()+"\n"+script), words)
}

// runInLogin is run with the variable that systemctl --user needs, set as the manual says.
func (a account) runInLogin(status int, script string) string {
	return a.run(status, "export XDG_RUNTIME_DIR=/run/user/$(id -u)\n"+script)
}

func asRoot(script string, words ...string) string {
	return execute(0, exec.Command("sh", "-ec", script), words)
}

// execute wants an exit status and some words.
func execute(status int, cmd *exec.Cmd, words []string) string {
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status {
		fail("%s: %v, want status %d:\n%s", cmd, err, status, out)
	}
	wantWords(string(out), words...)
	return strings.TrimSpace(string(out))
}

// advisedCommand returns the command that a text advises, by its first words.
func advisedCommand(text, start string) string {
	match := regexp.MustCompile("`(" + start + "[^`]*)`").FindStringSubmatch(text)
	if match == nil {
		fail("%s is not advised in:\n%s", start, text)
	}
	return match[1]
}

func (a account) property(unit, name string) string {
	return a.runInLogin(0, fmt.Sprintf("systemctl --user show %s --value --property=%s", unit, name))
}

// awaitFailure waits until systemd has given up on a unit, which it never does on one that it keeps restarting.
func (a account) awaitFailure(unit, exitStatus string) {
	wait(unit+" to fail", func() bool { return a.property(unit, "ActiveState") == "failed" })
	wantEqual("the exit status of "+unit, a.property(unit, "ExecMainStatus"), exitStatus)
}

// awaitLog runs a command that prints the log until that matches a pattern. The journal takes lines in its own time.
func (a account) awaitLog(command, pattern string) (log string) {
	wait(command+" to show "+pattern, func() bool {
		log = a.run(0, command)
		return regexp.MustCompile(pattern).MatchString(log)
	})
	return log
}

func (a account) status() control.Status {
	var status control.Status
	check(json.Unmarshal([]byte(a.run(0, "botmux status --json")), &status))
	return status
}

func (a account) awaitConnection() {
	wait("the daemon's unit", func() bool { return a.property(daemonUnit, "ActiveState") == "active" })
	wait("a connection to Lark", func() bool { return a.status().Connection.Connected })
}

// awaitConversations waits until the conversations have these states, oldest first, and all is delivered.
func (a account) awaitConversations(states ...chat.State) []control.Conversation {
	var status control.Status
	wait(fmt.Sprint("conversations that are ", states), func() bool {
		status = a.status()
		isIn := func(c control.Conversation, state chat.State) bool { return c.State == state }
		return slices.EqualFunc(status.Conversations, states, isIn) && status.Backlog.Waiting == 0
	})
	return status.Conversations
}
