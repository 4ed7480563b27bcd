package service

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/botmux/botmux/internal/support/retry"
)

// Each user has a systemd of their own, which is called their manager. It runs
// while they are logged in, or all the time if lingering is enabled for them.

const (
	// managerTimeout is how long a manager may take to start.
	managerTimeout = time.Minute
	managerPoll    = 200 * time.Millisecond
)

// reachManager returns an error unless the user's systemd answers. It waits for one that is
// still starting, since `loginctl enable-linger` does not.
func reachManager(ctx context.Context) error {
	deadline := time.Now().Add(managerTimeout)
	for isManagerStarting(ctx) && time.Now().Before(deadline) {
		if err := retry.Sleep(ctx, managerPoll); err != nil {
			return err
		}
	}
	if err := systemctl(ctx, "daemon-reload"); err != nil {
		return explainNoManager(err)
	}
	return nil
}

func isManagerStarting(ctx context.Context) bool {
	state, _ := loginProperty(ctx, "State") // a user who has no manager has no state
	return state == "opening"
}

// ErrNoManager means that the user's systemd cannot be reached.
var ErrNoManager = errors.New("this needs systemd to be running for this account")

// explainNoManager adds advice to the error of a systemctl that has reached no manager.
func explainNoManager(err error) error {
	return fmt.Errorf("%w (%w)\nAfter su or sudo, it is only if the account lingers: run `%s`, and try again.\n"+
		"On a machine without systemd, have your supervisor start `botmux run`", ErrNoManager, err, lingerCommand())
}

// CheckLingering returns an error unless the user's units also run while the user is logged out.
func CheckLingering(ctx context.Context) error {
	answer, err := loginProperty(ctx, "Linger")
	if answer != "yes" {
		advice := fmt.Errorf("botmux stops when you log out, and does not start at boot: run `%s`", lingerCommand())
		return errors.Join(advice, err)
	}
	return nil
}

// lingerCommand has sudo, because without polkit a user may not even do this for themselves.
func lingerCommand() string {
	account := strconv.Itoa(os.Getuid())
	if me, err := user.LookupId(account); err == nil {
		account = me.Username
	}
	return "sudo loginctl enable-linger " + account
}

func loginProperty(ctx context.Context, name string) (string, error) {
	return output(exec.CommandContext(ctx, "loginctl", "show-user", strconv.Itoa(os.Getuid()), "--property="+name, "--value"))
}

func systemctl(ctx context.Context, args ...string) error {
	_, err := askSystemctl(ctx, args...)
	return err
}

func askSystemctl(ctx context.Context, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "systemctl", append([]string{"--user"}, args...)...)
	cmd.Env = managerEnviron()
	return output(cmd)
}

// managerEnviron is this process's environment, made to lead to the manager of its own user.
// Only a login sets the variables for that: sudo drops them, and su keeps those of the other user.
func managerEnviron() []string {
	if isOwnedByThisUser(os.Getenv("XDG_RUNTIME_DIR")) {
		return os.Environ()
	}
	environ := slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "DBUS_SESSION_BUS_ADDRESS=") })
	return append(environ, "XDG_RUNTIME_DIR=/run/user/"+strconv.Itoa(os.Getuid()))
}

func isOwnedByThisUser(path string) bool {
	info, err := os.Stat(path)
	return err == nil && int(info.Sys().(*syscall.Stat_t).Uid) == os.Getuid()
}

func output(cmd *exec.Cmd) (string, error) {
	out, err := cmd.CombinedOutput()
	text := string(bytes.TrimSpace(out))
	if err != nil {
		return "", fmt.Errorf("%s %s: %s", cmd.Args[0], strings.Join(cmd.Args[1:], " "), cmp.Or(text, err.Error()))
	}
	return text, nil
}
