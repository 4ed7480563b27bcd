package config

import (
	"errors"
	"path/filepath"
	"slices"
)

// Roots are the directories where conversations may work, with all that is below them.
type Roots []string

// Roots returns the workdir, the further roots and the directories of the projects.
func (c Config) Roots() Roots {
	roots := slices.Concat([]string{c.Claude.Workdir}, c.Claude.Roots)
	for _, project := range c.OwnProjects() {
		roots = append(roots, project.Dir)
	}
	return roots
}

// The reasons why Dir refuses a path.
var (
	ErrNoDir   = errors.New("not a directory")
	ErrOutside = errors.New("outside the configured roots")
)

// Dir resolves a directory that a chat user named, relative to base. With its
// symlinks followed, it must be a root or lie below one.
func (roots Roots) Dir(base, path string) (string, error) {
	path = Resolve(base, path)
	dir, err := filepath.EvalSymlinks(path)
	exists := err == nil
	if !exists {
		// It is checked against the roots all the same, so that the error does not reveal what exists outside them.
		dir = path
	}
	isInRoot := func(root string) bool {
		if !exists && isWithin(root, dir) {
			return true
		}
		resolved, err := filepath.EvalSymlinks(root)
		return err == nil && isWithin(resolved, dir)
	}
	switch {
	case !slices.ContainsFunc(roots, isInRoot):
		return "", ErrOutside
	case !isDir(dir):
		return "", ErrNoDir
	}
	return dir, nil
}

// isWithin reports whether path is root or lies below it.
func isWithin(root, path string) bool {
	rel, err := filepath.Rel(root, path)
	return err == nil && filepath.IsLocal(rel)
}
