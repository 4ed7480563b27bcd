//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
)

// This file has the scripts through which the real agents are run.

// launcher runs Codex as its child and passes signals on, as npm's launcher does on an older Node.
// Only so can Codex be stopped, since tmux continues a pane's own process at once.
const launcher = `#!/bin/bash
%q "$@" <&0 &
child=$!
trap 'kill -HUP $child' HUP
trap 'kill -TERM $child' TERM
while kill -0 $child 2>/dev/null; do wait $child; done
`

// wrapCodex writes a launcher into dir, and returns its path.
func wrapCodex(dir, executable string) (string, error) {
	return wrap(executable, launcher, filepath.Join(dir, "codex"))
}

// unlimitedClaude lifts the file size limit that stands for a full disk, which a child of the daemon inherits.
// The limit would kill Claude with SIGXFSZ. On a disk that is really full, Claude still lists its commands.
const unlimitedClaude = `#!/bin/sh
ulimit -S -f unlimited
exec %q "$@"
`

// wrapClaude writes that script into dir, and returns its path.
func wrapClaude(dir, executable string) (string, error) {
	return wrap(executable, unlimitedClaude, filepath.Join(dir, "claude"))
}

// wrap writes a script that runs an executable to path, and returns that.
func wrap(executable, script, path string) (string, error) {
	executable, err := filepath.Abs(executable)
	if err != nil {
		return "", err
	}
	if _, err := os.Stat(executable); err != nil {
		return "", fmt.Errorf("%w: run make tools, or give the path of the program", err)
	}
	return path, os.WriteFile(path, fmt.Appendf(nil, script, executable), 0o700)
}
