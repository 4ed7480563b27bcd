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
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	commandTimeout = 3 * time.Second
	// pipeTimeout limits the wait for a client's output after the client has ended.
	// The client hands its pipes to the server, and a stalled server keeps them open.
	pipeTimeout = 300 * time.Millisecond
)

// ErrUnusable means that tmux has to be installed or upgraded.
var ErrUnusable = errors.New("botmux needs tmux 3.2 or later")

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

// version is a release of tmux. The letter of a release such as 3.3a is ignored.
type version struct{ major, minor int }

func (v version) atLeast(other version) bool {
	if v.major != other.major {
		return v.major > other.major
	}
	return v.minor >= other.minor
}

var (
	oldestUsable = version{3, 2}
	// escapesPastesSince is the first release whose paste-buffer spells out control bytes, unless it is given -S.
	escapesPastesSince = version{3, 7}
)

var versionNumber = regexp.MustCompile(`(\d+)\.(\d+)`)

var installedVersion = sync.OnceValues(func() (version, error) {
	out, err := exec.Command("tmux", "-V").Output()
	if err != nil {
		return version{}, fmt.Errorf(
			"%w: install it (apt install tmux, brew install tmux) and put it on PATH: %w", ErrUnusable, err)
	}
	match := versionNumber.FindSubmatch(out)
	if match == nil {
		return version{}, fmt.Errorf("%w, and found %q: install a release", ErrUnusable, bytes.TrimSpace(out))
	}
	major, _ := strconv.Atoi(string(match[1])) // the pattern matches only digits
	minor, _ := strconv.Atoi(string(match[2]))
	return version{major, minor}, nil
})

// Check returns an error unless a usable tmux is installed.
func Check() error {
	installed, err := installedVersion()
	if err != nil {
		return err
	}
	if !installed.atLeast(oldestUsable) {
		return fmt.Errorf("%w, and found %d.%d: upgrade it", ErrUnusable, installed.major, installed.minor)
	}
	return nil
}

// Private is the server on which botmux runs the Claudes that it starts. Each state directory has its own.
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

// StartSize is the size of a pane that Start makes.
var StartSize = Size{Columns: 160, Rows: 50}

func (s Size) flags() []string {
	return []string{"-x", strconv.Itoa(s.Columns), "-y", strconv.Itoa(s.Rows)}
}

// RestoreSize gives a session that Start made its first size again. Whoever attaches next still gets their own.
func (s Server) RestoreSize(ctx context.Context, name string) error {
	window := "=" + name + ":"
	resize := append([]string{"resize-window", "-t", window}, StartSize.flags()...)
	unpin := []string{";", "set-option", "-w", "-u", "-t", window, "window-size"}
	_, err := s.run(ctx, "", append(resize, unpin...)...)
	return err
}

// Start runs argv, with no shell, in a new session. The pane stays when its
// process ends, so that its last output can be read. It fails if the name is taken.
func (s Server) Start(ctx context.Context, name string, argv ...string) (Listing, error) {
	session := []string{
		"start-server", ";",
		"set-option", "-g", "remain-on-exit", "on", ";",
		"new-session", "-d", "-s", name, "-P", "-F", listFormat,
	}
	out, err := s.run(ctx, "", slices.Concat(session, StartSize.flags(), []string{"--"}, argv)...)
	if err != nil {
		return Listing{}, err
	}
	if panes := s.parseListings(out); len(panes) == 1 {
		return panes[0], nil
	}
	return Listing{}, fmt.Errorf("tmux new-session: unexpected answer %q", out)
}

// PaneOf returns the one pane of a session that Start made.
func (s Server) PaneOf(name string) Pane { return Pane{Server: s, ID: PaneID("=" + name + ":")} }

// SetTitle gives the pane of a session a title, until its program sets another.
func (s Server) SetTitle(ctx context.Context, name, title string) error {
	_, err := s.run(ctx, "", "select-pane", "-t", string(s.PaneOf(name).ID), "-T", title)
	return err
}

// Respawn runs argv in the place of the process of a session's pane, and sets its title in the same step.
func (s Server) Respawn(ctx context.Context, name, title string, argv ...string) error {
	pane := string(s.PaneOf(name).ID)
	respawn := slices.Concat([]string{"respawn-pane", "-k", "-t", pane, "--"}, argv)
	_, err := s.run(ctx, "", append(respawn, ";", "select-pane", "-t", pane, "-T", title)...)
	return err
}

// Kill ends the session of exactly this name, which sends SIGHUP to its process.
func (s Server) Kill(ctx context.Context, name string) error {
	// tmux 3.3 crashes if a visitor leaves a dead pane that has asked for focus reports. The reset turns those off.
	_, err := s.run(ctx, "", "send-keys", "-R", "-t", "="+name+":", ";", "kill-session", "-t", "="+name)
	return err
}
