package config

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// DefaultStateDir is the state_dir of a file that names none. It may start with "~".
func DefaultStateDir() string {
	return filepath.Join(cmp.Or(os.Getenv("XDG_STATE_HOME"), "~/.local/state"), "botmux")
}

// DefaultPath is where the file lies unless --config says otherwise.
func DefaultPath() string {
	if path := os.Getenv(EnvPath); path != "" {
		return path
	}
	return standardPath()
}

func standardPath() string {
	configHome := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), "~/.config")
	return filepath.Join(configHome, "botmux", "config.toml")
}

// Resolve makes a path absolute: "~" is the home directory, and a relative path starts at base.
func Resolve(base, path string) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		return filepath.Join(os.Getenv("HOME"), path[1:])
	}
	if path == "" {
		return ""
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(base, path)
	}
	return filepath.Clean(path)
}

func resolveTrimmed(base, path string) string { return Resolve(base, strings.TrimSpace(path)) }

// ResolveCommand makes a command that is a path absolute. A bare name stays as it is, to be looked up on PATH.
func ResolveCommand(base, command string) string {
	command = strings.TrimSpace(command)
	if strings.Contains(command, "/") {
		return Resolve(base, command)
	}
	return command
}

// AttachmentDir is where the files that are sent to a conversation are saved.
func (c Config) AttachmentDir(conversation string) string {
	return filepath.Join(c.StateDir, "attachments", conversation)
}

// SpoolDir is where copies of an agent's files wait until they are delivered.
func (c Config) SpoolDir() string { return filepath.Join(c.StateDir, "spool") }

// FleetDir has this machine's keys, and on a front what its broker keeps.
func (c Config) FleetDir() string { return filepath.Join(c.StateDir, "fleet") }

// WorktreeDir has a directory for each conversation that has a git worktree of its own.
func (c Config) WorktreeDir() string { return filepath.Join(c.StateDir, "worktrees") }

// Roots are the directories where conversations may work: the workdir, the further roots and those of the projects.
func (c Config) Roots() []string {
	roots := slices.Concat([]string{c.Claude.Workdir}, c.Claude.Roots)
	for _, project := range c.OwnProjects() {
		roots = append(roots, project.Dir)
	}
	return roots
}
