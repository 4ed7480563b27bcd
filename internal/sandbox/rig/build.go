package rig

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// Build compiles botmux and the stand-in for Claude Code into dir, and returns their paths.
func Build(dir string) (botmux, standin string, err error) {
	const module = "github.com/botmux/botmux/"
	cmd := exec.Command("go", "build", "-o", dir+string(os.PathSeparator),
		module+"cmd/botmux", module+"internal/sandbox/standin")
	out, err := cmd.CombinedOutput()
	if err != nil {
		return "", "", fmt.Errorf("go build: %w\n%s", err, out)
	}
	return filepath.Join(dir, "botmux"), filepath.Join(dir, "standin"), nil
}
