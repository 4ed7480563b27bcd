package hook

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/botmux/botmux/internal/support/wholefile"
)

// Install replaces our hooks in a person's settings file with those of the set. A set with no events removes them.
// It leaves everything else in the file, and reports whether the file had to change.
func Install(path string, hooks Set) (changed bool, err error) {
	// Dotfile managers make the file a symbolic link, which must stay one.
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	before, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	hasOurHooks := bytes.Contains(before, []byte(hookArguments))
	if len(hooks.Events) == 0 && !hasOurHooks {
		return false, nil
	}
	settings, err := editHooks(before, hooks)
	if err != nil {
		return false, fmt.Errorf(
			"%s is not valid Claude settings, and was left as it is; mend it and try again: %w", path, err)
	}
	after, err := formatSettings(settings)
	if err != nil {
		return false, err
	}
	if bytes.Equal(after, before) {
		return false, nil
	}
	if err := wholefile.Replace(path, after, modeToKeep(path)); err != nil {
		return false, err
	}
	return true, nil
}

// formatSettings indents the settings by two spaces, and ends them with a newline.
func formatSettings(settings object) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(settings)
	return out.Bytes(), err
}

// modeToKeep is the mode of the file at path, or a private one if there is no file yet.
func modeToKeep(path string) fs.FileMode {
	info, err := os.Stat(path)
	if err != nil {
		return 0o600
	}
	return info.Mode()
}
