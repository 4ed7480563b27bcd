package terminal

import (
	"cmp"
	"context"
	"os/exec"
	"slices"
	"time"

	"github.com/botmux/botmux/internal/agent/claude/hook"
	"github.com/botmux/botmux/internal/agent/launch"
)

// inquiryFlags have Claude answer the control requests on its standard input, and leave no trace.
var inquiryFlags = []string{
	"--print", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose",
	"--no-session-persistence", "--strict-mcp-config",
}

// Inquiry prepares a run of Claude that only answers questions about itself, with the operator's flags and no hooks.
// configDir is that of the Claude which it stands for, or empty.
func (l Launcher) Inquiry(ctx context.Context, dir, configDir string) *exec.Cmd {
	args, theirSettings := cutFlag(l.Args, "--settings")
	args, _ = cutFlag(args, "--mcp-config")
	settings, err := hook.InquirySettings(theirSettings, dir)
	cmd := exec.CommandContext(ctx, l.Command, slices.Concat(args, inquiryFlags, []string{"--settings", string(settings)})...)
	cmd.Err = cmp.Or(cmd.Err, err)
	cmd.Dir = dir
	cmd.Env = launch.WithoutTerminal(l.Env)
	if configDir != "" && configDir != ConfigDir(l.Env) {
		cmd.Env = append(cmd.Env, "CLAUDE_CONFIG_DIR="+configDir)
	}
	cmd.WaitDelay = time.Second
	return cmd
}
