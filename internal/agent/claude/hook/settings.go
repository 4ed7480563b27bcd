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
)

// object is a JSON object that keeps its members in order and as they are, since the settings are a person's own.
type object []member

type member struct {
	key   string
	value json.RawMessage
}

func parseObject(data []byte) (o object, err error) {
	if data = bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\ufeff"))); len(data) == 0 {
		return nil, nil
	}
	if err := json.Unmarshal(data, new(map[string]json.RawMessage)); err != nil {
		return nil, err
	}
	in := json.NewDecoder(bytes.NewReader(data))
	for _, err = in.Token(); err == nil && in.More(); {
		var m member
		key, _ := in.Token() // the text is a valid object
		m.key, _ = key.(string)
		err = in.Decode(&m.value)
		o = append(o, m)
	}
	return o, err
}

// editList changes the list at a path of keys. What becomes empty by that is removed.
func editList(data []byte, edit func([]json.RawMessage) []json.RawMessage, path ...string) (json.RawMessage, error) {
	if len(path) == 0 {
		var list []json.RawMessage
		if err := json.Unmarshal(data, &list); data != nil && err != nil {
			return nil, err
		}
		if list = edit(list); len(list) == 0 {
			return nil, nil
		}
		return join("[", list, "]"), nil
	}
	o, err := parseObject(data)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(o, func(m member) bool { return m.key == path[0] })
	if i < 0 {
		i, o = len(o), append(o, member{key: path[0]})
	}
	if o[i].value, err = editList(o[i].value, edit, path[1:]...); err != nil {
		return nil, fmt.Errorf("%s: %w", path[0], err)
	}
	var members []json.RawMessage
	for _, m := range o {
		if m.value != nil {
			members = append(members, slices.Concat(quote(m.key), []byte(":"), m.value))
		}
	}
	if members == nil {
		return nil, nil
	}
	return join("{", members, "}"), nil
}

func join(open string, items []json.RawMessage, end string) json.RawMessage {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = string(item)
	}
	return json.RawMessage(open + strings.Join(texts, ",") + end)
}

func quote(s string) json.RawMessage {
	quoted, _ := json.Marshal(s) // strings always encode
	return quoted
}

var plainWord = regexp.MustCompile(`^[\w/.+-]+$`)

// ShellQuote makes one shell word of s.
func ShellQuote(s string) string {
	if plainWord.MatchString(s) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

// Command is the shell line by which Claude calls the daemon of one configuration.
func Command(self, config string) string { return ShellQuote(self) + hookArgs(config) }

func hookArgs(config string) string { return " hook --config " + ShellQuote(config) }

// withHooks puts our hooks into settings, in place of any for the same configuration.
// With add false it only takes them out.
func withHooks(settings []byte, command string, add bool) (_ []byte, err error) {
	args := command[strings.LastIndex(command, " hook --config "):]
	// A request may wait for a person for days. The start of a session must not wait at all.
	for _, hook := range []struct {
		event   Event
		seconds int
	}{{PermissionRequest, 7 * 24 * 3600}, {SessionStart, 5}} {
		settings, err = editList(settings, func(list []json.RawMessage) []json.RawMessage {
			if list = withoutHook(list, args); add {
				list = append(list, fmt.Appendf(nil, `{"hooks":[{"type":"command","command":%s,"timeout":%d}]}`, quote(command), hook.seconds))
			}
			return list
		}, "hooks", string(hook.event))
		if err != nil {
			return nil, err
		}
	}
	return settings, nil
}

// withoutHook takes out the hooks whose command ends in args. A person's own may share a group with one.
func withoutHook(groups []json.RawMessage, args string) (kept []json.RawMessage) {
	isOurs := func(hook json.RawMessage) bool {
		var h struct{ Command string }
		return json.Unmarshal(hook, &h) == nil && strings.HasSuffix(h.Command, args)
	}
	for _, group := range groups {
		var before, after int
		rest, _ := editList(group, func(hooks []json.RawMessage) []json.RawMessage { // a group of another shape has none
			before, hooks = len(hooks), slices.DeleteFunc(slices.Clone(hooks), isOurs)
			after = len(hooks)
			return hooks
		}, "hooks")
		if after == before {
			kept = append(kept, group)
		} else if after > 0 {
			kept = append(kept, rest)
		}
	}
	return kept
}

// LaunchSettings adds what a managed Claude needs to the operator's --settings, which is JSON or a file.
func LaunchSettings(theirs, dir, hook, attachments string) (settings []byte, err error) {
	if settings = []byte(theirs); theirs != "" && !strings.HasPrefix(strings.TrimSpace(theirs), "{") {
		if !filepath.IsAbs(theirs) {
			theirs = filepath.Join(dir, theirs)
		}
		if settings, err = os.ReadFile(theirs); err != nil {
			return nil, err
		}
	}
	if settings, err = withHooks(settings, hook, true); err != nil {
		return nil, err
	}
	return editList(settings, func(rules []json.RawMessage) []json.RawMessage {
		return append(rules, quote("Read(/"+attachments+"/**)"))
	}, "permissions", "allow")
}

// Install adds our hooks to a person's settings file, or with add false removes
// them, and leaves all else in it. It reports whether the file had to change.
func Install(path, command string, add bool) (changed bool, err error) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target // dotfile managers link it
	}
	mode := fs.FileMode(0o600)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode()
	}
	before, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	if !add && !bytes.Contains(before, []byte(" hook --config ")) {
		return false, nil
	}
	after, err := withHooks(before, command, add)
	if err != nil {
		return false, fmt.Errorf("%s is not valid Claude settings, and was left as it is; mend it and try again: %w", path, err)
	}
	if after == nil {
		after = []byte("{}")
	}
	var text bytes.Buffer
	if err := json.Indent(&text, append(after, '\n'), "", "  "); err != nil || bytes.Equal(text.Bytes(), before) {
		return false, err
	}
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path+".new", text.Bytes(), mode)); err != nil {
		return false, err
	}
	return true, os.Rename(path+".new", path)
}
