package hook

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
)

// object is a JSON object for editing a person's settings. Unlike a map, it keeps its members in order.
// Their values stay undecoded, so big numbers and the spelling of strings survive.
type object []member

type member struct {
	key   string
	value json.RawMessage
}

// UnmarshalJSON accepts an object, or null as an empty one.
func (o *object) UnmarshalJSON(data []byte) error {
	// Decoding into a map gives the standard error for any other type.
	if err := json.Unmarshal(data, new(map[string]json.RawMessage)); err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	if _, err := decoder.Token(); err != nil { // the opening brace
		return err
	}
	*o = nil
	for decoder.More() {
		key, err := decoder.Token()
		if err != nil {
			return err
		}
		var value json.RawMessage
		if err := decoder.Decode(&value); err != nil {
			return err
		}
		*o = append(*o, member{key: key.(string), value: value})
	}
	return nil
}

// MarshalJSON writes the members in order.
func (o object) MarshalJSON() ([]byte, error) {
	var out bytes.Buffer
	out.WriteByte('{')
	for i, m := range o {
		if i > 0 {
			out.WriteByte(',')
		}
		key, err := marshal(m.key)
		if err != nil {
			return nil, err
		}
		out.Write(key)
		out.WriteByte(':')
		out.Write(m.value)
	}
	out.WriteByte('}')
	return out.Bytes(), nil
}

// marshal is json.Marshal, except that it does not escape <, > and &.
func marshal(value any) (json.RawMessage, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return nil, err
	}
	return bytes.TrimSpace(out.Bytes()), nil
}

// index returns the position of a member, or -1. If a key is there twice, the last counts, as it does for Claude.
func (o object) index(key string) int {
	for i, m := range slices.Backward(o) {
		if m.key == key {
			return i
		}
	}
	return -1
}

// get decodes the value of a member into target. If there is no such member, target is left as it is.
func (o object) get(key string, target any) error {
	i := o.index(key)
	if i < 0 {
		return nil
	}
	if err := json.Unmarshal(o[i].value, target); err != nil {
		return fmt.Errorf("%s: %w", key, err)
	}
	return nil
}

// set replaces the value of a member, or adds the member at the end.
func (o *object) set(key string, value any) error {
	encoded, err := marshal(value)
	if err != nil {
		return err
	}
	if i := o.index(key); i >= 0 {
		(*o)[i].value = encoded
	} else {
		*o = append(*o, member{key: key, value: encoded})
	}
	return nil
}

// setOrRemove is set, but removes the member if the value is empty.
// An empty member stays if it hides an earlier one with the same key, which would otherwise take effect.
func setOrRemove[List ~[]Item, Item any](o *object, key string, value List) error {
	i := o.index(key)
	hidesAnother := i >= 0 && (*o)[:i].index(key) >= 0
	if len(value) > 0 || hidesAnother {
		return o.set(key, value)
	}
	if i >= 0 {
		*o = slices.Delete(*o, i, i+1)
	}
	return nil
}
