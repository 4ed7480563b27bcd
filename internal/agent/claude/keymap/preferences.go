package keymap

import (
	"os"
	"path/filepath"
)

// ScreenReaderSetting is the setting with which Claude draws no input box.
const ScreenReaderSetting = "axScreenReader"

// Preferences are the other settings of Claude's that change what keys do.
type Preferences struct {
	EditorMode   string `json:"editorMode"`
	ScreenReader bool   `json:"axScreenReader"`
}

// UsesVim reports whether the input box has vim's modes.
func (p Preferences) UsesVim() bool { return p.EditorMode == "vim" }

// LoadPreferences reads them from each file in which a version of Claude keeps them. A later file wins.
func LoadPreferences(configDir string) Preferences {
	var p Preferences
	for _, path := range []string{
		configDir + ".json",
		filepath.Join(configDir, ".claude.json"),
		filepath.Join(configDir, "settings.json"),
	} {
		data, _ := os.ReadFile(path)
		_ = decodeFile(data, &p) // a file that is missing or broken sets nothing, for Claude too
	}
	return p
}
