package doctor

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/botmux/botmux/internal/config"
)

// gitFindings runs the check with a git that prints a version, or with no git if that is empty.
func gitFindings(t *testing.T, version string, project config.Project) (findings []Finding) {
	t.Helper()
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	if version != "" {
		if err := os.WriteFile(filepath.Join(dir, "git"), []byte("#!/bin/sh\necho '"+version+"'"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	checkGit(t.Context(), func(f Finding) { findings = append(findings, f) }, config.Projects{project})
	return findings
}

func TestWorktreesNeedARecentGit(t *testing.T) {
	for _, c := range []struct {
		version string
		verdict Verdict
		says    string
	}{
		{"git version 2.31.0", Passed, "2.31"},
		{"git version 2.39.5 (Apple Git-154)", Passed, "2.39"},
		{"git version 3.0.0", Passed, "3.0"},
		{"git version 2.30.2", Failed, "needs git 2.31 or later, and this is 2.30: upgrade it"},
		{"git version 2.4.0", Failed, "upgrade it"},
		{"hello", Failed, `gives its version as "hello"`},
		{"", Failed, "install it"},
	} {
		got := gitFindings(t, c.version, config.Project{Name: "shop", Worktree: true})
		if len(got) != 1 || got[0].Verdict != c.verdict || !strings.Contains(got[0].Text, c.says) {
			t.Errorf("%q: got %v, want %s with %q", c.version, got, c.verdict, c.says)
		}
	}
}

func TestGitIsNotCheckedWithoutWorktrees(t *testing.T) {
	if got := gitFindings(t, "", config.Project{Name: "shop"}); len(got) != 0 {
		t.Errorf("got %v", got)
	}
}
