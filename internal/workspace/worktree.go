package workspace

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"time"
)

// checkoutTimeout is how long writing or deleting all the files of a repository may take.
const checkoutTimeout = 10 * time.Minute

// Worktree is one conversation's own checkout of a repository.
type Worktree struct {
	// Project is the top of the checkout that it is made from, and Path its own top.
	Project, Path string
	Branch        string
	// Base is the commit where Branch began. It is empty until the worktree has been made once.
	Base string
}

// Worktrees makes and removes them. It is safe for concurrent use, though not on one worktree.
type Worktrees struct {
	// listLock is held while git changes its list of worktrees, which two gits cannot do at once.
	listLock sync.Mutex
}

// Make makes a worktree, or brings back one that is gone. A branch that it lacks begins at the
// project's present commit. It returns the worktree's Base.
// After a failure or a crash it can be called again.
func (ws *Worktrees) Make(ctx context.Context, w Worktree) (base string, err error) {
	wasMade := w.Base != ""
	if wasMade && w.isCheckedOut(ctx) {
		return w.Base, nil
	}
	if wasMade && w.hasFiles() && !w.hasDotGit() {
		return "", errors.New(w.Path + " is no longer a git worktree: move it away")
	}
	hasBranch, err := w.hasBranch(ctx)
	if err != nil {
		return "", err
	}
	keepsBranch := wasMade && hasBranch
	project := Git{Dir: w.Project, Timeout: checkoutTimeout}
	if !keepsBranch {
		w.Base, err = project.Line(ctx, "rev-parse", "--verify", "HEAD^{commit}")
	}
	if err == nil {
		err = ws.checkOut(ctx, project, w, keepsBranch)
	}
	switch {
	case err == nil:
		return w.Base, nil
	case keepsBranch:
		return "", errors.Join(err, os.RemoveAll(w.Path)) // its work is on its branch, and the disk may be full
	}
	return "", errors.Join(err, ws.discard(ctx, w))
}

// checkOut adds the worktree to git's list, and then writes its files. The second step is slow, and needs no lock.
func (ws *Worktrees) checkOut(ctx context.Context, project Git, w Worktree, keepsBranch bool) error {
	if err := errors.Join(os.RemoveAll(w.Path), os.MkdirAll(filepath.Dir(w.Path), 0o700)); err != nil {
		return err
	}
	ws.listLock.Lock()
	_, _ = project.Run(ctx, "worktree", "remove", "--force", "--force", w.Path) // git may still list it
	start := []string{"-B", w.Branch, w.Path, w.Base}
	if keepsBranch {
		start = []string{w.Path, w.Branch}
	}
	_, err := project.Run(ctx, append([]string{"worktree", "add", "--quiet", "--no-checkout"}, start...)...)
	ws.listLock.Unlock()
	if err != nil {
		return err
	}
	// A new worktree has no submodules yet, so entering them, as submodule.recurse asks, would fail.
	_, err = Git{Dir: w.Path, Timeout: checkoutTimeout}.Run(ctx, "reset", "--quiet", "--hard", "--no-recurse-submodules")
	return err
}

func (w Worktree) hasDotGit() bool {
	_, err := os.Stat(filepath.Join(w.Path, ".git"))
	return err == nil
}

func (w Worktree) hasFiles() bool {
	entries, _ := os.ReadDir(w.Path) // it may be gone
	return len(entries) > 0
}

// isCheckedOut reports false only of a worktree that is gone, or whose files were never all written: git writes the index last.
func (w Worktree) isCheckedOut(ctx context.Context) bool {
	if !w.hasDotGit() {
		return false
	}
	index, err := Git{Dir: w.Path}.indexPath(ctx)
	if err != nil {
		return true // whatever is wrong, its files may be someone's work
	}
	_, err = os.Stat(index)
	return !errors.Is(err, os.ErrNotExist)
}

func (w Worktree) hasBranch(ctx context.Context) (bool, error) {
	name, err := Git{Dir: w.Project}.Line(ctx, "for-each-ref", "--format=%(refname)", "refs/heads/"+w.Branch)
	return name != "", err
}

// Remove removes a worktree and its branch, unless work would be lost with them.
func (ws *Worktrees) Remove(ctx context.Context, w Worktree) error {
	if w.Base != "" {
		if err := w.checkForWork(ctx); err != nil {
			return err
		}
	}
	return ws.discard(ctx, w)
}

// discard removes a worktree and its branch, whatever they hold.
func (ws *Worktrees) discard(ctx context.Context, w Worktree) error {
	if err := os.RemoveAll(w.Path); err != nil {
		return err
	}
	_ = os.Remove(filepath.Dir(w.Path)) // it stays if anything else has been put there
	project := Git{Dir: w.Project}
	ws.listLock.Lock()
	defer ws.listLock.Unlock()
	_, _ = project.Run(ctx, "worktree", "remove", "--force", "--force", w.Path) // it may never have been made
	_, _ = project.Run(ctx, "branch", "--delete", "--force", w.Branch)          // it stays if someone has it checked out
	return nil
}

// Start is the last commit that a worktree has in common with its project. All since then is the conversation's work.
func (w Worktree) Start(ctx context.Context) string {
	projectHead, _ := Git{Dir: w.Project}.Line(ctx, "rev-parse", "HEAD") // without it the next call fails too
	start, err := Git{Dir: w.Path}.Line(ctx, "merge-base", "HEAD", w.Base, projectHead)
	if err != nil {
		return w.Base
	}
	return start
}
