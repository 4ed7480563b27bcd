package hook

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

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
// hooks off. Of the operator's own settings they keep only those about plugins and skills:
// the result goes on a command line, which other users can read.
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
