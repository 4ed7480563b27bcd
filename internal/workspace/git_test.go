package workspace

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// newRepository makes a repository with one commit, of README.md, on the branch main.
func newRepository(t *testing.T) string {
	t.Helper()
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	dir := t.TempDir()
	runGit(t, dir, "init", "--initial-branch=main")
	runGit(t, dir, "config", "user.name", "Test")
	runGit(t, dir, "config", "user.email", "test@example.com")
	commitFile(t, dir, "README.md", "hello\n")
	return dir
}

func runGit(t *testing.T, dir string, args ...string) string {
	t.Helper()
	line, err := Git{Dir: dir}.Line(t.Context(), args...)
	if err != nil {
		t.Fatalf("git %v: %v", args, err)
	}
	return line
}

func putFile(t *testing.T, dir, name, text string) {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func commitFile(t *testing.T, dir, name, text string) {
	t.Helper()
	putFile(t, dir, name, text)
	runGit(t, dir, "add", "--", name)
	runGit(t, dir, "commit", "--message", "Write "+name)
}

func TestBranch(t *testing.T) {
	dir := newRepository(t)
	branch, err := Branch(t.Context(), dir)
	if branch != "main" || err != nil {
		t.Errorf("on main: %q, %v", branch, err)
	}

	runGit(t, dir, "checkout", "--detach")
	branch, err = Branch(t.Context(), dir)
	if branch != runGit(t, dir, "rev-parse", "--short", "HEAD") || err != nil {
		t.Errorf("on no branch: %q, %v", branch, err)
	}

	_, err = Branch(t.Context(), t.TempDir())
	if !errors.Is(err, ErrNotRepository) {
		t.Errorf("outside a repository: %v", err)
	}
}

func TestGitFailsInItsOwnWords(t *testing.T) {
	_, err := Git{Dir: newRepository(t)}.Run(t.Context(), "switch", "nowhere")
	var failure *GitError
	if !errors.As(err, &failure) || failure.Status != 128 || !strings.Contains(err.Error(), "invalid reference: nowhere") {
		t.Errorf("got %v", err)
	}
}

func TestGitIsBounded(t *testing.T) {
	dir := newRepository(t)
	printed, err := Git{Dir: dir, MaxOutput: 4}.Run(t.Context(), "show", "HEAD:README.md")
	if printed != "hell" || !errors.Is(err, ErrTooMuchOutput) {
		t.Errorf("past the output's limit: %q, %v", printed, err)
	}

	runGit(t, dir, "config", "alias.slow", "!sleep 600")
	_, err = Git{Dir: dir, Timeout: 50 * time.Millisecond}.Run(t.Context(), "slow")
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("past the deadline: %v", err)
	}
}

func TestGitGetsNoSecrets(t *testing.T) {
	dir := newRepository(t)
	t.Setenv("BOTMUX_APP_SECRET", "hush")
	runGit(t, dir, "config", "alias.environment", "!env")
	environment := runGit(t, dir, "environment")
	if strings.Contains(environment, "hush") || !strings.Contains(environment, "HOME=") {
		t.Errorf("git's environment:\n%s", environment)
	}
}

func TestAnEmptyDotGitMakesNoCheckout(t *testing.T) {
	repository := newRepository(t)
	below := filepath.Join(repository, "below")
	if err := os.MkdirAll(filepath.Join(below, ".git"), 0o700); err != nil {
		t.Fatal(err)
	}
	worktree := makeWorktree(t, planWorktree(t, repository, "copy"))
	for dir, want := range map[string]string{repository: repository, below: repository, worktree.Path: worktree.Path} {
		if got := CheckoutOf(dir); got != want {
			t.Errorf("%s is in %q, want %q", dir, got, want)
		}
	}
}
