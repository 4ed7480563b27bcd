// Package rig runs the real botmux binary against the simulated Lark and the
// scripted model, in a directory of its own: a fresh HOME, a dummy key and
// private tmux sockets. The end-to-end tests, the demo and the self-test use it.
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

	psutil "github.com/shirou/gopsutil/v4/process"

	"github.com/botmux/botmux/internal/agent/proc"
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
	// Botmux, Claude and Codex are the executables. An agent that has none is not installed on the rig.
	Botmux, Claude, Codex string
	// Script is the model. If nil, the agent gets this process's own environment and sign-in.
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
	// Path is the PATH that Env starts with: this process's, less the agents that the rig does not have.
	Path string
	// Config maps dotted keys to their values as TOML.
	Config map[string]string

	// isHost marks a further machine of a fleet. It shares the Sim of its front's rig, and does not close it.
	isHost bool
	model  *httptest.Server
	strays strays
	daemon *exec.Cmd
	exited chan struct{}
}

// List formats strings as a TOML list.
func List[S ~string](values ...S) string {
	quoted := make([]string, len(values))
	for i, v := range values {
		quoted[i] = strconv.Quote(string(v))
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// New sets everything up in a new temporary directory, and starts all but the daemon.
func New(o Options) (*Rig, error) {
	sim, err := larksim.Start(o.Lark)
	if err != nil {
		return nil, err
	}
	r, err := newMachine(o, sim)
	if err != nil {
		sim.Close()
		return nil, err
	}
	r.isHost = false
	r.Config["access.owners"] = List(Owner)
	r.Config["lark.app_id"] = strconv.Quote(larksim.AppID)
	r.Config["lark.app_secret"] = strconv.Quote(larksim.AppSecret)
	r.Config["lark.domain"] = strconv.Quote(sim.URL())
	return r, nil
}

// newMachine makes a rig with no Lark app in its configuration, as a host of a fleet is.
func newMachine(o Options, sim *larksim.Sim) (*Rig, error) {
	temp, err := filepath.EvalSymlinks(os.TempDir())
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(temp, "botmux")
	if err != nil {
		return nil, err
	}

	r := &Rig{
		Options:    o,
		Sim:        sim,
		Dir:        dir,
		Home:       filepath.Join(dir, "home"),
		Workdir:    filepath.Join(dir, "work"),
		StateDir:   filepath.Join(dir, "state"),
		ConfigPath: filepath.Join(dir, "config.toml"),
		LogPath:    filepath.Join(dir, "botmux.log"),
		Env:        os.Environ(),
		Config: map[string]string{
			"state_dir":      `"state"`,
			"claude.workdir": `"work"`,
		},
		isHost: true,
	}
	err = errors.Join(r.installAgents(), os.Mkdir(r.Workdir, 0o700))
	if err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

// ModelURL is where the scripted model listens. The rig must have a Script.
func (r *Rig) ModelURL() string { return r.model.URL }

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
	earlierConnects := r.Sim.Connects()
	daemon := r.Command("run")
	daemon.Stdout = log
	daemon.Stderr = log
	if err := r.WriteConfig(); err != nil {
		return err
	}
	if err := daemon.Start(); err != nil {
		return err
	}
	exited := make(chan struct{})
	r.daemon = daemon
	r.exited = exited
	ctx, stopWaiting := context.WithCancel(ctx)
	defer stopWaiting()
	go func() {
		_ = daemon.Wait() // Stop reports how it ended
		close(exited)
		stopWaiting()
	}()
	if r.isHost {
		err = r.awaitFront(ctx)
	} else {
		err = r.Sim.Wait(ctx, func() bool { return r.Sim.Connects() > earlierConnects })
	}
	if err != nil {
		return fmt.Errorf("the daemon did not connect: %w\n%s", err, r.Log())
	}
	return nil
}

// PID is the daemon's process id.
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

// DeskServer is the tmux server that a person at this machine would use, and where /adopt looks.
func (r *Rig) DeskServer() tmux.Server {
	return tmux.Server(filepath.Join(r.Home, "tmux-"+strconv.Itoa(os.Getuid()), "default"))
}

// Desk runs argv in a new session of the person's own tmux, in the workdir. There, botmux is this rig's.
func (r *Rig) Desk(ctx context.Context, session string, argv ...string) (tmux.Pane, error) {
	server := r.DeskServer()
	if err := os.MkdirAll(filepath.Dir(string(server)), 0o700); err != nil {
		return tmux.Pane{}, err
	}
	const columns, rows = "120", "40"
	args := []string{
		"new-session", "-d", "-x", columns, "-y", rows, "-c", r.Workdir, "-s", session, "-P", "-F", "#{pane_id}", "--",
	}
	cmd := server.Command(ctx, append(args, argv...)...)
	cmd.Env = []string{"BOTMUX_CONFIG=" + r.ConfigPath}
	for _, variable := range r.Env {
		if strings.HasPrefix(variable, "PATH=") {
			variable = strings.Replace(variable, "=", "="+filepath.Dir(r.Botmux)+string(filepath.ListSeparator), 1)
		}
		cmd.Env = append(cmd.Env, variable)
	}
	id, err := cmd.Output()
	return tmux.Pane{Server: server, ID: tmux.PaneID(strings.TrimSpace(string(id)))}, err
}

const (
	closeTimeout = 20 * time.Second
	closePoll    = 5 * time.Millisecond
)

// Close ends every process of the rig, and removes its directory.
func (r *Rig) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
	defer cancel()
	if r.daemon != nil {
		r.killDaemon(ctx)
	}
	servers := []tmux.Server{tmux.Private(r.StateDir), r.DeskServer()}
	killAndWait(ctx, paneProcesses(ctx, servers))
	for _, server := range servers {
		_ = server.Command(ctx, "kill-server").Run() // it may never have run
	}
	killAndWait(ctx, r.processesAtHome())
	if !r.isHost {
		r.Sim.Close()
	}
	if r.model != nil {
		r.model.CloseClientConnections()
		r.model.Close()
	}
	return os.RemoveAll(r.Dir)
}

// killDaemon also ends the daemon's tmux clients, one of which could otherwise start a server after Close.
func (r *Rig) killDaemon(ctx context.Context) {
	err := r.daemon.Process.Signal(syscall.SIGSTOP) // so that it starts no more of them
	if err == nil {
		killAndWait(ctx, proc.Snapshot()[r.PID()])
	}
	r.Stop(syscall.SIGKILL)
}

// paneProcesses returns the process of each live pane on the servers, and all their descendants.
func paneProcesses(ctx context.Context, servers []tmux.Server) []proc.Process {
	var processes []proc.Process
	children := proc.Snapshot()
	for _, server := range servers {
		panes, _ := server.Panes(ctx) // it may never have run
		for _, pane := range panes {
			process, alive := proc.Identify(pane.PID)
			if alive && !pane.Dead {
				processes = append(processes, process)
			}
		}
	}
	// The list grows as it is walked, so the children's children are added too.
	for i := 0; i < len(processes); i++ {
		processes = append(processes, children[processes[i].PID]...)
	}
	return processes
}

// processesAtHome returns those that have the rig's own HOME. One that has lost its pane may still be writing there,
// and Codex's shared daemon never had one.
func (r *Rig) processesAtHome() []proc.Process {
	var found []proc.Process
	all, _ := psutil.Processes() // if they cannot be listed, none is found
	for _, candidate := range all {
		environ, _ := candidate.Environ() // that of another user's process cannot be read
		if !slices.Contains(environ, "HOME="+r.Home) {
			continue
		}
		if identified, alive := proc.Identify(int(candidate.Pid)); alive {
			found = append(found, identified)
		}
	}
	return found
}

// killAndWait kills the processes, and waits until they are gone or ctx has ended.
func killAndWait(ctx context.Context, processes []proc.Process) {
	for _, process := range processes {
		if process.Alive() {
			_ = syscall.Kill(process.PID, syscall.SIGKILL) // this fails if it has just ended
		}
	}
	for slices.ContainsFunc(processes, proc.Process.Alive) && ctx.Err() == nil {
		time.Sleep(closePoll)
	}
}
