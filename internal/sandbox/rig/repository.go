package rig

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// Repository makes dir a git repository whose branch main has one commit with these files. Git runs in env.
func Repository(dir string, env []string, files map[string]string) error {
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			return err
		}
	}
	for _, args := range [][]string{
		{"init", "--initial-branch=main"},
		{"config", "user.name", "botmux sandbox"},
		{"config", "user.email", "sandbox@example.invalid"},
		{"config", "commit.gpgSign", "false"},
		{"add", "--all"},
		{"commit", "--no-verify", "--message=Begin"},
	} {
		git := exec.Command("git", args...)
		git.Dir = dir
		git.Env = env
		if output, err := git.CombinedOutput(); err != nil {
			return fmt.Errorf("git %s: %w\n%s", args[0], err, output)
		}
	}
	return nil
}
