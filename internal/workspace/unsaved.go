package workspace

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// The reasons why a worktree is kept.
var (
	ErrUnsavedWork  = errors.New("it has files that are not committed")
	ErrUnmergedWork = errors.New("it has commits that are on no other branch")
)

// maxFileListSize has room for the names of about a million files.
const maxFileListSize = 64 << 20

// checkForWork returns nil only if nothing would be lost with the worktree and its branch.
func (w Worktree) checkForWork(ctx context.Context) error {
	hasBranch, err := w.hasBranch(ctx)
	if err != nil {
		return err
	}
	var tips []string
	if hasBranch {
		tips = append(tips, "refs/heads/"+w.Branch)
	}
	if w.hasFiles() {
		if err := w.checkFiles(ctx); err != nil {
			return err
		}
		head, err := Git{Dir: w.Path}.Line(ctx, "rev-parse", "HEAD") // it may be on no branch
		if err != nil {
			return err
		}
		tips = append(tips, head)
	}
	return w.checkCommits(ctx, tips)
}

// checkCommits looks for a commit that only the tips lead to. Another conversation's branch does not count, since it may go too.
func (w Worktree) checkCommits(ctx context.Context, tips []string) error {
	if len(tips) == 0 {
		return nil
	}
	elsewhere := []string{"--not", "--exclude=botmux/*", "--branches", "--remotes", "--tags", w.Base, "--"}
	unmerged, err := Git{Dir: w.Project}.Line(ctx, slices.Concat([]string{"rev-list", "--max-count=1"}, tips, elsewhere)...)
	if unmerged != "" {
		return ErrUnmergedWork
	}
	return err
}

// checkFiles looks for a file that would be lost. A directory that git ignores is
// taken for what a build has made. A single ignored file, such as .env, is taken for work.
func (w Worktree) checkFiles(ctx context.Context) error {
	if !w.hasDotGit() {
		return ErrUnsavedWork
	}
	git := Git{Dir: w.Path, Timeout: changesTimeout}
	status, err := git.Run(ctx, "status", "--porcelain", "-z", "--untracked-files=normal", "--ignored=matching", "--ignore-submodules=none")
	for entry := range strings.SplitSeq(status, "\x00") {
		isBuildOutput := strings.HasPrefix(entry, "!! ") && strings.HasSuffix(entry, "/")
		if entry != "" && !isBuildOutput {
			return ErrUnsavedWork
		}
	}
	if err != nil {
		return err
	}
	return w.checkUnwatchedFiles(ctx)
}

// checkUnwatchedFiles takes each file for work that is marked assume-unchanged or skip-worktree, since
// git status does not show its edits. A sparse checkout has such marks too, but on files that are not there.
func (w Worktree) checkUnwatchedFiles(ctx context.Context) error {
	const ordinaryTag = "H"
	listing, err := Git{Dir: w.Path, Timeout: changesTimeout, MaxOutput: maxFileListSize}.Run(ctx, "ls-files", "-v", "-z")
	if err != nil {
		return err
	}
	for entry := range strings.SplitSeq(listing, "\x00") {
		tag, name, isFile := strings.Cut(entry, " ")
		if !isFile || tag == ordinaryTag {
			continue
		}
		if _, err := os.Lstat(filepath.Join(w.Path, name)); err == nil {
			return ErrUnsavedWork
		}
	}
	return nil
}
