// Package paths compares file paths as text. It never looks at the disk, so it follows no links.
package paths

import "path/filepath"

// IsWithin reports whether path is dir itself or lies below it.
func IsWithin(dir, path string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}
