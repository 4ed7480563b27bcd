package e2e

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/botmux/botmux/internal/agent/proc"
	"github.com/botmux/botmux/internal/agent/tmux"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/larksim"
)

// manager stands in for the user's systemd. Its systemctl and loginctl only note their calls,
// and fail or answer as files tell them to. The test runs the commands of the installed units.
type manager struct {
	*world
	bin, units string
	notices    net.PacketConn
}

const (
	daemonUnit = "botmux.service"
	tmuxUnit   = "botmux-tmux.service"

	systemctlStandIn = `#!/bin/sh
echo "$*" >>"$0.calls"
echo "runtime=$XDG_RUNTIME_DIR bus=$DBUS_SESSION_BUS_ADDRESS" >"$0.reached"
case $2 in
show) cat "$0.$3" ;;
show-environment) cat "$0.environment" ;;
*) ! cat "$0.$2" 2>/dev/null ;;
esac
`
)

// shows sets what systemctl show says of a unit. It is enabled, unless a property says otherwise.
func (m manager) shows(unit string, properties ...string) {
	m.write(m.bin+"/systemctl."+unit, "UnitFileState=enabled\n"+strings.Join(properties, "\n"))
}

func (m manager) showsRunning(unit string, main child) {
	m.shows(unit, "ActiveState=active", fmt.Sprint("MainPID=", main.Process.Pid))
}

func newManager(t *testing.T) manager {
	w := newWorld(t, larksim.Options{})
	m := manager{world: w, bin: w.ownPath(), units: filepath.Join(w.Home, ".config/systemd/user")}
	w.write(m.bin+"/systemctl", systemctlStandIn)
	m.shows(daemonUnit, "ActiveState=active")
	m.shows(tmuxUnit, "ActiveState=active")
	w.write(m.bin+"/loginctl", "#!/bin/sh\ncat \"$0.linger\"\n")
	w.write(m.bin+"/loginctl.linger", "yes\n")
	var err error
	m.notices, err = net.ListenPacket("unixgram", filepath.Join(w.Dir, "notify"))
	w.check(err)
	t.Cleanup(func() { _ = m.notices.Close() })
	w.check(w.WriteConfig())
	return m
}

// command prepares one of a unit's commands with the unit's environment, and nothing of the test's but HOME.
func (m manager) command(unit, key string, environ ...string) *exec.Cmd {
	text := strings.NewReplacer("%E", m.Home+"/.config", "%%", "%").Replace(m.contents(filepath.Join(m.units, unit)))
	setting := func(key string) string {
		return regexp.MustCompile(`(?m)^` + key + `=-?(.*)`).FindStringSubmatch(text)[1]
	}
	cmd := exec.Command("/bin/sh", "-ac", `. "$0"; exec `+setting(key), setting("EnvironmentFile"))
	cmd.Dir, cmd.Env = m.Home, append(environ, "HOME="+m.Home, "SHELL=/bin/bash", "PATH=/nowhere", "GORACE=atexit_sleep_ms=0")
	return cmd
}

func (m manager) startTmux() child {
	m.t.Helper()
	wait := m.spawn(m.command("botmux-tmux.service", "ExecStartPost"), m.LogPath)
	server := m.spawn(m.command("botmux-tmux.service", "ExecStart"), m.LogPath)
	if m.exit(wait) != 0 {
		m.t.Fatal("the tmux server did not come up")
	}
	m.showsRunning(tmuxUnit, server)
	return server
}

func (m manager) startDaemon(watchdog time.Duration) child {
	m.t.Helper()
	cmd := m.command("botmux.service", "ExecStart", "NOTIFY_SOCKET="+m.notices.LocalAddr().String(), fmt.Sprint("WATCHDOG_USEC=", watchdog.Microseconds()))
	cmd.Args[2] = "WATCHDOG_PID=$$; " + cmd.Args[2]
	daemon := m.spawn(cmd, m.LogPath)
	if first := m.next(); first != "READY=1" {
		m.t.Fatalf("systemd first heard %q", first)
	}
	m.showsRunning(daemonUnit, daemon)
	return daemon
}

func (m manager) stopDaemon(daemon child) {
	m.t.Helper()
	m.check(daemon.Process.Signal(syscall.SIGTERM))
	m.hears("STOPPING=1")
	if status := m.exit(daemon); status != 0 {
		m.t.Fatalf("the daemon exited with %d", status)
	}
}

func (m manager) next() string {
	m.t.Helper()
	m.check(m.notices.SetReadDeadline(time.Now().Add(patience)))
	notice := make([]byte, 1024)
	n, _, err := m.notices.ReadFrom(notice)
	m.check(err)
	return string(notice[:n])
}

func (m manager) hears(notice string) {
	m.t.Helper()
	m.wait(notice, func() bool { return strings.Contains(m.next(), notice) })
}

func (m manager) tmuxPID() int {
	m.t.Helper()
	pid, err := tmux.Private(m.StateDir).PID(m.t.Context())
	m.check(err)
	return pid
}

func (w *world) environOf(pid int) string {
	w.t.Helper()
	environ, err := (&process.Process{Pid: int32(pid)}).Environ()
	w.check(err)
	return strings.Join(environ, "\n")
}

// verifyUnits wants systemd to have nothing to say of the units in a directory.
func (w *world) verifyUnits(dir string, count int) {
	w.t.Helper()
	units, _ := filepath.Glob(filepath.Join(dir, "*.service"))
	verify := exec.Command("systemd-analyze", append([]string{"--user", "--man=no", "verify"}, units...)...)
	verify.Env = []string{"HOME=" + w.Home, "XDG_RUNTIME_DIR=" + w.t.TempDir()}
	if said := w.exits(0, verify); said != "" || len(units) != count {
		w.t.Errorf("of %q systemd says:\n%s", units, said)
	}
}

func TestServiceKeepsTheLoginsEnvironmentAndItsPanesThroughARestart(t *testing.T) {
	m := newManager(t)
	const awkward = "ANTHROPIC_NOTE=a$$ 'w\"o\\rd`"
	proxy := "https_proxy=http://ann:password@" + strings.TrimPrefix(m.Sim.URL(), "http://")
	m.check(os.Symlink(newClaude, m.bin+"/claude"))
	delete(m.Config, "lark.app_secret")
	m.Config["claude.command"], m.Config["state_dir"] = `"claude"`, jsonText(strings.Repeat("long", 30))
	m.StateDir = filepath.Join(m.Dir, strings.Repeat("long", 30))
	m.check(m.WriteConfig())
	login := m.Env
	m.Env = append(m.Env, proxy, "no_proxy=127.0.0.1", awkward, "BOTMUX_APP_SECRET="+larksim.AppSecret)
	said := m.exits(0, m.Command("service", "install"), "botmux.service", "https_proxy")
	m.Env = append(login, "CLAUDE_CODE_OAUTH_TOKEN=") // a shell that is signed out, and has no secret
	m.wantWords(m.contents(m.bin+"/systemctl.calls"), "--user enable botmux.service\n--user restart botmux.service\n")
	m.wantMode(filepath.Join(m.Home, ".config/botmux/config.env"), 0o600)
	m.verifyUnits(m.units, 2)

	server, daemon := m.startTmux(), m.startDaemon(time.Minute)
	m.sighting(m.LogPath, "connected to Lark")
	release := m.hold("slow")
	question := m.say("slow")
	m.asked("slow")
	before := m.conversation(chat.Working)
	if pid := m.tmuxPID(); pid != server.Process.Pid {
		t.Fatalf("Claude runs under tmux %d, and the unit's is %d", pid, server.Process.Pid)
	}
	m.wantWords(m.environOf(before.PID), proxy, awkward)
	inherited := m.environOf(before.PID) + m.environOf(server.Process.Pid)
	for _, private := range []string{larksim.AppSecret, "NOTIFY_SOCKET", "WATCHDOG_"} {
		if strings.Contains(inherited, private) {
			t.Errorf("Claude or tmux has %s", private)
		}
	}

	m.stopDaemon(daemon)
	daemon = m.startDaemon(time.Minute)
	release()
	m.reply(question, "re: slow")
	m.barrier("")
	m.wantPosts(1, "re: slow")
	if after := m.conversation(chat.Idle); after.PID != before.PID || after.Pane != before.Pane {
		t.Errorf("before the restart %+v, after it %+v", before, after)
	}
	m.exits(0, m.command("botmux.service", "ExecReload"))
	m.sighting(m.LogPath, `reloaded \[access\]`)

	said += m.diagnose("", "the service's", "ok    sign-in", "ok    tmux server", "ok    version")
	said += m.contents(m.units+"/botmux.service") + m.contents(m.units+"/botmux-tmux.service") + m.Log()
	if strings.Contains(said, "password") || strings.Contains(said, larksim.AppSecret) {
		t.Errorf("a secret shows:\n%s", said)
	}

	pane, _ := proc.Identify(before.PID)
	m.stopDaemon(daemon)
	m.check(server.Process.Signal(syscall.SIGTERM))
	m.wait("Claude to end with the tmux unit", func() bool { return !pane.Alive() })
}

func TestWatchdogIsFedWhileTheLoopTurns(t *testing.T) {
	m := newManager(t)
	m.exits(0, m.Command("service", "install"))
	m.Sim.SetDown(true)
	daemon := m.startDaemon(600 * time.Millisecond)
	m.hears("WATCHDOG=1")
	m.Sim.SetDown(false)

	// The router has to read the inbox, and another program keeps the database busy.
	stalled := m.openDatabase("botmux.db")
	defer stalled.Close() //nolint:errcheck // unless the test has closed it
	_, err := stalled.Exec("BEGIN IMMEDIATE")
	m.check(err)
	for range 3 {
		m.say("/help")
	}
	for unfed, deadline := 0, time.Now().Add(patience); unfed < 4; unfed++ { // longer than the watchdog waits
		if notice := m.next(); time.Now().After(deadline) {
			t.Fatal("the watchdog was fed all along")
		} else if notice != "STATUS=the router is stuck" {
			unfed = -1
		}
	}
	m.check(stalled.Close())
	m.hears("WATCHDOG=1")
	m.stopDaemon(daemon)
}

func TestTmuxUnitWaitsForAServerThatADaemonStarted(t *testing.T) {
	m := newManager(t)
	m.exits(0, m.Command("service", "install"))
	m.check(os.Mkdir(m.StateDir, 0o700))
	server := tmux.Private(m.StateDir)
	_, err := server.Start(t.Context(), "earlier", "sleep", "600")
	m.check(err)
	earlier, unit := m.tmuxPID(), m.startTmux()
	m.wait("the unit to wait", func() bool {
		args, _ := (&process.Process{Pid: int32(unit.Process.Pid)}).Cmdline()
		return strings.Contains(args, "wait-for")
	})
	if panes, err := server.Panes(t.Context()); len(panes) != 1 || m.tmuxPID() != earlier {
		t.Fatalf("the earlier server was disturbed: %v, %v", panes, err)
	}
	m.check(server.Kill(t.Context(), "earlier"))
	m.exit(unit)
	if unit = m.startTmux(); m.tmuxPID() != unit.Process.Pid {
		t.Error("started again, the unit is not the server")
	}
}

func TestDoctorFindsWhatIsBrokenInTheService(t *testing.T) {
	m := newManager(t)
	m.check(os.Symlink(newClaude, m.bin+"/only-here"))
	m.Config["claude.command"] = `"only-here"`
	m.check(m.WriteConfig())
	m.write(m.bin+"/loginctl.linger", "no\n")
	m.exits(0, m.Command("service", "install"), "Warning", "loginctl enable-linger")
	m.shows(tmuxUnit, "ActiveState=failed", "Result=oom-kill")
	m.diagnose("service, lingering, daemon", "botmux-tmux.service has failed", "oom-kill", "botmux service logs", "loginctl enable-linger")

	m.shows(tmuxUnit, "ActiveState=active")
	m.write(m.bin+"/loginctl.linger", "yes\n")
	envFile := filepath.Join(m.Home, ".config/botmux/config.env")
	installed := m.contents(envFile)
	m.write(envFile, installed+"PATH="+os.Getenv("PATH")+"\n")
	m.diagnose("config, claude, daemon", "to carry that environment over")
	m.write(envFile, installed+"https_proxy=\"http://ann:password@\n")
	if said := m.diagnose("environment", `NAME="value"`); strings.Contains(said, "password") {
		t.Error(said)
	}
}

func TestServicesOfSeveralBotsAreInstalledAndRemoved(t *testing.T) {
	m := newManager(t)
	first := m.ConfigPath
	use := func(path string) {
		m.ConfigPath = filepath.Join(m.Dir, path)
		m.write(m.ConfigPath, strings.Replace(m.contents(first), `"work"`, jsonText(m.Workdir), 1))
	}
	m.write(m.bin+"/systemctl.daemon-reload", "Failed to connect to bus\n")
	m.exits(1, m.Command("service", "install"), "Failed to connect to bus", "needs systemd")
	m.check(os.Remove(m.bin + "/systemctl.daemon-reload"))
	wrong := m.Command("service", "install")
	wrong.Env = append(wrong.Env, "BOTMUX_APP_SECRET=wrong")
	m.exits(78, wrong, "lark.app_secret")
	m.exits(1, m.Command("service", "uninstall"), "no service is installed")
	m.exits(1, m.Command("service", "instal"), "unknown command")
	m.exits(0, m.Command("service", "install"))

	use("other/config.toml")
	m.exits(1, m.Command("service", "install"), "runs another configuration")
	m.exits(1, m.Command("service", "uninstall"), "no service is installed")
	use("my bot.toml")
	m.exits(1, m.Command("service", "install"), "rename the file")
	use("$HOME/work.toml")
	m.exits(1, m.Command("service", "install"), "move it")

	use("100% 我的/work.toml")
	m.Botmux = filepath.Join(filepath.Dir(m.ConfigPath), "botmux")
	m.check(os.Link(botmux, m.Botmux))
	m.exits(0, m.Command("service", "install"), "botmux@work.service")
	m.verifyUnits(m.units, 4)
	m.exits(0, m.Command("service", "uninstall"))
	m.wantWords(m.contents(m.bin+"/systemctl.calls"), "--user stop botmux@work.service botmux-tmux@work.service\n--user disable botmux@work.service\n")
	left, _ := filepath.Glob(filepath.Join(m.Home, ".config/botmux/*"))
	if m.verifyUnits(m.units, 2); len(left) != 1 || filepath.Base(left[0]) != "config.env" {
		t.Errorf("left %q", left)
	}
}
