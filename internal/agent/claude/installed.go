package claude

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"time"

	"github.com/botmux/botmux/internal/agent"
)

const commandTimeout = 30 * time.Second

// The releases that botmux's own tests run.
var (
	oldestTested = agent.Version{2, 1, 123}
	NewestTested = agent.Version{2, 1, 358}
)

// ErrSignInUnknown means that Claude did not say whether it is signed in.
var ErrSignInUnknown = errors.New("`claude auth status` printed no JSON: run it yourself")

// CheckVersion returns the version of the installed Claude, or why botmux cannot use it.
// Like CheckSignIn, it never repeats what Claude printed, which may hold a proxy's password.
func CheckVersion(ctx context.Context, command string) (agent.Version, error) {
	var installed agent.Version
	printed, err := run(ctx, command, "--version")
	if err == nil {
		installed, err = agent.ParseVersion(string(printed))
	}
	if err != nil {
		return agent.Version{}, fmt.Errorf("`%s --version` gave no version (%w): install Claude Code, or mend claude.command", command, err)
	}
	if slices.Compare(installed[:], oldestTested[:]) < 0 {
		return agent.Version{}, fmt.Errorf("%s is older than %s: run `claude update`", installed, oldestTested)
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
