package claude

import (
	"crypto/sha256"
	"fmt"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/claude/hook"
)

// fileTools has Claude's own tools that do one thing to one file, with the argument that names the file.
var fileTools = map[string]string{
	"Read":         "file_path",
	"Write":        "file_path",
	"Edit":         "file_path",
	"MultiEdit":    "file_path",
	"NotebookEdit": "notebook_path",
}

// grantFor says what "allow for this conversation" covers, given this request in a directory.
func grantFor(call hook.Call, directory string) agent.Grant {
	action, scope := actionOf(call)
	return agent.Grant{Directory: directory, Action: fmt.Sprintf("%x", sha256.Sum256([]byte(action))), Scope: scope}
}

func actionOf(call hook.Call) (action string, scope agent.GrantScope) {
	input := parseToolInput(call.Input)
	if path := input.text(fileTools[call.Tool]); path != "" {
		return call.Tool + " " + path, agent.SameFile
	}
	// Of any other tool that names a command or a file, every argument may change what it does.
	if input["command"] != nil || input["file_path"] != nil || input["notebook_path"] != nil {
		if call.Tool == "Bash" {
			delete(input, "description")
			delete(input, "timeout")
		}
		return call.Tool + " " + input.String(), agent.SameCommand
	}
	return call.Tool, agent.SameTool
}
