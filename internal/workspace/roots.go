package workspace

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/support/paths"
)

// Roots are the directories where conversations may work, with all that is below them.
type Roots []string

// The reasons why Roots.Dir refuses a path.
var (
	ErrNoDir        = errors.New("not a directory")
	ErrOutsideRoots = errors.New("outside the configured roots")
)

// Dir resolves a directory that a chat user named, relative to base. With its
// symlinks followed, it must be a root or lie below one.
func (roots Roots) Dir(base, path string) (string, error) {
	path = config.Resolve(base, path)
	dir, err := filepath.EvalSymlinks(path)
	exists := err == nil
	if !exists {
		// It is checked against the roots all the same, so that the error does not reveal what exists outside them.
		dir = path
	}
	isInRoot := func(root string) bool {
		if !exists && paths.IsWithin(root, dir) {
			return true
		}
		resolved, err := filepath.EvalSymlinks(root)
		return err == nil && paths.IsWithin(resolved, dir)
	}
	if !slices.ContainsFunc(roots, isInRoot) {
		return "", ErrOutsideRoots
	}
	info, err := os.Stat(dir)
	if err != nil || !info.IsDir() {
		return "", ErrNoDir
	}
	return dir, nil
}
