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
	shortPrompt    = "Hello, 你好"
	approvalPrompt = "Create a file"
	endlessPrompt  = "Think until you are stopped"
	memoryPrompt   = "What do you remember?"
)

// tallPrompt has more lines than Claude's pane has rows.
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
	approvalAnswer = "The command has ended"
	emptyAnswer    = "Nothing came before this message"

	createdFile   = "approved"
	createCommand = "touch " + createdFile
)

// script is the model of the self-test. It gives an expected answer only to a prompt that arrived as it was sent.
type script struct {
	// isThinking is true while Claude waits for the answer to endlessPrompt.
	isThinking atomic.Bool
}

func (s *script) reply(r model.Request) model.Reply {
	asks := func(prompt string) bool { return strings.Count(r.Prompt(), prompt) == 1 }
	switch {
	case asks(shortPrompt):
		return model.Reply{Text: shortAnswer}
	case asks(tallPrompt):
		return model.Reply{Text: tallAnswer}
	case asks(approvalPrompt) && r.Step == 0:
		return model.Bash(createCommand)
	case asks(approvalPrompt):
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
