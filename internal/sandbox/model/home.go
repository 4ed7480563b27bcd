package model

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// Home prepares dir as the HOME of a Claude Code that talks to the scripted model
// at url, and returns its whole environment. Nothing of the machine's own Claude
// is in it. The token is a dummy of the subscription kind, which usage limits need.
// Claude asks whether to trust any folder that is not below trusted.
func Home(dir, url, trusted string) ([]string, error) {
	state := fmt.Appendf(nil,
		`{"hasCompletedOnboarding":true,"projects":{%s:{"hasTrustDialogAccepted":true}}}`, quote(trusted))
	err := errors.Join(
		os.MkdirAll(filepath.Join(dir, ".claude"), 0o700),
		os.WriteFile(filepath.Join(dir, ".claude.json"), state, 0o600),
	)
	return []string{
		"HOME=" + dir,
		"PATH=" + os.Getenv("PATH"),
		"LANG=C.UTF-8",
		"TZ=UTC",
		"SHELL=/bin/bash",
		"TMUX_TMPDIR=" + dir,
		"ANTHROPIC_BASE_URL=" + url,
		"CLAUDE_CODE_OAUTH_TOKEN=dummy",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL=1",
		"CLAUDE_CODE_ENABLE_TODO_TOOLS=1",
		"DISABLE_AUTOUPDATER=1",
	}, err
}
