package config

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/BurntSushi/toml"
)

const day = 24 * time.Hour

// Duration is written as "90s", "30m", "12h" or "30d".
type Duration struct{ time.Duration }

// UnmarshalText reads a duration.
func (d *Duration) UnmarshalText(text []byte) (err error) {
	value := strings.ToLower(strings.ReplaceAll(string(text), " ", ""))
	if count, inDays := strings.CutSuffix(value, "d"); inDays {
		const dayBits = 16 // so that the duration cannot overflow
		if days, err := strconv.ParseUint(count, 10, dayBits); err == nil {
			d.Duration = time.Duration(days) * day
			return nil
		}
	}
	d.Duration, err = time.ParseDuration(value)
	if err != nil || d.Duration < 0 {
		return fmt.Errorf("%q is not a duration", text)
	}
	return nil
}

// Zone is written as an IANA name, or "Local" for the machine's.
type Zone struct{ *time.Location }

// UnmarshalText reads a zone.
func (z *Zone) UnmarshalText(text []byte) (err error) {
	z.Location, err = time.LoadLocation(strings.TrimSpace(string(text)))
	return err
}

// Keys returns every key of the file, dotted, with a description of its values.
func Keys() map[string]string {
	descriptions := map[reflect.Type]string{
		reflect.TypeFor[string]():   `text in "double quotes"`,
		reflect.TypeFor[[]string](): `a list such as ["one", "two"]`,
		reflect.TypeFor[bool]():     "true or false, without quotes",
		reflect.TypeFor[int]():      "a whole number, without quotes",
		reflect.TypeFor[int64]():    "a whole number, without quotes",
		reflect.TypeFor[Duration](): `a duration such as "30m", "12h" or "30d"`,
		reflect.TypeFor[Zone]():     `a zone such as "Asia/Shanghai"`,
	}
	keys := map[string]string{}
	for top := range reflect.TypeFor[Config]().Fields() {
		name := top.Tag.Get("toml")
		if name == "-" {
			continue
		}
		if description, isValue := descriptions[top.Type]; isValue {
			keys[name] = description
			continue
		}
		section := top.Type // any other type is a section, or a list of them
		if section.Kind() == reflect.Slice {
			section = section.Elem()
		}
		for field := range section.Fields() {
			keys[name+"."+field.Tag.Get("toml")] = descriptions[field.Type]
		}
	}
	return keys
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
	if sectionsWithIt != nil {
		return fmt.Errorf("unknown key %s: %s belongs under [%s]", key, unknownName, strings.Join(sectionsWithIt, "] or ["))
	}
	choices := sameSection
	if choices == nil {
		choices = slices.Compact(topLevel)
	}
	return fmt.Errorf("unknown key %s: remove it, or use one of: %s", key, strings.Join(choices, ", "))
}
