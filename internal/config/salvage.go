package config

import (
	"path/filepath"
	"regexp"
	"strings"

	"github.com/BurntSushi/toml"
)

// stateDirLine ignores case, as the TOML decoder does.
var stateDirLine = regexp.MustCompile(`(?im)^[ \t]*["']?state_dir["']?[ \t]*=.*$`)

// Salvage finds the state directory of a file that Load refuses, so that a typo does not cut anyone off
// from a daemon which is running. All else is left at its default. It reports false if it cannot be sure.
func Salvage(path string) (Config, bool) {
	c := defaults()
	var err error
	c.Path, err = filepath.Abs(Resolve(".", path))
	if err != nil {
		return c, false
	}
	text, err := readText(c.Path)
	if err != nil {
		return c, false
	}

	lines := stateDirLine.FindAllString(text, -1)
	var isSure bool
	switch len(lines) {
	case 0:
		// In any other file, the typo may be in this very key, and the default directory another bot's.
		isSure = c.Path == Resolve(".", standardPath())
	case 1:
		isSure = toml.Unmarshal([]byte(strings.TrimSpace(lines[0])), &c) == nil
	}
	c.tidy()
	return c, isSure && c.StateDir != ""
}
