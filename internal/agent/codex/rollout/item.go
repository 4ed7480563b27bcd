package rollout

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// item has the fields of all the items that botmux reads.
type item struct {
	Type    string
	Client  ClientID `json:"client_id"`
	Content []part
	Text    string
	// Phase and Delivery are of the model's text.
	Phase, Delivery string

	// Status is of any step, and the fields after it are each of one type of step.
	Status status

	Command  []string
	Source   string
	Output   string `json:"aggregated_output"`
	ExitCode int    `json:"exit_code"`

	Changes        map[string]fileChange
	Stdout, Stderr string

	Server, Tool string
	Arguments    json.RawMessage
	Result       struct{ Content []part }
	ContentItems []part `json:"content_items"`
	Error        struct{ Message string }

	Query, Path string

	Subagent string `json:"agent_path"`
	Activity string `json:"kind"`
}

// part is a text or a picture in a message.
type part struct{ Text string }

func (i item) record() Record {
	switch i.Type {
	case "UserMessage":
		return Record{Kind: KindPrompt, Client: i.Client, Text: writtenByPerson(i.Client, i.Content)}
	case "AgentMessage":
		if i.Delivery == "async" {
			return Record{Kind: KindMessage, Text: textOf(i.Content)}
		}
		return Record{Kind: KindText, Text: textOf(i.Content), IsCommentary: i.Phase == "commentary"}
	case "Plan":
		return Record{Kind: KindPlan, Text: i.Text}
	case "Reasoning":
		return Record{Kind: KindReasoning}
	case "HookPrompt":
		return Record{Kind: KindSentBack}
	case "ContextCompaction":
		return Record{Kind: KindCompacted}
	case "CommandExecution":
		if i.Source == "user_shell" {
			return Record{Kind: KindShell, Text: Script(i.Command)}
		}
		return step("Run", Script(i.Command), i.commandCall())
	case "FileChange":
		paths := slices.Sorted(maps.Keys(i.Changes))
		return step("Edit", strings.Join(paths, ", "), i.patchCalls(paths)...)
	case "McpToolCall", "DynamicToolCall", "CollabAgentToolCall":
		return step(i.Server, i.Tool, i.toolCall())
	case "WebSearch":
		return step("Search", i.Query, i.call("web_search", arguments{Query: i.Query}))
	case "ImageView":
		return step("View", localPath(i.Path), i.call("view_image", arguments{Path: localPath(i.Path)}))
	case "SubAgentActivity":
		return step("Subagent", i.Subagent, i.call("subagent", arguments{Subject: i.Subagent + " " + i.Activity}))
	}
	return Record{}
}

func step(action, subject string, calls ...Call) Record {
	return Record{Kind: KindStep, Text: strings.TrimSpace(action + " " + subject), Calls: calls}
}

// textOf joins the parts of a message that are text.
func textOf(parts []part) string {
	var texts []string
	for _, part := range parts {
		if part.Text != "" {
			texts = append(texts, part.Text)
		}
	}
	return strings.Join(texts, "\n")
}

// Script returns a command without the shell that Codex runs it in.
func Script(argv []string) string {
	isInShell := len(argv) == 3 && (argv[1] == "-lc" || argv[1] == "-c")
	if isInShell {
		return argv[2]
	}
	return strings.Join(argv, " ")
}
