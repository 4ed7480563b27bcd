package workspace

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
)

func planWorktree(t *testing.T, project, name string) Worktree {
	return Worktree{Project: project, Path: filepath.Join(t.TempDir(), name, "shop"), Branch: "botmux/" + name}
}

func makeWorktree(t *testing.T, w Worktree) Worktree {
	t.Helper()
	base, err := new(Worktrees).Make(t.Context(), w)
	if err != nil {
		t.Fatal(err)
	}
	w.Base = base
	return w
}

func branchExists(t *testing.T, w Worktree) bool {
	return runGit(t, w.Project, "branch", "--list", w.Branch) != ""
}

func exists(path ...string) bool {
	_, err := os.Stat(filepath.Join(path...))
	return err == nil
}

func TestAWorktreeIsRemovedOnlyIfNoWorkWouldBeLost(t *testing.T) {
	commit := func(t *testing.T, w Worktree) { commitFile(t, w.Path, "new.txt", "work") }
	for name, c := range map[string]struct {
		work func(*testing.T, Worktree)
		want error
	}{
		"untouched":       {func(*testing.T, Worktree) {}, nil},
		"a build's files": {func(t *testing.T, w Worktree) { putFile(t, w.Path, "node_modules/a.js", "") }, nil},
		"an edit":         {func(t *testing.T, w Worktree) { putFile(t, w.Path, "README.md", "edited") }, ErrUnsavedWork},
		"a new file":      {func(t *testing.T, w Worktree) { putFile(t, w.Path, "new.txt", "") }, ErrUnsavedWork},
		"an ignored file": {func(t *testing.T, w Worktree) { putFile(t, w.Path, ".env", "KEY=1") }, ErrUnsavedWork},
		"a commit":        {commit, ErrUnmergedWork},
		"a commit on no branch": {func(t *testing.T, w Worktree) {
			runGit(t, w.Path, "switch", "--detach")
			commit(t, w)
		}, ErrUnmergedWork},
		"a commit that only another conversation has": {func(t *testing.T, w Worktree) {
			commit(t, w)
			runGit(t, w.Path, "branch", "botmux/other")
		}, ErrUnmergedWork},
		"a merged commit": {func(t *testing.T, w Worktree) {
			commit(t, w)
			runGit(t, w.Project, "merge", w.Branch)
		}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			project := newRepository(t)
			commitFile(t, project, ".gitignore", ".env\nnode_modules/\n")
			w := makeWorktree(t, planWorktree(t, project, "one"))
			c.work(t, w)
			err := new(Worktrees).Remove(t.Context(), w)
			isKept := c.want != nil
			if !errors.Is(err, c.want) || exists(w.Path) != isKept || branchExists(t, w) != isKept {
				t.Errorf("got %v, want %v; the directory exists: %t", err, c.want, exists(w.Path))
			}
		})
	}
}

func TestMakingAWorktreeAgainLosesNothing(t *testing.T) {
	w := makeWorktree(t, planWorktree(t, newRepository(t), "one"))
	commitFile(t, w.Path, "done.txt", "work")
	putFile(t, w.Path, "draft.txt", "work")
	if makeWorktree(t, w); !exists(w.Path, "draft.txt") {
		t.Error("a file is gone")
	}
	if err := os.RemoveAll(w.Path); err != nil {
		t.Fatal(err)
	}
	if makeWorktree(t, w); !exists(w.Path, "done.txt") {
		t.Error("a deleted worktree came back without its commit")
	}
}

func TestARemovedWorktreeComesBackWithTheWorkThatWasMerged(t *testing.T) {
	w := makeWorktree(t, planWorktree(t, newRepository(t), "one"))
	commitFile(t, w.Path, "done.txt", "work")
	runGit(t, w.Project, "merge", w.Branch)
	if err := new(Worktrees).Remove(t.Context(), w); err != nil {
		t.Fatal(err)
	}
	if again := makeWorktree(t, w); !exists(w.Path, "done.txt") || again.Base == w.Base {
		t.Error("it came back as it was before the work")
	}
}

func TestAWorktreeIsKeptIfGitCannotTellOfItsBranch(t *testing.T) {
	w := makeWorktree(t, planWorktree(t, newRepository(t), "one"))
	putFile(t, w.Project, ".git/config", "[broken")
	if err := new(Worktrees).Remove(t.Context(), w); err == nil || !exists(w.Path) {
		t.Errorf("got %v", err)
	}
}

func TestAWorktreeThatCannotBeWrittenLeavesNothing(t *testing.T) {
	project := newRepository(t)
	putFile(t, project, ".git/info/attributes", "* filter=failing")
	runGit(t, project, "config", "filter.failing.smudge", "false")
	runGit(t, project, "config", "filter.failing.required", "true")
	w := planWorktree(t, project, "one")
	_, err := new(Worktrees).Make(t.Context(), w)
	if err == nil || exists(w.Path) || branchExists(t, w) {
		t.Errorf("got %v; the directory exists: %t", err, exists(w.Path))
	}
}

func TestManyWorktreesAreMadeAtOnce(t *testing.T) {
	project := newRepository(t)
	var worktrees Worktrees
	var making sync.WaitGroup
	for i := range 12 {
		w := planWorktree(t, project, fmt.Sprint("c", i))
		making.Go(func() {
			if _, err := worktrees.Make(t.Context(), w); err != nil || !exists(w.Path, "README.md") {
				t.Errorf("%s: %v", w.Branch, err)
			}
		})
	}
	making.Wait()
}

func TestAGitThatIsTooOldCostsNoWork(t *testing.T) {
	useGitWithoutPathFormat(t)
	w := makeWorktree(t, planWorktree(t, newRepository(t), "one"))
	putFile(t, w.Path, "draft.txt", "work")
	makeWorktree(t, w)
	if !exists(w.Path, "draft.txt") {
		t.Error("a file is gone")
	}
}

func TestAWorktreeIsMadeThoughGitIsSetToEnterSubmodules(t *testing.T) {
	project := newRepository(t)
	addSubmodule(t, project)
	runGit(t, project, "config", "submodule.recurse", "true")
	w := makeWorktree(t, planWorktree(t, project, "one"))
	if !exists(w.Path, "README.md") {
		t.Error("its files were not written")
	}
}

func TestAWorktreeIsKeptForWorkThatGitStatusDoesNotShow(t *testing.T) {
	for _, flag := range []string{"--assume-unchanged", "--skip-worktree"} {
		w := makeWorktree(t, planWorktree(t, newRepository(t), "one"))
		runGit(t, w.Path, "update-index", flag, "README.md")
		putFile(t, w.Path, "README.md", "edited")
		err := new(Worktrees).Remove(t.Context(), w)
		if !errors.Is(err, ErrUnsavedWork) {
			t.Errorf("with %s: got %v", flag, err)
		}
	}
}

func TestASparseWorktreeIsRemoved(t *testing.T) {
	project := newRepository(t)
	commitFile(t, project, "left-out/file", "text")
	w := makeWorktree(t, planWorktree(t, project, "one"))
	runGit(t, w.Path, "sparse-checkout", "init", "--cone")
	if exists(w.Path, "left-out/file") {
		t.Fatal("the checkout is not sparse")
	}
	err := new(Worktrees).Remove(t.Context(), w)
	if err != nil || exists(w.Path) {
		t.Errorf("got %v", err)
	}
}
