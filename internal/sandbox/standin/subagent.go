package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/uuid"
)

const (
	subagentType       = "general-purpose"
	notificationPrefix = "<task-notification>"
)

// subagent works in the background, with a transcript of its own.
type subagent struct {
	id string
	// call is the tool call that launched it.
	call block
	// leaf is the uuid of its last record.
	leaf string
}

// launch starts a subagent, and returns the call's result with Claude Code's own account of it.
func (s *standin) launch(call block) (result block, report record) {
	const idLength = 16
	id := "a" + strings.ReplaceAll(uuid.NewString(), "-", "")[:idLength]
	a := &subagent{id: id, call: call}
	s.subagents = append(s.subagents, a)
	s.writeMeta(a)
	go s.runSubagent(a)
	result = block{Type: "tool_result", Call: call.ID, Content: "Async agent launched successfully."}
	return result, record{"isAsync": true, "status": "async_launched", "agentId": id, "description": call.Input.Description}
}

// subagentFile is below the current session. A subagent outlives /clear, and what it has written by then stays behind.
func (s *session) subagentFile(a *subagent, extension string) string {
	return filepath.Join(s.projectDir, s.id, "subagents", "agent-"+a.id+extension)
}

func (s *session) writeMeta(a *subagent) {
	meta, err := json.Marshal(record{"agentType": subagentType, "description": a.call.Input.Description, "toolUseId": a.call.ID})
	must(err)
	path := s.subagentFile(a, ".meta.json")
	must(os.MkdirAll(filepath.Dir(path), 0o700))
	must(os.WriteFile(path, meta, 0o600))
}

// runSubagent asks the model until it calls no more tools, and then tells the main agent.
func (s *standin) runSubagent(a *subagent) {
	s.Lock()
	defer s.Unlock()
	var context []message
	var lastWords string
	input := []block{{Type: "text", Text: a.call.Input.Prompt}}
	for len(input) > 0 {
		s.addToSubagent(a, "user", record{"message": message{"user", input}})
		context = append(context, message{"user", input})
		reply, stop := s.askModel(context)
		context = append(context, message{"assistant", reply})
		input = nil
		for _, b := range reply {
			s.addToSubagent(a, "assistant", replyRecord("scripted", stop, b))
			if b.Type != "tool_use" {
				lastWords = b.Text
				continue
			}
			input = append(input, s.resultOf(b, s.askPermission(b.Input.Command, true)))
		}
	}
	s.subagents = slices.DeleteFunc(s.subagents, func(other *subagent) bool { return other == a })
	s.notify(a.notification(lastWords))
	s.show()
}

func (s *session) addToSubagent(a *subagent, kind string, r record) {
	a.leaf = s.link(r, kind, a.leaf)
	r["isSidechain"] = true
	r["agentId"] = a.id
	s.append(s.subagentFile(a, ".jsonl"), r)
}

func (a *subagent) notification(result string) string {
	return fmt.Sprintf("%s\n<task-id>%s</task-id>\n<tool-use-id>%s</tool-use-id>\n<status>completed</status>\n"+
		"<summary>Agent %q finished</summary>\n<result>%s</result>\n</task-notification>",
		notificationPrefix, a.id, a.call.ID, a.call.Input.Description, result)
}

// notify queues a notification for the main agent. Unlike a prompt, it is recorded as queued even if that is idle.
func (s *standin) notify(text string) {
	s.noteQueue("enqueue", text)
	s.queue = append(s.queue, text)
	s.startWork("queued")
}

func isNotification(text string) bool { return strings.HasPrefix(text, notificationPrefix) }

// forModel is a prompt or a notification as the model gets it.
func forModel(text string) block {
	if isNotification(text) {
		text = "<system-reminder>\n" + text + "\n</system-reminder>"
	}
	return block{Type: "text", Text: text}
}
