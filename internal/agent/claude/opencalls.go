package claude

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/botmux/botmux/internal/agent/claude/hook"
	"github.com/botmux/botmux/internal/transcript"
	"github.com/botmux/botmux/internal/transcript/follow"
)

// maxSubagentFiles is how many of the subagents that wrote last are searched for open calls.
const maxSubagentFiles = 32

// openCall is a tool call that has no result yet. A permission dialog is about one of them.
type openCall struct {
	id string
	// request is the call as a permission hook would get it.
	request hook.Call
}

// callFinder reads the open calls of Claude and of its subagents from their transcripts.
type callFinder struct {
	saved *checkpoint
	// known has the calls of each file as it was at the last search.
	known map[follow.File][]transcript.ToolCall
}

func (f *callFinder) find() []openCall {
	files := f.subagentFiles()
	if main, exists := follow.Stat(f.saved.Cursor.Path); exists {
		files = append(files, main)
	}
	var open []openCall
	known := map[follow.File][]transcript.ToolCall{}
	for _, file := range files {
		calls, isKnown := f.known[file]
		if !isKnown {
			calls, _ = follow.OpenCalls(file.Path) // a dialog whose call is not found is shown as it is
		}
		known[file] = calls
		for _, call := range calls {
			request := hook.Call{Tool: call.Name, Input: call.Input, Subagent: subagentOf(file)}
			open = append(open, openCall{id: call.ID, request: request})
		}
	}
	f.known = known
	return open
}

const subagentFilePrefix = "agent-"

// subagentOf is empty for a main transcript.
func subagentOf(file follow.File) transcript.TaskID {
	id, isSubagent := strings.CutPrefix(string(file.Session), subagentFilePrefix)
	if !isSubagent {
		return ""
	}
	return transcript.TaskID(id)
}

// subagentDirs has one directory for each session of the process, since subagents outlive a /clear.
func (f *callFinder) subagentDirs() []string {
	var dirs []string
	for _, session := range f.saved.Trust.Sessions {
		dirs = append(dirs, filepath.Join(filepath.Dir(f.saved.Cursor.Path), string(session), "subagents"))
	}
	return dirs
}

func (f *callFinder) subagentFiles() []follow.File {
	var files []follow.File
	for _, dir := range f.subagentDirs() {
		entries, _ := os.ReadDir(dir) // it is made for the first subagent
		for _, entry := range entries {
			if file, isTranscript := follow.Stat(filepath.Join(dir, entry.Name())); isTranscript {
				files = append(files, file)
			}
		}
	}
	slices.SortFunc(files, func(a, b follow.File) int { return b.Modified.Compare(a.Modified) })
	return files[:min(len(files), maxSubagentFiles)]
}

// askerOf names the subagent that makes a request, or returns "" if Claude itself does.
func (f *callFinder) askerOf(request hook.Call) string {
	if request.Subagent == "" {
		return ""
	}
	for _, task := range f.saved.Tasks {
		if task.ID == request.Subagent {
			return task.Name
		}
	}
	var about struct{ Description, AgentType string }
	for _, dir := range f.subagentDirs() {
		data, _ := os.ReadFile(filepath.Join(dir, subagentFilePrefix+filepath.Base(string(request.Subagent))+".meta.json"))
		_ = json.Unmarshal(data, &about) // it is in one of them, or not written yet
	}
	return cmp.Or(about.Description, about.AgentType, request.SubagentType, string(request.Subagent))
}
