package hook

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"
)

// ourHooks lists the events that botmux can hook into, and how long Claude lets each hook run.
var ourHooks = []struct {
	event   Event
	timeout time.Duration
	// isAsync says that Claude does not wait for the hook.
	isAsync bool
}{
	{event: PermissionRequest, timeout: 7 * 24 * time.Hour}, // a person may take days to answer
	{event: SessionStart, timeout: 5 * time.Second},
	{event: PromptSubmit, timeout: 5 * time.Second},
	{event: PromptExpansion, timeout: 5 * time.Second},
	{event: MessageDisplay, timeout: 5 * time.Second, isAsync: true},
}

// Set is some of our hooks.
type Set struct {
	// Command is what each of them runs.
	Command string
	Events  []Event
}

// hookGroup and commandHook are the parts of Claude's settings that botmux adds:
//
//	{"hooks": {"<event>": [{"hooks": [{"type": "command", "command": "...", "timeout": 5}]}]}}
type hookGroup struct {
	// Matcher names the tool whose calls the hooks are for.
	Matcher string        `json:"matcher,omitempty"`
	Hooks   []commandHook `json:"hooks"`
}

type commandHook struct {
	Type           string `json:"type"`
	Command        string `json:"command"`
	TimeoutSeconds int    `json:"timeout"`
	Async          bool   `json:"async,omitempty"`
}

// parseSettings reads a settings file, which may be empty or start with a byte order mark.
func parseSettings(data []byte) (object, error) {
	data = bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\ufeff")))
	if len(data) == 0 {
		return nil, nil
	}
	var settings object
	err := json.Unmarshal(data, &settings)
	return settings, err
}

// editHooks parses settings and removes our hooks for the same configuration file as the set's, wherever
// their executable was. It then adds those of the set. Members that end up empty are removed.
func editHooks(data []byte, set Set) (object, error) {
	settings, err := parseSettings(data)
	if err != nil {
		return nil, err
	}
	var events object
	if err := settings.get("hooks", &events); err != nil {
		return nil, err
	}
	arguments := set.Command[strings.LastIndex(set.Command, hookArguments):]
	for _, ours := range ourHooks {
		event := string(ours.event)
		var groups []json.RawMessage
		if err := events.get(event, &groups); err != nil {
			return nil, fmt.Errorf("hooks: %w", err)
		}
		edited, err := withoutOurHooks(groups, arguments)
		if err != nil {
			return nil, err
		}
		if slices.Contains(set.Events, ours.event) {
			hook := commandHook{Type: "command", Command: set.Command, TimeoutSeconds: int(ours.timeout.Seconds()), Async: ours.isAsync}
			edited = append(edited, hookGroup{Hooks: []commandHook{hook}})
		}
		if err := setOrRemove(&events, event, edited); err != nil {
			return nil, err
		}
	}
	err = setOrRemove(&settings, "hooks", events)
	return settings, err
}

// withoutOurHooks returns the groups without the hooks whose command ends in arguments.
// A person's own hook may share a group with ours, so a group is dropped only when nothing is left in it.
func withoutOurHooks(groups []json.RawMessage, arguments string) ([]any, error) {
	isOurs := func(raw json.RawMessage) bool {
		var hook struct{ Command string }
		err := json.Unmarshal(raw, &hook)
		return err == nil && strings.HasSuffix(hook.Command, arguments)
	}
	kept := []any{}
	for _, raw := range groups {
		group, hooks := parseGroup(raw)
		if !slices.ContainsFunc(hooks, isOurs) {
			kept = append(kept, raw)
			continue
		}
		theirs := slices.DeleteFunc(hooks, isOurs)
		if len(theirs) == 0 {
			continue
		}
		if err := group.set("hooks", theirs); err != nil {
			return nil, err
		}
		kept = append(kept, group)
	}
	return kept, nil
}

// parseGroup returns a group and its hooks. A group of an unexpected shape has no hooks.
func parseGroup(raw json.RawMessage) (group object, hooks []json.RawMessage) {
	if err := json.Unmarshal(raw, &group); err != nil {
		return nil, nil
	}
	if err := group.get("hooks", &hooks); err != nil {
		return nil, nil
	}
	return group, hooks
}
