// Package tmux runs the tmux commands that botmux needs.
//
// A user's text is never passed as an argument: it goes through standard input.
// Every command has a timeout. An error therefore means that the state of the
// pane is unknown, and must not be taken to mean that the pane is gone.
package tmux

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

const (
	commandTimeout = 3 * time.Second
	// pipeTimeout limits the wait for a client's output after the client has ended.
	// The client hands its pipes to the server, and a stalled server keeps them open.
	// The wait also runs out if this process gets no CPU for so long, and then a command that has worked counts as failed.
	pipeTimeout = time.Second
)

// Server is the absolute path of a tmux server's socket.
type Server string

// Command prepares a tmux client. It names the socket relative to its directory,
// since a socket's path holds only about 100 bytes.
func (s Server) Command(ctx context.Context, args ...string) *exec.Cmd {
	options := []string{"-u", "-f", os.DevNull, "-S", filepath.Base(string(s))}
	cmd := exec.CommandContext(ctx, "tmux", append(options, args...)...)
	cmd.Dir = filepath.Dir(string(s))
	return cmd
}

func (s Server) run(ctx context.Context, input string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	cmd := s.Command(ctx, args...)
	var out, stderr bytes.Buffer
	cmd.Stdout = &out
	cmd.Stderr = &stderr
	if input != "" {
		cmd.Stdin = strings.NewReader(input)
	}
	cmd.WaitDelay = pipeTimeout
	if err := cmd.Run(); err != nil {
		return "", fmt.Errorf("tmux %s: %w %s", args[0], err, bytes.TrimSpace(stderr.Bytes()))
	}
	return out.String(), nil
}

// Private is the server on which botmux runs the agents that it starts. Each state directory has its own.
func Private(stateDir string) Server { return Server(filepath.Join(stateDir, "tmux.sock")) }

// PID returns the process id of the server. It fails if that is not running.
func (s Server) PID(ctx context.Context) (int, error) {
	out, err := s.run(ctx, "", "display-message", "-p", "#{pid}")
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(strings.TrimSpace(out))
}

// End ends the server, which sends SIGHUP to the process of every pane.
func (s Server) End(ctx context.Context) error {
	_, err := s.run(ctx, "", "kill-server")
	return err
}

// UserServers lists the sockets in the place where this user's tmux keeps them.
func UserServers() (servers []Server) {
	base := os.Getenv("TMUX_TMPDIR")
	if base == "" {
		base = "/tmp"
	}
	dir := filepath.Join(base, "tmux-"+strconv.Itoa(os.Getuid()))
	entries, _ := os.ReadDir(dir) // it is missing until tmux has run
	for _, entry := range entries {
		if entry.Type()&os.ModeSocket != 0 {
			servers = append(servers, Server(filepath.Join(dir, entry.Name())))
		}
	}
	return servers
}

// IsRefusal reports whether tmux itself turned a command down, as it does if the
// server or the session is not there. After any other error, nothing is known.
func IsRefusal(err error) bool {
	exit, ended := errors.AsType[*exec.ExitError](err)
	return ended && exit.Exited()
}
