package e2e

import (
	"fmt"
	"os"
	"os/exec"
	osuser "os/user"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/botmux/botmux/e2e/manual"
	"github.com/botmux/botmux/internal/agent/proc"
	"github.com/botmux/botmux/internal/chat"
)

// These tests are of a service that has gone wrong. What only a real systemd can show of that is in ./systemd.

// useStandardPlaces puts the configuration and the state where the packaged units and the manual have them.
func (m manager) useStandardPlaces() {
	m.ConfigPath = filepath.Join(m.Home, ".config/botmux/config.toml")
	m.StateDir = filepath.Join(m.Home, ".local/state/botmux")
	delete(m.Config, "state_dir")
	m.Config["claude.workdir"] = jsonText(m.Workdir)
	m.check(os.MkdirAll(filepath.Dir(m.ConfigPath), 0o700))
	m.check(m.WriteConfig())
}

func TestATmuxServerOutsideItsUnitIsSeenAndEnded(t *testing.T) {
	m := newManager(t)
	m.exits(0, m.Command("service", "install"))
	m.shows(tmuxUnit, "ActiveState=inactive")
	daemon := m.startDaemon(time.Minute)
	m.sighting(m.LogPath, "connected to Lark")
	m.talk("", "hello")
	claude, _ := proc.Identify(m.conversation(chat.Idle).PID)
	stray, _ := proc.Identify(m.tmuxPID())
	m.diagnose("service", "systemctl --user start botmux-tmux.service")

	m.startTmux()
	warning := fmt.Sprintf("warn  tmux server  pid %d runs outside botmux-tmux.service", stray.PID)
	m.diagnose("", "ok    service", warning)
	m.exits(0, m.Command("service", "status"), "ok    service", warning, "ok    version")

	m.stopDaemon(daemon)
	m.write(m.ConfigPath, m.contents(m.ConfigPath)+"a typo\n")
	m.exits(0, m.Command("service", "uninstall"))
	m.wait("tmux and Claude to end", func() bool { return !stray.Alive() && !claude.Alive() })
	m.exits(1, m.Command("service", "status"), "none is installed")
}

func TestThePackagedUnitIsAServiceOnceItIsEnabled(t *testing.T) {
	m := newManager(t)
	m.check(os.Symlink(newClaude, m.bin+"/only-here"))
	m.Config["claude.command"] = `"only-here"`
	m.useStandardPlaces()
	m.write(m.bin+"/systemctl.environment", "LANG=C\nPATH="+os.Getenv("PATH")+"\n")
	command := "ExecStart={ path=/usr/bin/botmux ; argv[]=/usr/bin/botmux run --config " + m.ConfigPath + " ; ignore_errors=no }"

	m.shows(daemonUnit, command, "UnitFileState=disabled", "ActiveState=inactive")
	m.diagnose("", "no service is installed")
	m.shows(daemonUnit, command, "ActiveState=failed", "Result=exit-code", "ExecMainStatus=78")
	m.diagnose("service, config, claude, daemon", "botmux.service has failed", `"only-here" was not found`)
	m.exits(0, m.Command("service", "uninstall"))
	m.wantWords(m.contents(m.bin+"/systemctl.calls"), "--user disable botmux.service\n")
}

func TestUnitsWhoseProgramIsGoneAreNotRestarted(t *testing.T) {
	m := newManager(t)
	m.exits(0, m.Command("service", "install"))
	packaged, _ := filepath.Glob("../deploy/systemd/*.service")
	for _, unit := range append(packaged, filepath.Join(m.units, daemonUnit), filepath.Join(m.units, tmuxUnit)) {
		m.wantWords(m.contents(unit), "\nRestartPreventExitStatus=78 203\n")
	}
	m.shows(daemonUnit, "ActiveState=failed", "Result=exit-code", "ExecMainStatus=203")
	m.exits(1, m.Command("status"), "its program was moved or removed", "botmux service install")
}

func TestAnAccountThatIsReachedBySudoInstallsTheService(t *testing.T) {
	m := newManager(t)
	me, err := osuser.Current()
	m.check(err)
	m.write(m.bin+"/systemctl.daemon-reload", "Failed to connect to bus\n")
	m.exits(1, m.Command("service", "install"), "`sudo loginctl enable-linger "+me.Username+"`, and try again")

	// The account lingers now, and its systemd is up once it has been asked after.
	m.write(m.bin+"/loginctl", `#!/bin/sh
case $3 in
*=State) if rm "${0%/*}/systemctl.daemon-reload"; then echo opening; else echo lingering; fi 2>/dev/null ;;
*) echo yes ;;
esac
`)
	ownSystemd := "runtime=/run/user/" + me.Uid + " bus=\n"
	for _, c := range []struct {
		by      string
		environ []string
		reaches string
	}{
		{by: "sudo", environ: []string{"XDG_RUNTIME_DIR="}, reaches: ownSystemd},
		{by: "su", environ: []string{"XDG_RUNTIME_DIR=" + m.Dir + "/another's", "DBUS_SESSION_BUS_ADDRESS=theirs"}, reaches: ownSystemd},
		{by: "login", environ: []string{"XDG_RUNTIME_DIR=" + m.Dir, "DBUS_SESSION_BUS_ADDRESS=mine"}, reaches: "runtime=" + m.Dir + " bus=mine\n"},
	} {
		install := m.Command("service", "install")
		install.Env = append(install.Env, c.environ...)
		m.exits(0, install, "Started")
		if got := m.contents(m.bin + "/systemctl.reached"); got != c.reaches {
			t.Errorf("after %s, systemctl gets %q, want %q", c.by, got, c.reaches)
		}
	}
}

func TestStatusSaysWhyTheDaemonIsDown(t *testing.T) {
	m := newManager(t)
	m.exits(1, m.Command("status"), "not running", "`botmux run --config")
	m.exits(0, m.Command("service", "install"))

	delete(m.Config, "access.owners")
	m.Config["language"] = `"fr"`
	m.check(m.WriteConfig())
	m.exits(78, m.command(daemonUnit, "ExecStart", "NOTIFY_SOCKET="+m.notices.LocalAddr().String()))
	lastWords := "StatusText=" + strings.TrimPrefix(m.next(), "STATUS=")

	for advice, properties := range map[string][]string{
		`"fr": use en or zh; access.owners is empty`:  {"ActiveState=failed", "Result=exit-code", "ExecMainStatus=78", lastWords},
		"about to try again: it exited with status 2": {"ActiveState=activating", "SubState=auto-restart", "Result=exit-code", "ExecMainStatus=2", "StatusText=running"},
		"systemctl --user start botmux.service":       {"ActiveState=inactive"},
		"try again in a moment":                       {"ActiveState=activating"},
		"state_dir has changed":                       {"ActiveState=active"},
	} {
		m.shows(daemonUnit, properties...)
		for _, command := range [][]string{{"status"}, {"attach"}, {"reload"}, {"service", "status"}} {
			if said := m.exits(1, m.Command(command...), advice); strings.Contains(said, "botmux run") {
				t.Errorf("%s advises a second daemon:\n%s", command, said)
			}
		}
	}
}

func TestAReloadWithABadFileFailsWithTheCause(t *testing.T) {
	m := newManager(t)
	m.exits(0, m.Command("service", "install"))
	m.startDaemon(time.Minute)
	for users, cause := range map[string]string{`["nobody"]`: "start with ou_", `[`: "line 3"} {
		m.Config["access.users"] = users
		m.check(m.WriteConfig())
		m.exits(1, m.command(daemonUnit, "ExecReload"), "nothing was reloaded", cause)
		m.exits(0, m.Command("status"), "Not reloaded: ", cause)
	}
	delete(m.Config, "access.users")
	m.check(m.WriteConfig())
	m.exits(0, m.command(daemonUnit, "ExecReload"), "reloaded [access]")
	if said := m.cli("status"); strings.Contains(said, "Not reloaded") {
		t.Error(said)
	}
}

func TestAFrozenDaemonIsCalledThat(t *testing.T) {
	t.Parallel()
	for advice, isTheUnits := range map[string]bool{"watchdog restarts": true, "kill -CONT": false} {
		t.Run(advice, func(t *testing.T) {
			m := newManager(t)
			m.exits(0, m.Command("service", "install"))
			daemon := m.startDaemon(time.Minute)
			if !isTheUnits {
				m.shows(daemonUnit, "ActiveState=inactive")
			}
			m.check(daemon.Process.Signal(syscall.SIGSTOP))
			m.exits(1, m.Command("status"), "running, but does not answer", advice)
		})
	}
}

func TestTheJournalGetsAPriorityForEachLine(t *testing.T) {
	m := newManager(t)
	m.exits(0, m.Command("service", "install"))
	m.write(m.LogPath, "")
	journal, err := os.Stat(m.LogPath)
	m.check(err)
	file := journal.Sys().(*syscall.Stat_t)
	run := func() child {
		return m.spawn(m.command(daemonUnit, "ExecStart", fmt.Sprintf("JOURNAL_STREAM=%d:%d", file.Dev, file.Ino)), m.LogPath)
	}

	daemon := run()
	m.sighting(m.LogPath, `(?m)^<6>info\tbotmux is running\t\{"version": "`)
	m.sighting(m.LogPath, "connected to Lark")
	m.Sim.SetDown(true)
	m.sighting(m.LogPath, `(?m)^<4>warn\t`)
	m.Config["access.owners"], m.Config["language"] = `[]`, `"fr"`
	m.check(m.WriteConfig())
	m.check(daemon.Process.Signal(syscall.SIGHUP))
	m.sighting(m.LogPath, `(?m)^<3>error\tnothing was reloaded`)
	m.exit(run())
	m.sighting(m.LogPath, `(?m)^<3>botmux: bad configuration.*\n<3>access.owners is empty`)
	if unmarked := regexp.MustCompile(`(?m)^[^<].*`).FindString(m.Log()); unmarked != "" {
		t.Errorf("a line has no priority: %q", unmarked)
	}

	// A child of the service has the variable too, and another standard error.
	if said := m.exits(78, m.command(daemonUnit, "ExecStart", fmt.Sprintf("JOURNAL_STREAM=%d:%d", file.Dev, file.Ino))); said[0] == '<' {
		t.Errorf("a terminal gets %q", said)
	}
}

func TestServiceLogsReadsTheJournalOfBothUnits(t *testing.T) {
	m := newManager(t)
	m.write(m.bin+"/journalctl", "#!/bin/sh\necho \"$*\"\n")
	m.exits(0, m.Command("service", "logs"), "--lines=50 --quiet --user-unit=botmux.service --user-unit=botmux-tmux.service\n")
	m.exits(0, m.Command("service", "logs", "-f", "-n", "7", "--warnings"), "--lines=7 --follow --priority=warning ")
	m.write(m.bin+"/journalctl", "#!/bin/sh\necho insufficient permissions >&2\nexit 1\n")
	m.exits(1, m.Command("service", "logs"), "insufficient permissions", "sudo journalctl", fmt.Sprint("_SYSTEMD_USER_UNIT=botmux.service _UID=", os.Getuid()))
}

func TestTheManualsCommandsBackUpAndRestore(t *testing.T) {
	m := newManager(t)
	m.useStandardPlaces()
	m.check(os.Symlink(botmux, m.bin+"/botmux"))
	scripts, err := manual.Read("../docs/operating.md")
	m.check(err)
	follow := func(script string) {
		shell := exec.Command("sh", "-ec", script)
		shell.Dir, shell.Env = m.Dir, m.Env
		m.exits(0, shell)
	}
	m.exits(0, m.Command("service", "install"))
	server, daemon := m.startTmux(), m.startDaemon(time.Minute)
	m.sighting(m.LogPath, "connected to Lark")
	m.talk("", "remember")
	before := m.conversation(chat.Idle)

	m.stopDaemon(daemon) // as the stand-in for systemctl does not
	follow(scripts.BackUp)
	m.wantMode(filepath.Join(m.Home, "botmux-backup.tar.gz"), 0o600)
	m.damage("botmux.db", 0)
	m.check(os.RemoveAll(filepath.Dir(m.ConfigPath)))
	m.check(server.Process.Signal(syscall.SIGTERM))
	m.exit(server)
	follow(scripts.Restore)

	m.startTmux()
	m.startDaemon(time.Minute)
	m.conversation(chat.Asleep)
	m.talk("", "again")
	m.wantWords(strings.Join(m.asked("again").History, " "), "remember")
	m.wantPosts(1, "re: remember")
	m.diagnose("")
	kept, _ := filepath.Glob(m.StateDir + ".before-*/botmux.db")
	if after := m.conversation(chat.Idle); after.ID != before.ID || len(kept) != 1 {
		t.Errorf("the conversation was %s and is %s; the damaged state is in %q", before.ID, after.ID, kept)
	}
}
