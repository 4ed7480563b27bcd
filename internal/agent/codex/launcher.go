package codex

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/botmux/botmux/internal/agent/codex/rollout"
	"github.com/botmux/botmux/internal/agent/launch"
	"github.com/botmux/botmux/internal/agent/proc"
	"github.com/botmux/botmux/internal/agent/tmux"
	"github.com/botmux/botmux/internal/chat"
)

// Launcher starts and stops managed Codexes, on the state directory's own tmux server.
// Each has two panes: its app-server, and the terminal UI that a person attaches to.
type Launcher struct {
	Panes   launch.Panes
	Command string
	// Args are for the app-server.
	Args []string
	Env  []string
}

func serverPane(id chat.ConversationID) string   { return string(id) + "-server" }
func terminalPane(id chat.ConversationID) string { return string(id) }

// launchesDir has a directory for each launch that has not been removed.
func (l Launcher) launchesDir() string { return filepath.Join(l.Panes.StateDir, "codex") }

func (l Launcher) socket(id chat.ConversationID) string {
	return filepath.Join(l.launchesDir(), string(id), "server.sock")
}

// serverArgv trusts the directory for this server alone, since botmux has checked it against its roots.
func (l Launcher) serverArgv(socket, directory string) []string {
	quoted, _ := json.Marshal(directory) // a JSON string is a TOML string too
	trust := fmt.Sprintf(`projects={%s={trust_level="trusted"}}`, quoted)
	return slices.Concat([]string{l.Command, "app-server", "--listen", "unix://" + socket, "-c", trust}, l.Args)
}

// startServer launches an app-server, or returns the one that an interrupted call left running.
func (l Launcher) startServer(ctx context.Context, id chat.ConversationID, directory string) (server, error) {
	socket := l.socket(id)
	if err := os.MkdirAll(filepath.Dir(socket), 0o700); err != nil {
		return server{}, err
	}
	pane, err := l.Panes.Start(ctx, serverPane(id), launch.Command{Dir: directory, Argv: l.serverArgv(socket, directory), Env: l.Env})
	if err != nil {
		return server{}, err
	}
	process, _ := proc.Identify(pane.PID) // if it has ended already, the driver finds it dead
	return server{Conversation: id, Process: process, Socket: socket, Directory: directory}, nil
}

// showThread runs the terminal UI on a thread, in the place of any that runs. The pane's title names the thread from then on.
func (l Launcher) showThread(ctx context.Context, on server, thread rollout.ThreadID) error {
	socket, err := filepath.EvalSymlinks(on.Socket) // the link's own path may be too long for a socket's
	if errors.Is(err, fs.ErrNotExist) {
		return nil // the server is ending
	} else if err != nil {
		return err
	}
	argv := []string{
		l.Command, "--remote", "unix://" + socket, "-C", on.Directory,
		"-c", `tui.terminal_title=["thread-id"]`, "-c", "check_for_update_on_startup=false",
		"resume", string(thread),
	}
	return l.Panes.Replace(ctx, terminalPane(on.Conversation), string(thread), launch.Command{Dir: on.Directory, Argv: argv, Env: l.Env})
}

func (l Launcher) pane(name string) tmux.Pane { return l.Panes.Server().PaneOf(name) }

// stop closes both panes, which makes Codex end once its turn has.
func (l Launcher) stop(ctx context.Context, id chat.ConversationID) error {
	return errors.Join(l.Panes.Remove(ctx, terminalPane(id)), l.Panes.Remove(ctx, serverPane(id)))
}

// kill ends a server that did not end after stop. The signal is for its group, since npm's codex is a wrapper around the real one.
// A wrapper may also have ended alone, and left Codex at work.
func kill(target server) error {
	for _, wrapped := range target.Wrapped {
		if wrapped.Alive() {
			_ = syscall.Kill(wrapped.PID, syscall.SIGKILL) // this fails if it has just ended
		}
	}
	if !target.Process.Alive() {
		return nil
	}
	err := syscall.Kill(-target.Process.PID, syscall.SIGKILL)
	if errors.Is(err, syscall.ESRCH) { // the wrapper has just followed its Codex
		return nil
	}
	return err
}

// remove closes a launch's panes, and removes its files. If tmux does not answer, launched lists it still.
func (l Launcher) remove(ctx context.Context, id chat.ConversationID) error {
	if err := l.stop(ctx, id); err != nil {
		return err
	}
	return removeSocket(l.socket(id))
}

// removeSocket removes the directory of a socket's link, and the socket itself if a killed server has left that behind.
func removeSocket(link string) error {
	if target, err := filepath.EvalSymlinks(link); err == nil {
		_ = os.Remove(target) // the server may be removing it too
	}
	return os.RemoveAll(filepath.Dir(link))
}

func (l Launcher) launched() []chat.ConversationID {
	entries, _ := os.ReadDir(l.launchesDir()) // with no directory there are none
	var ids []chat.ConversationID
	for _, entry := range entries {
		ids = append(ids, chat.ConversationID(entry.Name()))
	}
	return ids
}
