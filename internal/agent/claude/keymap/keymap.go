// Package keymap finds the keys that do what botmux needs in a Claude whose owner has rebound some.
package keymap

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// FileName is the file in Claude's config directory that rebinds its keys.
const FileName = "keybindings.json"

// Action is something that a key does, by Claude's name for it.
type Action string

// The actions that botmux needs.
const (
	Submit     Action = "chat:submit"
	Interrupt  Action = "chat:cancel"
	Stash      Action = "chat:stash" // puts a draft away until the next prompt, or brings it back into an empty box
	StopAgents Action = "chat:killAgents"
	CycleMode  Action = "chat:cycleMode"
	Accept     Action = "select:accept"
	Dismiss    Action = "select:cancel"
	Next       Action = "select:next"
	Previous   Action = "select:previous"
)

// context is a part of Claude's interface that has keys of its own.
type context string

const (
	inBox  context = "Chat"
	inList context = "Select"
)

// defaultBinding is how an action is reached if nothing is rebound.
type defaultBinding struct {
	context context
	chords  []chord
	// purpose completes "botmux cannot ...". It is empty if botmux can do without the action.
	purpose string
}

var defaults = map[Action]defaultBinding{
	Submit:     {inBox, []chord{"enter", "ctrl+x enter"}, "send messages"},
	Interrupt:  {inBox, []chord{"escape"}, ""}, // Ctrl+C does the same, and cannot be rebound
	Stash:      {inBox, []chord{"ctrl+s"}, "set a draft aside"},
	StopAgents: {inBox, []chord{"ctrl+x ctrl+k"}, "stop subagents"},
	CycleMode:  {inBox, []chord{"shift+tab"}, "change the mode"},
	Accept:     {inList, []chord{"enter"}, "answer dialogs"},
	Dismiss:    {inList, []chord{"escape"}, "cancel dialogs"},
	Next:       {inList, []chord{"down", "ctrl+n"}, "move down in dialogs"},
	Previous:   {inList, []chord{"up", "ctrl+p"}, "move up in dialogs"},
}

// Map is a person's changes to Claude's keys. The zero value has none.
type Map struct {
	path string
	// changes has what each chord does now. An empty action does nothing.
	changes map[context]map[chord]Action
}

// Load reads the changes in a config directory. After an error the map is empty, since Claude ignores such a file too.
func Load(configDir string) (Map, error) {
	m := Map{path: filepath.Join(configDir, FileName), changes: map[context]map[chord]Action{}}
	data, err := os.ReadFile(m.path)
	if errors.Is(err, fs.ErrNotExist) {
		return m, nil
	}
	if err != nil {
		return m, err
	}
	var file struct {
		Bindings []struct {
			Context  context
			Bindings map[string]Action
		}
	}
	if err := decodeFile(data, &file); err != nil {
		return m, fmt.Errorf("%s is not valid, so Claude ignores it: %w", m.path, err)
	}
	for _, block := range file.Bindings {
		if m.changes[block.Context] == nil {
			m.changes[block.Context] = map[chord]Action{}
		}
		for written, action := range block.Bindings {
			m.changes[block.Context][parseChord(written)] = action
		}
	}
	return m, nil
}

// decodeFile decodes one of Claude's files, which an editor may have saved with a byte order mark.
func decodeFile[Content any](data []byte, content *Content) error {
	return json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), content)
}

// Key returns the bytes that trigger an action. It reports false if no key that a terminal can send does.
func (m Map) Key(action Action) (key string, found bool) {
	for _, c := range m.chordsFor(action) {
		if key, canBeSent := c.bytes(); canBeSent {
			return key, true
		}
	}
	return "", false
}

// chordsFor lists the chords of an action: its first default one, the person's own, and then its other default ones.
func (m Map) chordsFor(action Action) []chord {
	binding := defaults[action]
	changes := m.changes[binding.context]
	own := slices.Sorted(maps.Keys(changes))
	candidates := slices.Concat(binding.chords[:1], own, binding.chords[1:])
	return slices.DeleteFunc(candidates, func(c chord) bool {
		does, isChanged := changes[c]
		return isChanged && does != action
	})
}

// IsRebound reports whether an action has lost its default key.
func (m Map) IsRebound(action Action) bool {
	chords := m.chordsFor(action)
	return len(chords) == 0 || chords[0] != defaults[action].chords[0]
}

// Setting names an action's binding for a person who is to change it.
func Setting(action Action) string { return fmt.Sprintf("%s in %s", action, FileName) }

// Problems says, in a sentence each, what botmux cannot do with these keys.
func (m Map) Problems() []string {
	var problems []string
	for _, action := range slices.Sorted(maps.Keys(defaults)) {
		binding := defaults[action]
		_, hasKey := m.Key(action)
		isNeeded := binding.purpose != ""
		if isNeeded && !hasKey {
			problems = append(problems, fmt.Sprintf(
				"%s leaves %s without a key, so botmux cannot %s: bind it in the context %s, as to %q",
				m.path, action, binding.purpose, binding.context, binding.chords[0]))
		}
	}
	return problems
}
