package config

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

var (
	typeMismatch = regexp.MustCompile(`line (\d+) \(last key "([^"]+)"\): (incompatible types|type mismatch)`)
	// secretKey is loose on purpose, so that it also matches a key that is misspelt or in the wrong section.
	secretKey = regexp.MustCompile(`(?i)secret|token|key|pass`)
)

// explain rewords an error of the TOML parser so that it names the fix.
func explain(err error) error {
	if match := typeMismatch.FindStringSubmatch(err.Error()); match != nil {
		line, key := match[1], match[2]
		return fmt.Errorf("line %s: %s has the wrong type: write %s", line, key, expectedValue(key))
	}
	syntax, ok := errors.AsType[toml.ParseError](err)
	if !ok {
		return err
	}
	line := syntax.Position.Line
	key := syntax.LastKey
	switch {
	case strings.HasSuffix(syntax.Message, "has already been defined."):
		return fmt.Errorf("line %d: %s Keep one of the two", line, syntax.Message)
	case strings.Contains(syntax.Message, `'\u00a0'`), strings.Contains(syntax.Message, `'\u3000'`):
		return fmt.Errorf("line %d has a no-break or full-width space: type a plain one in its place", line)
	case secretKey.MatchString(key): // the parser's message would quote the secret
		return fmt.Errorf(`line %d: %s cannot be read: put it in plain "double quotes"`, line, key)
	case key != "":
		return fmt.Errorf("line %d: %s: %s; write %s", line, key, syntax.Message, expectedValue(key))
	}
	return fmt.Errorf("line %d: %s; the file must be TOML, saved as UTF-8", line, syntax.Message)
}

// expectedValue completes the sentence "write ..." for a key.
func expectedValue(key string) string {
	if description, ok := Keys()[key]; ok {
		return description
	}
	if key == "projects" || key == "callers" {
		return fmt.Sprintf("[[%s]], with two brackets, above each %s", key, strings.TrimSuffix(key, "s"))
	}
	return "it as in config.example.toml"
}

// unknownKey says where a misplaced key belongs, or else which keys there are in its place.
func unknownKey(key toml.Key) error {
	unknownName := key[len(key)-1]
	var sameSection, topLevel, sectionsWithIt []string
	for _, known := range slices.Sorted(maps.Keys(Keys())) {
		section, name, inSection := strings.Cut(known, ".")
		switch {
		case inSection && name == unknownName:
			sectionsWithIt = append(sectionsWithIt, section)
		case !inSection && known == unknownName:
			return fmt.Errorf("unknown key %s: %s belongs at the top, above every [section]", key, known)
		case inSection && len(key) > 1 && section == key[0]:
			sameSection = append(sameSection, name)
		}
		topLevel = append(topLevel, section)
	}
	isForEveryAgent := key[0] == AgentCodex && slices.Equal(sectionsWithIt, []string{AgentClaude})
	if isForEveryAgent {
		return fmt.Errorf("unknown key %s: %s belongs under [claude], and holds for Codex too", key, unknownName)
	}
	if sectionsWithIt != nil {
		return fmt.Errorf("unknown key %s: %s belongs under [%s]", key, unknownName, strings.Join(sectionsWithIt, "] or ["))
	}
	choices := sameSection
	if choices == nil {
		choices = slices.Compact(topLevel)
	}
	return fmt.Errorf("unknown key %s: remove it, or use one of: %s", key, strings.Join(choices, ", "))
}
