package workspace

import (
	"context"
	"errors"
	"os"
	"os/exec"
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

func putFile(t testing.TB, dir, name, text string) {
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

// addSubmodule commits a new repository as the submodule lib, and returns its checkout.
func addSubmodule(t *testing.T, dir string) string {
	t.Helper()
	runGit(t, dir, "-c", "protocol.file.allow=always", "submodule", "add", newRepository(t), "lib")
	runGit(t, dir, "commit", "--message", "Add lib")
	return filepath.Join(dir, "lib")
}

// putOnPath makes a shell script the first program of its name on PATH.
func putOnPath(t *testing.T, name, script string) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+script), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
}

// useGitWithoutPathFormat imitates a git older than 2.31. Its rev-parse prints an option that it does not know, and succeeds.
func useGitWithoutPathFormat(t *testing.T) {
	t.Helper()
	git, err := exec.LookPath("git")
	if err != nil {
		t.Fatal(err)
	}
	putOnPath(t, "git", `for arg; do shift; case $arg in --path-format=*) arg=--unknown;; esac; set -- "$@" "$arg"; done; exec '`+git+`' "$@"`)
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

// Up to 2.35.1, git takes any value of core.fsmonitor for a program, even "false".
func TestGitRunsNoFileMonitor(t *testing.T) {
	dir := newRepository(t)
	trace := filepath.Join(t.TempDir(), "ran")
	for _, program := range []string{"monitor", "false"} {
		putOnPath(t, program, "touch '"+trace+"'; exit 1")
	}
	runGit(t, dir, "config", "core.fsmonitor", "monitor")
	runGit(t, dir, "status")
	if exists(trace) {
		t.Error("git has run a file monitor")
	}
}
