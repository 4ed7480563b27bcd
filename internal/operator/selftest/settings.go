package selftest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/botmux/botmux/internal/agent/claude/hook"
	"github.com/botmux/botmux/internal/agent/claude/keymap"
	"github.com/botmux/botmux/internal/agent/claude/terminal"
)

// Claude's files. The first is in its configuration directory. The second is in HOME, unless CLAUDE_CONFIG_DIR is set.
const (
	settingsFile = "settings.json"
	stateFile    = ".claude.json"
)

// displayKeys are the settings that change only what Claude draws or how it reads keys. Older
// versions keep some of them in stateFile. None holds a secret, and only statusLine runs a program.
var displayKeys = []string{
	"editorMode", "leftArrowOpensAgents", "copyOnSelect",
	"theme", "tui", "viewMode", "verbose", "briefTranscript", "axScreenReader", "prefersReducedMotion",
	"autoScrollEnabled", "syntaxHighlightingDisabled",
	"statusLine", "prStatusFooterEnabled", "companyAnnouncements", "promptSuggestionEnabled",
	"spinnerTipsEnabled", "spinnerTipsOverride", "spinnerVerbs",
	"showExpandedTodos", "showMessageTimestamps", "showThinkingSummaries", "showTurnDuration",
	"showStatusInTerminalTab", "terminalProgressBarEnabled", "terminalTitleFromRename",
}

// displayFiles match the files of the configuration directory that are copied whole.
var displayFiles = []string{keymap.FileName, "themes/*.json"}

// object is a JSON object whose values are passed on unread.
type object map[string]json.RawMessage

// settings are a user's display and key settings.
type settings struct {
	// ofSettingsFile and ofStateFile hold the displayKeys that each of the two files has.
	ofSettingsFile, ofStateFile object
	// files holds the displayFiles, by their path in the configuration directory.
	files map[string][]byte
}

// userSettings reads the settings that a Claude would have in the environment of this process.
func userSettings() (settings, error) {
	home := os.Getenv("HOME")
	configDir := terminal.ConfigDir(os.Environ())
	stateDir := cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), home)

	ofSettingsFile, settingsErr := readDisplayKeys(filepath.Join(configDir, settingsFile))
	ofStateFile, stateErr := readDisplayKeys(filepath.Join(stateDir, stateFile))
	files, filesErr := readDisplayFiles(configDir)
	delete(ofStateFile, "statusLine") // Claude does not read it there
	statusLineErr := runStatusLineAtHome(ofSettingsFile, home, configDir)
	found := settings{ofSettingsFile: ofSettingsFile, ofStateFile: ofStateFile, files: files}
	return found, errors.Join(settingsErr, stateErr, filesErr, statusLineErr)
}

func readDisplayKeys(path string) (object, error) {
	all, err := readObject(path)
	maps.DeleteFunc(all, func(key string, _ json.RawMessage) bool { return !slices.Contains(displayKeys, key) })
	return all, err
}

func readDisplayFiles(configDir string) (map[string][]byte, error) {
	files := map[string][]byte{}
	for _, pattern := range displayFiles {
		names, _ := fs.Glob(os.DirFS(configDir), pattern) // the patterns are well formed
		for _, name := range names {
			data, err := os.ReadFile(filepath.Join(configDir, name))
			if err != nil {
				return nil, fmt.Errorf("%w: mend or remove that file", err)
			}
			files[name] = data
		}
	}
	return files, nil
}

// runStatusLineAtHome gives the status line's command the user's real directories, where its script usually is.
func runStatusLineAtHome(userSettings object, home, configDir string) error {
	var statusLine object
	var command string
	hasCommand := json.Unmarshal(userSettings["statusLine"], &statusLine) == nil &&
		json.Unmarshal(statusLine["command"], &command) == nil
	if !hasCommand {
		return nil
	}
	exports := fmt.Sprintf("export HOME=%s CLAUDE_CONFIG_DIR=%s\n", hook.ShellQuote(home), hook.ShellQuote(configDir))
	var commandErr, statusLineErr error
	statusLine["command"], commandErr = json.Marshal(exports + command)
	userSettings["statusLine"], statusLineErr = json.Marshal(statusLine)
	return errors.Join(commandErr, statusLineErr)
}

// names lists the keys, and then the files.
func (s settings) names() []string {
	keys := slices.Concat(slices.Collect(maps.Keys(s.ofSettingsFile)), slices.Collect(maps.Keys(s.ofStateFile)))
	slices.Sort(keys)
	return append(slices.Compact(keys), slices.Sorted(maps.Keys(s.files))...)
}

// copyTo adds the settings to those of another HOME.
func (s settings) copyTo(home string) error {
	configDir := filepath.Join(home, ".claude")
	err := errors.Join(
		addToFile(filepath.Join(configDir, settingsFile), s.ofSettingsFile),
		addToFile(filepath.Join(home, stateFile), s.ofStateFile),
	)
	for name, data := range s.files {
		path := filepath.Join(configDir, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, data, 0o600))
	}
	return err
}

// readObject reads a JSON file of Claude's, which may be missing or empty, or start with a byte order mark.
func readObject(path string) (object, error) {
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w: run this as the user whose Claude it is", err)
	}
	data = bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\ufeff")))
	if len(data) == 0 {
		return nil, nil
	}
	var found object
	if err := json.Unmarshal(data, &found); err != nil {
		return nil, fmt.Errorf("%s is not a JSON object (%w): mend it", path, err)
	}
	return found, nil
}

// addToFile sets members of the object in a JSON file.
func addToFile(path string, members object) error {
	present, err := readObject(path)
	if err != nil {
		return err
	}
	merged := object{}
	maps.Copy(merged, present)
	maps.Copy(merged, members)
	data, err := json.Marshal(merged)
	if err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o600)
}
