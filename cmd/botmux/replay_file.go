package main

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"strings"
)

// headSize leaves room for a few damaged lines in front of the one that shows which agent wrote a file.
const headSize = 256 << 10

// readHead returns the head of a file, which may be a pipe, and a reader of all of it.
// The reader adds a newline at the end, so that a last line without one is read too.
func readHead(file *os.File) (head []byte, lines io.Reader, err error) {
	head, err = io.ReadAll(io.LimitReader(file, headSize))
	if err != nil {
		return nil, nil, err
	}
	lines = io.MultiReader(bytes.NewReader(head), file, strings.NewReader("\n"))
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return head, lines, nil //nolint:nilerr // it is read as a pipe is
	}
	return head, rereadable{Reader: lines, ReaderAt: file}, nil
}

// rereadable is a source that can be read a second time, so that a long line need not be kept in memory.
type rereadable struct {
	io.Reader
	io.ReaderAt
}

// isRollout reports whether a file with this head is Codex's. Each line of a rollout has a payload, and none of Claude's has.
func isRollout(head []byte) bool {
	for line := range bytes.Lines(bytes.TrimPrefix(head, []byte("\ufeff"))) {
		for _, name := range memberNames(line) {
			switch name {
			case "payload":
				return true
			case "uuid", "parentUuid", "sessionId":
				return false
			}
		}
	}
	return false
}

// memberNames lists the keys of a JSON object, as far as it can be read.
func memberNames(object []byte) []string {
	decoder := json.NewDecoder(bytes.NewReader(object))
	opening, _ := decoder.Token() // nil for what is no JSON
	if opening != json.Delim('{') {
		return nil
	}
	var names []string
	for {
		token, _ := decoder.Token()
		name, isName := token.(string)
		if !isName {
			return names
		}
		names = append(names, name)
		if err := decoder.Decode(new(json.RawMessage)); err != nil {
			return names
		}
	}
}
