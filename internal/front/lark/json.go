package lark

import (
	"bytes"
	"encoding/json"
	"errors"
	"strconv"
	"strings"
)

// Lark is not consistent about the types of its JSON fields, and one odd field must not cost a whole message.
// The types in this file therefore never return an error from UnmarshalJSON, which would stop the decoding.

// decode fills target from data. A field of an unexpected type keeps its zero value, and the other fields are
// still read. If data is not JSON at all, target is left as it is.
func decode(data []byte, target any) {
	err := json.Unmarshal(data, target)
	if misuse, ok := errors.AsType[*json.InvalidUnmarshalError](err); ok {
		panic(misuse) // The target is not a pointer, which is a bug in the caller.
	}
}

// encode is only given strings, booleans and structs of them, which always encode.
func encode[T any](v T) []byte {
	data, _ := json.Marshal(v)
	return data
}

func isString(data []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(data), []byte(`"`)) }
func isArray(data []byte) bool  { return bytes.HasPrefix(bytes.TrimSpace(data), []byte("[")) }
func isObject(data []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) }

// looseInt is an integer that comes as a number or as a string, as Lark's times do. Anything else reads as zero.
type looseInt int64

func (n *looseInt) UnmarshalJSON(data []byte) error {
	var number json.Number
	decode(data, &number)
	if value, err := number.Float64(); err == nil {
		*n = looseInt(value)
	}
	return nil
}

// looseBool is a boolean that may also come as a string, or as a number that is true unless it is zero.
// Anything else reads as false.
type looseBool bool

func (b *looseBool) UnmarshalJSON(data []byte) error {
	if value, err := strconv.ParseBool(strings.Trim(string(data), `"`)); err == nil {
		*b = looseBool(value)
	} else if number, err := strconv.ParseFloat(string(data), 64); err == nil {
		*b = number != 0
	}
	return nil
}

// looseList is an array, or a single value that stands for an array of one.
type looseList[T any] []T

func (l *looseList[T]) UnmarshalJSON(data []byte) error {
	var values []T
	switch {
	case isArray(data):
		decode(data, &values)
	case string(data) != "null":
		values = make([]T, 1)
		decode(data, &values[0])
	}
	*l = values
	return nil
}
