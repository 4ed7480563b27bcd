package rollout

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"

	"github.com/botmux/botmux/internal/chat"
)

// The tools whose calls have more than a subject to show.
const (
	ToolCommand = "exec_command" // its input has "command"
	ToolPatch   = "apply_patch"  // its input has "file_path" and "diff", and "move_to" for a file that is renamed
)

// Call is a use of a tool, and what came of it. Of a long input or output, it may have only the first kilobytes.
type Call struct {
	Tool    string
	Input   json.RawMessage
	Outcome chat.CallOutcome
	Output  string
}

// arguments are the input of a call to one of Codex's own tools. The long ones are last, since a stream keeps only the start.
type arguments struct {
	Subject string `json:"subject,omitempty"`
	Path    string `json:"file_path,omitempty"`
	MoveTo  string `json:"move_to,omitempty"`
	Query   string `json:"query,omitempty"`
	Command string `json:"command,omitempty"`
	Diff    string `json:"diff,omitempty"`
}

// status says how a step has ended.
type status string

func (s status) outcome() chat.CallOutcome {
	switch s {
	case "declined":
		return chat.CallRefused
	case "failed":
		return chat.CallFailed
	}
	return chat.CallDone
}

func (i item) call(tool string, args arguments) Call {
	var input bytes.Buffer
	encoder := json.NewEncoder(&input)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(args) // every string has an encoding
	return Call{Tool: tool, Input: bytes.TrimSpace(input.Bytes()), Outcome: i.Status.outcome()}
}

func (i item) commandCall() Call {
	call := i.call(ToolCommand, arguments{Command: Script(i.Command)})
	call.Output = i.Output
	if i.ExitCode != 0 {
		call.Output = fmt.Sprintf("Exit code %d\n%s", i.ExitCode, i.Output)
	}
	return call
}

// patchCalls makes a call of each file's part of a patch.
func (i item) patchCalls(paths []string) []Call {
	var calls []Call
	for _, path := range paths {
		change := i.Changes[path]
		call := i.call(ToolPatch, arguments{Path: path, MoveTo: change.MoveTo, Diff: change.diff()})
		if call.Outcome == chat.CallFailed { // otherwise the output only lists the files
			call.Output = cmp.Or(i.Stderr, i.Stdout)
		}
		calls = append(calls, call)
	}
	return calls
}

// toolCall is of a tool that a server or a client has added.
func (i item) toolCall() Call {
	call := i.call(i.Tool, arguments{})
	if i.Server != "" {
		call.Tool = i.Server + "." + i.Tool
	}
	if len(i.Arguments) > 0 {
		call.Input = i.Arguments
	}
	call.Output = cmp.Or(i.Error.Message, textOf(i.Result.Content), textOf(i.ContentItems))
	return call
}

// fileChange is what a patch does to one file.
type fileChange struct {
	Type string
	// Content is of a file that is added or deleted, and Diff of one that is updated.
	Content string
	Diff    string `json:"unified_diff"`
	MoveTo  string `json:"move_path"`
}

func (c fileChange) diff() string { return AsDiff(c.Type, cmp.Or(c.Content, c.Diff)) }

var signsOfChanges = map[string]string{"add": "+", "delete": "-"}

// AsDiff puts a sign before each line of a file that is added or deleted. The text of an update is a diff already.
func AsDiff(changeType, text string) string {
	var diff strings.Builder
	for line := range strings.Lines(text) {
		diff.WriteString(signsOfChanges[changeType] + line)
	}
	return diff.String()
}

// localPath turns a file: URL into a path.
func localPath(location string) string {
	address, err := url.Parse(location)
	if err != nil || address.Scheme != "file" {
		return location
	}
	return address.Path
}
