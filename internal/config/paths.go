package config

import (
	"path/filepath"
	"slices"
)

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
