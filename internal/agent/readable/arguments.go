package readable

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/botmux/botmux/internal/chat"
)

// arguments are those of one call that have not been taken yet.
type arguments struct {
	values map[string]json.RawMessage
	// hide takes the secrets out of a text.
	hide func(string) string
}

// parseArguments reads as much of a JSON object as there is. Anything else is one argument.
func parseArguments(input string, hide func(string) string) arguments {
	args := arguments{hide: hide}
	for end := len(input); end > 0 && strings.HasPrefix(input, "{"); end-- {
		start := input[:end]
		err := json.Unmarshal([]byte(start+closers(start)), &args.values)
		if err == nil {
			return args
		}
	}
	quoted, _ := json.Marshal(input) // any string can be written
	args.values = map[string]json.RawMessage{"input": quoted}
	return args
}

// closers returns what ends the string, the arrays and the objects that are open at the end of some JSON.
func closers(start string) string {
	var open []byte
	isInString := false
	for i := 0; i < len(start); i++ {
		switch character := start[i]; {
		case character == '\\':
			i++
		case character == '"':
			isInString = !isInString
		case isInString:
		case character == '{':
			open = append(open, '}')
		case character == '[':
			open = append(open, ']')
		case (character == '}' || character == ']') && len(open) > 0:
			open = open[:len(open)-1]
		}
	}
	if isInString {
		open = append(open, '"')
	}
	slices.Reverse(open)
	return string(open)
}

// text returns an argument as plain text, or "" if there is none.
func (a arguments) text(name string) string { return a.hide(plain(a.values[name])) }

// take is text for an argument that is not to be among the rest.
func (a arguments) take(name string) string {
	text := a.text(name)
	delete(a.values, name)
	return text
}

// rest returns those that are left and say something, by name.
func (a arguments) rest() []chat.Labelled {
	var rest []chat.Labelled
	for _, name := range slices.Sorted(maps.Keys(a.values)) {
		text := a.text(name)
		isUnset := text == "" || name == "replace_all" && text == "false"
		if !isUnset {
			rest = append(rest, chat.Labelled{Label: name, Text: text})
		}
	}
	return rest
}

// plain writes a JSON value with no quotes, escapes or brackets: an element or a member on each line.
func plain(value json.RawMessage) string {
	var text string
	if err := json.Unmarshal(value, &text); err == nil {
		return text
	}
	var lines []string
	var elements []json.RawMessage
	if err := json.Unmarshal(value, &elements); err == nil {
		for _, element := range elements {
			lines = append(lines, "• "+indented(plain(element)))
		}
		return strings.Join(lines, "\n")
	}
	var members map[string]json.RawMessage
	if err := json.Unmarshal(value, &members); err == nil {
		for _, name := range slices.Sorted(maps.Keys(members)) {
			lines = append(lines, fmt.Sprintf("%s: %s", name, indented(plain(members[name]))))
		}
		return strings.Join(lines, "\n")
	}
	return string(value)
}

func indented(text string) string { return strings.ReplaceAll(text, "\n", "\n  ") }
