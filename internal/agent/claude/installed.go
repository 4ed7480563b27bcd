package claude

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"time"
)

const commandTimeout = 30 * time.Second

// The releases that botmux's own tests run.
var (
	oldestTested = Version{2, 1, 123}
	NewestTested = Version{2, 1, 358}
)

// Version is a release of Claude Code.
type Version [3]int

func (v Version) String() string { return fmt.Sprintf("%d.%d.%d", v[0], v[1], v[2]) }

// ParseVersion reads the version that a text starts with.
func ParseVersion(text string) (Version, error) {
	var v Version
	_, err := fmt.Sscanf(text, "%d.%d.%d", &v[0], &v[1], &v[2])
	return v, err
}

// ErrSignInUnknown means that Claude did not say whether it is signed in.
var ErrSignInUnknown = errors.New("`claude auth status` printed no JSON: run it yourself")

// CheckVersion returns the version of the installed Claude, or why botmux cannot use it.
// Like CheckSignIn, it never repeats what Claude printed, which may hold a proxy's password.
func CheckVersion(ctx context.Context, command string) (Version, error) {
	var installed Version
	printed, err := run(ctx, command, "--version")
	if err == nil {
		installed, err = ParseVersion(string(printed))
	}
	if err != nil {
		return Version{}, fmt.Errorf("`%s --version` gave no version (%w): install Claude Code, or mend claude.command", command, err)
	}
	if slices.Compare(installed[:], oldestTested[:]) < 0 {
		return Version{}, fmt.Errorf("%s is older than %s: run `claude update`", installed, oldestTested)
	}
	return installed, nil
}

// CheckSignIn returns the way in which the installed Claude is signed in.
func CheckSignIn(ctx context.Context, command string) (method string, err error) {
	var status struct {
		LoggedIn   bool
		AuthMethod string
	}
	printed, _ := run(ctx, command, "auth", "status") // it exits with 1 when it is signed out
	if err := json.Unmarshal(printed, &status); err != nil {
		return "", ErrSignInUnknown
	}
	if !status.LoggedIn {
		return "", errors.New("claude is not signed in: run `claude auth login` as this user")
	}
	return status.AuthMethod, nil
}

func run(ctx context.Context, command string, args ...string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, command, args...)
	cmd.WaitDelay = time.Second
	return cmd.Output()
}
