package selftest

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/botmux/botmux/internal/sandbox/model"
)

// What the person writes.
const (
	shortPrompt   = "Hello, 你好"
	endlessPrompt = "Think until you are stopped"
	memoryPrompt  = "What do you remember?"
)

// tallPrompt has more lines than the agent's pane has rows.
var tallPrompt = numberedLines(80)

func numberedLines(count int) string {
	lines := make([]string, count)
	for i := range lines {
		lines[i] = fmt.Sprintf("Line %d of a tall message, 第 %[1]d 行", i+1)
	}
	return strings.Join(lines, "\n")
}

// What the model answers.
const (
	shortAnswer    = "The short message arrived whole"
	tallAnswer     = "The tall message arrived whole"
	approvalAnswer = "The tool has ended"
	emptyAnswer    = "Nothing came before this message"
)

// request is a prompt to which the model replies with a call that needs a permission.
type request struct {
	prompt string
	call   model.Reply
	// kind is a word for the call, and shown is what its card must have.
	kind, shown string
	// file is what the call makes, as a path from the workdir.
	file string
}

func requestToCreate(prompt, file string) request {
	command := "touch " + file
	return request{prompt: prompt, call: model.Bash(command), kind: "command", shown: command, file: file}
}

var (
	commandRequest = requestToCreate("Create a file", "approved")
	crashRequest   = requestToCreate("Create another file", "outlived")
	// Codex asks about a patch only if that reaches outside the workdir.
	patchRequest = request{
		prompt: "Patch a file",
		call:   model.Patch("*** Begin Patch\n*** Add File: ../patched\n+a line of the patch\n*** End Patch"),
		kind:   "patch",
		shown:  "a line of the patch",
		file:   "../patched",
	}
)

// script is the model of the self-test. It gives an expected answer only to a prompt that arrived as it was sent.
type script struct {
	// isThinking is true while the agent waits for the answer to endlessPrompt.
	isThinking atomic.Bool
	// crashRuns counts how often the prompt of crashRequest has arrived.
	crashRuns atomic.Int32
}

func (s *script) reply(r model.Request) model.Reply {
	asks := func(prompt string) bool { return strings.Count(r.Prompt(), prompt) == 1 }
	switch {
	case asks(shortPrompt):
		return model.Reply{Text: shortAnswer}
	case asks(tallPrompt):
		return model.Reply{Text: tallAnswer}
	case asks(commandRequest.prompt) && r.Step == 0:
		return commandRequest.call
	case asks(patchRequest.prompt) && r.Step == 0:
		return patchRequest.call
	case asks(crashRequest.prompt) && r.Step == 0:
		s.crashRuns.Add(1)
		return crashRequest.call
	case len(r.Results) > 0:
		return model.Reply{Text: approvalAnswer}
	case asks(endlessPrompt):
		s.isThinking.Store(true)
		<-r.Done
		s.isThinking.Store(false)
		return model.Reply{}
	case asks(memoryPrompt) && !strings.Contains(r.Everything, shortPrompt):
		return model.Reply{Text: emptyAnswer}
	}
	return model.Reply{Text: fmt.Sprintf("The model did not expect these prompts: %.200q", slices.Concat(r.History, r.Prompts))}
}
