package workspace

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// maxSearched is how many directories a search reads at most.
const maxSearched = 2000

// CheckoutOf returns the top of the git checkout that a directory is in, or "".
func CheckoutOf(dir string) string {
	for {
		if isTopOfCheckout(dir) {
			return dir
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return ""
		}
		dir = parent
	}
}

// isTopOfCheckout is false for an empty .git, such as Codex's sandbox puts into each writable directory while a command runs.
func isTopOfCheckout(dir string) bool {
	if _, err := os.Stat(filepath.Join(dir, ".git", "HEAD")); err == nil {
		return true
	}
	pointer, err := os.Stat(filepath.Join(dir, ".git")) // in a worktree it is a file
	return err == nil && pointer.Mode().IsRegular() && pointer.Size() > 0
}

// IsNearMiss reports whether someone who wrote one name may have meant another.
func IsNearMiss(written, name string) bool {
	const lettersPerTypo, mostTypos = 3, 2
	written, name = strings.ToLower(written), strings.ToLower(name)
	length := utf8.RuneCountInString(written)
	allowedTypos := min((length-1)/lettersPerTypo, mostTypos)
	if length > utf8.RuneCountInString(name)+allowedTypos {
		return false
	}
	isItsStart := length > lettersPerTypo && strings.HasPrefix(name, written)
	hasSameLetters := length > lettersPerTypo && slices.Equal(sortedRunes(written), sortedRunes(name))
	return isItsStart || hasSameLetters || levenshtein.ComputeDistance(written, name) <= allowedTypos
}

func sortedRunes(text string) []rune { return slices.Sorted(slices.Values([]rune(text))) }

// NearMisses finds the directories whose names are like the given one, at most depth levels
// below the roots. Those with that very name come first, and then those that lie highest.
func NearMisses(roots []string, name string, depth int) []string {
	var found []string
	searched := 0
	for level := roots; depth > 0; depth-- {
		var below []string
		for _, dir := range level[:min(len(level), maxSearched-searched)] {
			searched++
			below = append(below, subdirectories(dir)...)
		}
		for _, dir := range below {
			if IsNearMiss(name, filepath.Base(dir)) && !slices.Contains(found, dir) {
				found = append(found, dir)
			}
		}
		level = below
	}
	rank := func(dir string) int { return levenshtein.ComputeDistance(name, filepath.Base(dir)) }
	slices.SortStableFunc(found, func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
	return found
}

// subdirectories leaves out the hidden ones, and those that hold dependencies.
func subdirectories(dir string) []string {
	var dirs []string
	entries, _ := os.ReadDir(dir) // one that cannot be read has none to offer
	for _, entry := range entries {
		name := entry.Name()
		isSkipped := strings.HasPrefix(name, ".") || name == "node_modules" || name == "vendor"
		if entry.IsDir() && !isSkipped {
			dirs = append(dirs, filepath.Join(dir, name))
		}
	}
	return dirs
}
