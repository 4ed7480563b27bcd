// Package tmux runs tmux commands, typed. No text of a user's is ever an
// argument: it goes through standard input. Every command has a deadline, and an
// error means "unknown", never "gone".
package tmux

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

const deadline = 3 * time.Second

// ErrUnusable means that tmux has to be installed or upgraded.
var ErrUnusable = errors.New("botmux needs tmux 3.2 or later")

// Server is the absolute path of a tmux server's socket.
type Server string

// Command prepares a tmux client. It names the socket relative to its directory,
// since a socket's path holds only about 100 bytes.
func (s Server) Command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "tmux", append([]string{"-u", "-f", os.DevNull, "-S", filepath.Base(string(s))}, args...)...)
	cmd.Dir = filepath.Dir(string(s))
	return cmd
}

func (s Server) run(ctx context.Context, input string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, deadline)
	defer cancel()
	cmd := s.Command(ctx, args...)
	var out, complaint bytes.Buffer
	cmd.Stdout, cmd.Stderr = &out, &complaint
	if input != "" {
		cmd.Stdin = strings.NewReader(input)
	}
	cmd.WaitDelay = deadline / 10 // the client hands its pipes to the server, and a stalled one keeps them open
	if err := cmd.Run(); err != nil {
		return "", fmt.Errorf("tmux %s: %w %s", args[0], err, bytes.TrimSpace(complaint.Bytes()))
	}
	return out.String(), nil
}

// release is the installed tmux, as 303 for 3.3a.
var release = sync.OnceValues(func() (int, error) {
	out, err := exec.Command("tmux", "-V").Output()
	if err != nil {
		return 0, fmt.Errorf("%w: install it (apt install tmux, brew install tmux) and put it on PATH: %w", ErrUnusable, err)
	}
	m := regexp.MustCompile(`(\d+)\.(\d+)`).FindSubmatch(out)
	if m == nil {
		return 0, fmt.Errorf("%w, and found %q: install a release", ErrUnusable, bytes.TrimSpace(out))
	}
	major, _ := strconv.Atoi(string(m[1])) // digits, by the pattern
	minor, _ := strconv.Atoi(string(m[2]))
	return major*100 + minor, nil
})

// Check reports whether a usable tmux is installed.
func Check() error {
	n, err := release()
	if err == nil && n < 302 {
		return fmt.Errorf("%w, and found %d.%d: upgrade it", ErrUnusable, n/100, n%100)
	}
	return err
}

// Private is the server of a state directory, which runs the managed Claudes.
func Private(stateDir string) Server { return Server(filepath.Join(stateDir, "tmux.sock")) }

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

// Start runs argv, with no shell, in a new session. The pane stays when its
// process ends, so that its last words can be read. It fails if the name is taken.
func (s Server) Start(ctx context.Context, name string, argv ...string) (Listing, error) {
	out, err := s.run(ctx, "", append([]string{
		"start-server", ";", "set-option", "-g", "remain-on-exit", "on", ";",
		"new-session", "-d", "-s", name, "-x", "160", "-y", "50", "-P", "-F", listFormat, "--",
	}, argv...)...)
	if err != nil {
		return Listing{}, err
	}
	if panes := s.parse(out); len(panes) == 1 {
		return panes[0], nil
	}
	return Listing{}, fmt.Errorf("tmux new-session: unexpected answer %q", out)
}

// Kill ends the session of exactly this name, and hangs up on its process.
func (s Server) Kill(ctx context.Context, name string) error {
	_, err := s.run(ctx, "", "kill-session", "-t", "="+name)
	return err
}
