package doctor

import (
	"context"
	"fmt"
	"slices"

	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/workspace"
)

// checkGit reports nothing unless one of the projects has worktrees.
func checkGit(ctx context.Context, report reporter, projects config.Projects) {
	hasWorktrees := slices.ContainsFunc(projects, func(p config.Project) bool { return p.Worktree })
	if !hasWorktrees {
		return
	}
	need := fmt.Sprintf("a project with worktree = true needs git %s or later", workspace.OldestGit)
	installed, err := workspace.InstalledGit(ctx)
	switch {
	case err != nil:
		report.fail("git", fmt.Sprintf("%s: install it (apt install git, brew install git) and put it on PATH: %v", need, err))
	case installed.IsBefore(workspace.OldestGit):
		report.fail("git", fmt.Sprintf("%s, and this is %s: upgrade it", need, installed))
	default:
		report.pass("git", installed.String())
	}
}
