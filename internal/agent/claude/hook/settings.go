package hook

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

var plainWord = regexp.MustCompile(`^[\w/.+-]+$`)

// ShellQuote quotes s, if need be, so that a shell takes it as one word.
func ShellQuote(s string) string {
	if plainWord.MatchString(s) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

// hookArguments stands between the executable and the configuration file in a hook's command.
const hookArguments = " hook --config "

// Command is the shell command that Claude runs for our hooks.
// self is the botmux executable, and config is the configuration file of the daemon to call.
func Command(self, config string) string {
	return ShellQuote(self) + hookArguments + ShellQuote(config)
}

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
		if len(edited) == 0 {
			events.remove(event)
			continue
		}
		if err := events.set(event, edited); err != nil {
			return nil, err
		}
	}
	if len(events) == 0 {
		settings.remove("hooks")
		return settings, nil
	}
	err = settings.set("hooks", events)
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
	var kept []any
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

// allow adds a permission rule to the settings.
func allow(settings *object, rule string) error {
	var permissions object
	if err := settings.get("permissions", &permissions); err != nil {
		return err
	}
	var rules []json.RawMessage
	if err := permissions.get("allow", &rules); err != nil {
		return fmt.Errorf("permissions: %w", err)
	}
	encoded, err := marshal(rule)
	if err != nil {
		return err
	}
	if err := permissions.set("allow", append(rules, encoded)); err != nil {
		return err
	}
	return settings.set("permissions", permissions)
}

// LaunchSettings returns the settings for a Claude that botmux starts. They are the operator's own, plus
// our hooks, the refusal of durable scheduled tasks, and rules for what Claude may do without asking.
// theirs is the operator's value for --settings: empty, JSON, or the path of a file relative to dir.
func LaunchSettings(theirs, dir string, hooks Set, allowed []string) ([]byte, error) {
	data, err := readSettingsFlag(theirs, dir)
	if err != nil {
		return nil, err
	}
	settings, err := editHooks(data, hooks)
	if err != nil {
		return nil, err
	}
	if err := refuseDurableTasks(&settings); err != nil {
		return nil, err
	}
	for _, rule := range allowed {
		if err := allow(&settings, rule); err != nil {
			return nil, err
		}
	}
	return marshal(settings)
}

// InquirySettings returns the settings for a Claude that is only asked for its commands. They turn all
// hooks off. Of the operator's own they have only those about plugins, since a command line is no secret.
func InquirySettings(theirs, dir string) ([]byte, error) {
	data, err := readSettingsFlag(theirs, dir)
	if err != nil {
		return nil, err
	}
	settings, err := parseSettings(data)
	if err != nil {
		return nil, err
	}
	settings = slices.DeleteFunc(settings, func(m member) bool { return m.key != "enabledPlugins" && m.key != "skillOverrides" })
	if err := settings.set("disableAllHooks", true); err != nil {
		return nil, err
	}
	return marshal(settings)
}

func readSettingsFlag(value, dir string) ([]byte, error) {
	isJSON := strings.HasPrefix(strings.TrimSpace(value), "{")
	switch {
	case value == "", isJSON:
		return []byte(value), nil
	case filepath.IsAbs(value):
		return os.ReadFile(value)
	default:
		return os.ReadFile(filepath.Join(dir, value))
	}
}

// Install makes these all our hooks in a person's settings file. A set with no events removes them.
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
	if len(hooks.Events) == 0 && !bytes.Contains(before, []byte(hookArguments)) {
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
	if err := replaceFile(path, after); err != nil {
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

// replaceFile writes a file in one step, so that Claude never reads half of it. The file keeps its mode.
func replaceFile(path string, data []byte) error {
	mode := fs.FileMode(0o600)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode()
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	temporary := path + ".new"
	if err := os.WriteFile(temporary, data, mode); err != nil {
		return err
	}
	return os.Rename(temporary, path)
}
