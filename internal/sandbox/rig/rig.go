// Package rig runs the real botmux binary against the simulated Lark and the
// scripted model, in a directory of its own: a fresh HOME, a dummy key and
// private tmux sockets. The tests and the demo stand on it.
package rig

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/agent/tmux"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/larksim"
	"github.com/botmux/botmux/internal/sandbox/model"
)

// Owner is the one owner of a rig's bot.
const Owner chat.UserID = "ou_owner"

// ManualMode makes Claude ask before it runs a tool.
var ManualMode = []string{"--permission-mode", "default"}

// Options say what a rig is made of.
type Options struct {
	// Botmux and Claude are the executables.
	Botmux, Claude string
	// Script is the model. If nil, Claude gets this process's own environment and sign-in.
	Script model.Script
	Lark   larksim.Options
}

// Rig is one botmux and its surroundings. Env and Config may be changed before each Start.
type Rig struct {
	Options
	Sim                          *larksim.Sim
	Dir, Home, Workdir, StateDir string
	ConfigPath, LogPath          string
	Env                          []string
	// Config maps dotted keys to their values as TOML.
	Config map[string]string

	model  *httptest.Server
	daemon *exec.Cmd
	exited chan struct{}
}

// List is a list of strings as TOML.
func List[S ~string](values ...S) string {
	quoted := make([]string, len(values))
	for i, v := range values {
		quoted[i] = strconv.Quote(string(v))
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// New sets everything up in a new temporary directory, and starts all but the daemon.
func New(o Options) (r *Rig, err error) {
	dir, err := os.MkdirTemp("", "botmux")
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, err
	}
	in := func(name string) string { return filepath.Join(dir, name) }
	r = &Rig{
		Options: o, Dir: dir, Home: in("home"), Workdir: in("work"), StateDir: in("state"),
		ConfigPath: in("config.toml"), LogPath: in("botmux.log"), Env: os.Environ(),
	}
	if r.Sim, err = larksim.Start(o.Lark); err != nil {
		return nil, err
	}
	r.Config = map[string]string{
		"state_dir": `"state"`, "claude.workdir": `"work"`, "claude.command": strconv.Quote(o.Claude), "access.owners": List(Owner),
		"lark.app_id": strconv.Quote(larksim.AppID), "lark.app_secret": strconv.Quote(larksim.AppSecret), "lark.domain": strconv.Quote(r.Sim.URL()),
	}
	if o.Script != nil {
		r.model, r.Config["claude.args"] = httptest.NewServer(model.Handler(o.Script)), List(ManualMode...)
		r.Env, err = model.Home(r.Home, r.model.URL, r.Workdir)
	}
	return r, errors.Join(err, os.Mkdir(r.Workdir, 0o700))
}

// WriteConfig saves Config, as Start does.
func (r *Rig) WriteConfig() error {
	var text strings.Builder
	for _, key := range slices.Sorted(maps.Keys(r.Config)) {
		fmt.Fprintf(&text, "%s = %s\n", key, r.Config[key])
	}
	return os.WriteFile(r.ConfigPath, []byte(text.String()), 0o600)
}

// Command prepares a botmux subcommand.
func (r *Rig) Command(args ...string) *exec.Cmd {
	cmd := exec.Command(r.Botmux, append([]string{"--config", r.ConfigPath}, args...)...)
	cmd.Env = r.Env
	return cmd
}

// Start runs the daemon, and returns once it is connected.
func (r *Rig) Start(ctx context.Context) error {
	log, err := os.OpenFile(r.LogPath, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	daemon, exited, connects := r.Command("run"), make(chan struct{}), r.Sim.Connects()
	daemon.Stdout, daemon.Stderr = log, log
	if err := r.WriteConfig(); err != nil {
		return err
	}
	if err := daemon.Start(); err != nil {
		return err
	}
	r.daemon, r.exited = daemon, exited
	ctx, ended := context.WithCancel(ctx)
	defer ended()
	go func() {
		_ = daemon.Wait() // Stop reports how it ended
		close(exited)
		ended()
	}()
	if err := r.Sim.Wait(ctx, func() bool { return r.Sim.Connects() > connects }); err != nil {
		return fmt.Errorf("the daemon did not connect: %w\n%s", err, r.Log())
	}
	return nil
}

// PID is the daemon's.
func (r *Rig) PID() int { return r.daemon.Process.Pid }

// Exited is closed when the daemon has ended.
func (r *Rig) Exited() <-chan struct{} { return r.exited }

// Stop signals the daemon, waits for its end and returns its exit status.
func (r *Rig) Stop(signal syscall.Signal) int {
	_ = r.daemon.Process.Signal(signal) // it may have ended already
	<-r.exited
	return r.daemon.ProcessState.ExitCode()
}

// Log is all that the daemons have logged.
func (r *Rig) Log() string {
	log, _ := os.ReadFile(r.LogPath) // there is none before the first start
	return string(log)
}

// DeskServer is the person's own tmux server, where /adopt looks.
func (r *Rig) DeskServer() tmux.Server {
	return tmux.Server(filepath.Join(r.Home, "tmux-"+strconv.Itoa(os.Getuid()), "default"))
}

// Desk runs argv in a new session of the person's own tmux, in the workdir.
func (r *Rig) Desk(ctx context.Context, session string, argv ...string) (tmux.Pane, error) {
	server := r.DeskServer()
	if err := os.MkdirAll(filepath.Dir(string(server)), 0o700); err != nil {
		return tmux.Pane{}, err
	}
	cmd := server.Command(ctx, append([]string{"new-session", "-d", "-x", "120", "-y", "40", "-c", r.Workdir, "-s", session, "-P", "-F", "#{pane_id}", "--"}, argv...)...)
	cmd.Env = r.Env
	id, err := cmd.Output()
	return tmux.Pane{Server: server, ID: tmux.PaneID(strings.TrimSpace(string(id)))}, err
}

// Close ends every process of the rig, and removes its directory.
func (r *Rig) Close() error {
	if r.daemon != nil {
		r.Stop(syscall.SIGKILL)
	}
	ctx, cancel := context.WithTimeout(context.Background(), 20*time.Second)
	defer cancel()
	var doomed []terminal.Process
	family := terminal.Snapshot()
	for _, server := range []tmux.Server{tmux.Private(r.StateDir), r.DeskServer()} {
		panes, _ := server.Panes(ctx) // it may never have run
		for _, pane := range panes {
			if process, alive := terminal.Identify(pane.PID); alive && !pane.Dead {
				doomed = append(doomed, process)
			}
		}
	}
	for i := 0; i < len(doomed); i++ {
		if doomed = append(doomed, family[doomed[i].PID]...); doomed[i].Alive() {
			_ = syscall.Kill(doomed[i].PID, syscall.SIGKILL) // or it has just ended
		}
	}
	for slices.ContainsFunc(doomed, terminal.Process.Alive) && ctx.Err() == nil {
		time.Sleep(5 * time.Millisecond)
	}
	_ = tmux.Private(r.StateDir).Command(ctx, "kill-server").Run()
	_ = r.DeskServer().Command(ctx, "kill-server").Run()
	if r.Sim.Close(); r.model != nil {
		r.model.CloseClientConnections()
		r.model.Close()
	}
	return os.RemoveAll(r.Dir)
}
