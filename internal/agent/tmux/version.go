package tmux

import (
	"bytes"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"strconv"
	"sync"
)

// ErrUnusable means that tmux has to be installed or upgraded.
var ErrUnusable = errors.New("botmux needs tmux 3.2 or later")

// version is a release of tmux. The letter of a release such as 3.3a is ignored.
type version struct{ major, minor int }

func (v version) atLeast(other version) bool {
	if v.major != other.major {
		return v.major > other.major
	}
	return v.minor >= other.minor
}

var (
	oldestUsable = version{3, 2}
	// escapesPastesSince is the first release whose paste-buffer spells out control bytes, unless it is given -S.
	escapesPastesSince = version{3, 7}
)

var versionNumber = regexp.MustCompile(`(\d+)\.(\d+)`)

var installedVersion = sync.OnceValues(func() (version, error) {
	out, err := exec.Command("tmux", "-V").Output()
	if err != nil {
		return version{}, fmt.Errorf(
			"%w: install it (apt install tmux, brew install tmux) and put it on PATH: %w", ErrUnusable, err)
	}
	match := versionNumber.FindSubmatch(out)
	if match == nil {
		return version{}, fmt.Errorf("%w, and found %q: install a release", ErrUnusable, bytes.TrimSpace(out))
	}
	major, _ := strconv.Atoi(string(match[1])) // the pattern matches only digits
	minor, _ := strconv.Atoi(string(match[2]))
	return version{major, minor}, nil
})

// Check returns an error unless a usable tmux is installed.
func Check() error {
	installed, err := installedVersion()
	if err != nil {
		return err
	}
	if !installed.atLeast(oldestUsable) {
		return fmt.Errorf("%w, and found %d.%d: upgrade it", ErrUnusable, installed.major, installed.minor)
	}
	return nil
}
