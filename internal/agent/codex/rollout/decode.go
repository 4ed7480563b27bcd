package rollout

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"
)

// Decode reads one line. A line of a type that it does not know is of KindOther.
func Decode(line []byte) (Record, error) {
	var envelope struct {
		Timestamp time.Time
		Type      string
		Payload   json.RawMessage
	}
	if err := json.Unmarshal(line, &envelope); err != nil {
		return Record{}, err
	}

	var record Record
	var err error
	switch envelope.Type {
	case "session_meta":
		record, err = decodeThread(envelope.Payload)
	case "event_msg":
		record, err = decodeEvent(envelope.Payload)
	}
	record.Time = envelope.Timestamp
	return record, err
}

func decodeThread(payload json.RawMessage) (Record, error) {
	var thread struct{ ID ThreadID }
	err := json.Unmarshal(payload, &thread)
	return Record{Kind: KindThread, Thread: thread.ID}, err
}

// event has the fields of all the events that botmux reads.
type event struct {
	Type        string
	Turn        TurnID `json:"turn_id"`
	Attribution struct {
		Trigger Trigger `json:"turn_trigger"`
	} `json:"turn_attribution"`
	Item     item
	Settings struct{ Model string } `json:"thread_settings"`
	Info     struct {
		LastUsage struct {
			Tokens int `json:"total_tokens"`
		} `json:"last_token_usage"`
	}
	Limits struct{ Primary, Secondary Window } `json:"rate_limits"`
	Answer string                              `json:"last_agent_message"`
	Error  *turnError
}

func decodeEvent(payload json.RawMessage) (Record, error) {
	var e event
	err := json.Unmarshal(payload, &e)
	record := e.record()
	if record.Kind == KindOther && e.Type != "" {
		return Record{}, nil // an event that we do not know may use the same names in another way
	}
	record.Turn = e.Turn
	return record, err
}

func (e event) record() Record {
	switch e.Type {
	case "task_started":
		return Record{Kind: KindTurnStart, Trigger: e.Attribution.Trigger}
	case "thread_settings_applied":
		return Record{Kind: KindSettings, Model: e.Settings.Model}
	case "item_completed":
		record := e.Item.record()
		record.Item = e.Item.ID
		return record
	case "token_count":
		return Record{Kind: KindTokens, Tokens: e.Info.LastUsage.Tokens, Windows: []Window{e.Limits.Primary, e.Limits.Secondary}}
	case "task_complete":
		if e.Error != nil {
			return Record{Kind: KindTurnEnd, Text: e.Error.Message, Failure: e.Error.failure()}
		}
		return Record{Kind: KindTurnEnd, Text: e.Answer}
	case "turn_aborted":
		return Record{Kind: KindInterrupt}
	}
	return Record{}
}

type turnError struct {
	Message string
	// Info is a code, or an object whose one key is the code.
	Info json.RawMessage `json:"codex_error_info"`
}

func (e turnError) failure() Failure {
	var withDetails map[ErrorCode]struct {
		Status int `json:"http_status_code"`
	}
	_ = json.Unmarshal(e.Info, &withDetails) // a bare code leaves it empty
	for code, details := range withDetails {
		return Failure{Code: code, Status: details.Status}
	}
	var code ErrorCode
	_ = json.Unmarshal(e.Info, &code) // an error with no code is still an error
	return Failure{Code: cmp.Or(code, CodeOther)}
}

// item has the fields of all the items that botmux reads.
type item struct {
	Type    string
	ID      ItemID
	Client  ClientID `json:"client_id"`
	Content json.RawMessage
	Text    string
	// Phase and Delivery are of the model's text.
	Phase, Delivery string

	Command      []string
	Changes      map[string]json.RawMessage
	Server, Tool string
	Query, Path  string
	Subagent     string `json:"agent_path"`
}

func (i item) record() Record {
	switch i.Type {
	case "UserMessage":
		return Record{Kind: KindPrompt, Client: i.Client, Text: i.contentText()}
	case "AgentMessage":
		if i.Delivery == "async" {
			return Record{Kind: KindMessage, Text: i.contentText()}
		}
		return Record{Kind: KindText, Text: i.contentText(), IsCommentary: i.Phase == "commentary"}
	case "Plan":
		return Record{Kind: KindPlan, Text: i.Text}
	case "Reasoning":
		return Record{Kind: KindReasoning}
	case "HookPrompt":
		return Record{Kind: KindSentBack}
	case "ContextCompaction":
		return Record{Kind: KindCompacted}
	case "CommandExecution":
		return step("Run", Script(i.Command))
	case "FileChange":
		return step("Edit", strings.Join(slices.Sorted(maps.Keys(i.Changes)), ", "))
	case "McpToolCall", "DynamicToolCall", "CollabAgentToolCall":
		return step(i.Server, i.Tool)
	case "WebSearch":
		return step("Search", i.Query)
	case "ImageView":
		return step("View", i.Path)
	case "SubAgentActivity":
		return step("Subagent", i.Subagent)
	}
	return Record{}
}

func step(action, subject string) Record {
	return Record{Kind: KindStep, Text: strings.TrimSpace(action + " " + subject)}
}

// contentText joins the parts of a message that are text.
func (i item) contentText() string {
	var parts []struct{ Text string }
	_ = json.Unmarshal(i.Content, &parts) // what is no list of parts has no text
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
