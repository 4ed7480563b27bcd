package codex

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/codex/appserver"
)

// TestedVersion is the release that botmux's own tests run.
var TestedVersion = agent.Version{0, 177, 3}

// installedCheckTimeout bounds each check of the installed Codex.
const installedCheckTimeout = 30 * time.Second

// InstallCommand is how a person gets a version.
func InstallCommand(v agent.Version) string { return "npm install -g @openai/codex@" + v.String() }

// CheckVersion returns the version of the installed Codex. Whether botmux can use it is for CheckProtocol to say.
// Like the other checks, it never repeats what Codex printed, which may hold a proxy's password.
func CheckVersion(ctx context.Context, command string) (agent.Version, error) {
	ctx, cancel := context.WithTimeout(ctx, installedCheckTimeout)
	defer cancel()
	var installed agent.Version
	printed, err := checkCommand(ctx, command, "--version").Output()
	if err == nil {
		installed, err = agent.ParseVersion(strings.TrimPrefix(string(printed), "codex-cli "))
	}
	if err != nil {
		return agent.Version{}, fmt.Errorf("`%s --version` gave no version (%w): install the Codex CLI, or mend codex.command", command, err)
	}
	return installed, nil
}

// CheckProtocol fails if the installed app-server lacks a method that botmux calls.
func CheckProtocol(ctx context.Context, command string, installed agent.Version) error {
	advice := fmt.Sprintf("botmux is tested with %s, which `%s` installs", TestedVersion, InstallCommand(TestedVersion))
	offered, err := offeredMethods(ctx, command)
	if err != nil {
		return fmt.Errorf("the app-server of Codex %s did not describe its protocol (%w): %s", installed, err, advice)
	}
	var missing []string
	for _, method := range appserver.Methods {
		if !slices.Contains(offered, method) {
			missing = append(missing, string(method))
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("the app-server of Codex %s lacks %s: %s", installed, strings.Join(missing, ", "), advice)
	}
	return nil
}

// offeredMethods returns the methods of all messages in the app-server's own schema, in either direction.
func offeredMethods(ctx context.Context, command string) (methods []appserver.Method, err error) {
	ctx, cancel := context.WithTimeout(ctx, installedCheckTimeout)
	defer cancel()
	dir, err := os.MkdirTemp("", "botmux-schema")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	generate := checkCommand(ctx, command, "app-server", "generate-json-schema", "--experimental", "--out", dir)
	if err := generate.Run(); err != nil {
		return nil, fmt.Errorf("`codex app-server generate-json-schema`: %w", err)
	}
	for _, name := range []string{"ClientRequest", "ClientNotification", "ServerRequest", "ServerNotification"} {
		some, err := methodsInSchema(filepath.Join(dir, name+".json"))
		if err != nil {
			return nil, err
		}
		methods = append(methods, some...)
	}
	return methods, nil
}

func methodsInSchema(path string) ([]appserver.Method, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var schema struct {
		OneOf []struct {
			Properties struct {
				Method struct{ Enum []appserver.Method }
			}
		}
	}
	if err := json.Unmarshal(text, &schema); err != nil {
		return nil, fmt.Errorf("read %s: %w", filepath.Base(path), err)
	}
	var methods []appserver.Method
	for _, variant := range schema.OneOf {
		methods = append(methods, variant.Properties.Method.Enum...)
	}
	return methods, nil
}

// ErrSignInUnknown means that Codex did not say whether it is signed in.
var ErrSignInUnknown = errors.New("`codex app-server` did not say who is signed in: run `codex doctor` yourself, and check codex.args")

// CheckSignIn returns the way in which the installed Codex reaches its model, if its app-server is given args.
// A provider of one's own needs no sign-in, only its key. Whether the credentials still work is not tried.
func CheckSignIn(ctx context.Context, command string, args []string) (method string, err error) {
	provider, err := ReadProvider(ctx, command, args, os.Environ())
	if err != nil {
		return "", ErrSignInUnknown
	}
	lacksKey := provider.KeyVariable != "" && os.Getenv(provider.KeyVariable) == ""
	switch {
	case lacksKey:
		return "", fmt.Errorf("the provider %q takes its key from %s, which is not set: export it, or add it to the service's environment file",
			provider.Name, provider.KeyVariable)
	case provider.Account != "":
		return provider.Account, nil
	case provider.NeedsSignIn:
		return "", errors.New("codex is not signed in: run `codex login` as this user")
	}
	return fmt.Sprintf("the provider %q, which needs no sign-in", provider.Name), nil
}

// checkCommand prepares a command that ends with ctx, and so do its children: npm's codex is a script that starts the program.
func checkCommand(ctx context.Context, command string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, command, args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = time.Second
	return cmd
}
