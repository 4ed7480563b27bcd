package transcript

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	fastjson "github.com/goccy/go-json"
)

// link holds the fields that any line may have, whatever its type: they place it in the parent graph.
type link struct {
	Type       string `json:"type"`
	UUID       ID     `json:"uuid"`
	ParentUUID ID     `json:"parentUuid"`
	Sidechain  bool   `json:"isSidechain"`
}

// line holds the fields that botmux reads, from all types of line.
type line struct {
	link
	Subtype       string `json:"subtype"`
	LogicalParent ID     `json:"logicalParentUuid"`
	Timestamp     string `json:"timestamp"`
	Meta          bool   `json:"isMeta"`
	Summary       bool   `json:"isCompactSummary"`
	Origin        struct {
		Kind string `json:"kind"`
	} `json:"origin"`
	Message struct {
		Model      string  `json:"model"`
		StopReason string  `json:"stop_reason"`
		Content    content `json:"content"`
	} `json:"message"`
	Attachment struct {
		Type   string  `json:"type"`
		Prompt content `json:"prompt"`
		Mode   string  `json:"commandMode"`
	} `json:"attachment"`
	Operation string  `json:"operation"`
	Content   content `json:"content"`
	Prevented bool    `json:"preventContinuation"`
	apiError
}

// reportingLine is a line with the report of the tool whose result it holds.
type reportingLine struct {
	line
	Report toolReport `json:"toolUseResult"`
}

// parse reads as much of a line as has the shape that we know.
func (l *reportingLine) parse(data []byte) error {
	if fastjson.UnmarshalOf(data, l) == nil {
		return nil
	}
	// Each tool shapes its report as it likes. That of a failed one is a string.
	*l = reportingLine{}
	err := fastjson.UnmarshalOf(data, &l.line)
	if err == nil {
		return nil
	}
	// Other types of line may use our field names for values of another shape. Then their link is enough.
	*l = reportingLine{}
	linkErr := fastjson.UnmarshalOf(data, &l.link)
	if linkErr != nil || l.Type == "user" || l.Type == "assistant" {
		return err
	}
	return nil
}

// block is one part of a message's content: text, an image, a tool call or a tool's result.
type block struct {
	Type    string          `json:"type"`
	Text    string          `json:"text"`
	ID      string          `json:"id"`
	Name    string          `json:"name"`
	Input   json.RawMessage `json:"input"`
	Call    string          `json:"tool_use_id"`
	Output  json.RawMessage `json:"content"`
	IsError bool            `json:"is_error"`
}

// content is written either as a list of blocks or as a bare string.
type content []block

func (c *content) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte(`"`)) {
		*c = content{{Type: "text"}}
		return fastjson.Unmarshal(data, &(*c)[0].Text)
	}
	return fastjson.Unmarshal(data, (*[]block)(c))
}

func (c content) hasImage() bool {
	return slices.ContainsFunc(c, func(b block) bool { return b.Type == "image" })
}

// text joins the text blocks that are not blank.
func (c content) text() string {
	var parts []string
	for _, b := range c {
		if b.Type == "text" && strings.TrimSpace(b.Text) != "" {
			parts = append(parts, b.Text)
		}
	}
	return strings.Join(parts, "\n\n")
}

// Decode classifies one line. It keeps no reference to data.
// It goes by the top-level type and not by the message's role, since Claude's request logs have a role too.
func Decode(data []byte) (Record, error) {
	var l reportingLine
	if err := l.parse(bytes.TrimPrefix(data, []byte("\ufeff"))); err != nil {
		return Record{}, fmt.Errorf("not a transcript record: %w", err)
	}
	if l.Sidechain {
		return Record{}, nil
	}
	var r Record
	switch l.Type {
	case "user":
		r = l.user()
		if r.Kind == KindToolResult {
			r.tasks = l.Report.taskChange()
		}
	case "assistant":
		r = l.assistant()
	case "system":
		r = l.system()
	case "attachment":
		r = l.attachment()
	case "queue-operation":
		r = l.queueOperation()
	}
	r.ID = l.UUID
	r.Parent = cmp.Or(l.ParentUUID, l.LogicalParent)
	if l.Timestamp != "" {
		r.Time, _ = time.Parse(time.RFC3339, l.Timestamp) // a time that cannot be read stays zero
	}
	return r, nil
}

// user classifies a line of type "user". Claude Code writes many of these itself.
func (l *line) user() Record {
	var results []ToolResult
	for _, b := range l.Message.Content {
		if b.Type == "tool_result" {
			results = append(results, ToolResult{Call: b.Call, Failed: b.IsError, output: b.Output})
		}
	}
	text := l.Message.Content.text()
	human := l.Origin.Kind == "human"
	switch {
	case !human && isInterruptMarker(text):
		return Record{Kind: KindInterrupt}
	case results != nil:
		return Record{Kind: KindToolResult, Results: results}
	case l.Origin.Kind == "auto-continuation":
		return Record{Kind: KindPrompt, Origin: OriginAuto, Text: text}
	case l.Origin.Kind == "task-notification", !human && strings.HasPrefix(text, taskNotification):
		return Record{Kind: KindPrompt, Origin: OriginTask, Text: text, tasks: notifiedEnd(text)}
	case l.Meta && strings.HasPrefix(text, "Stop hook feedback:"):
		return Record{Kind: KindRejected}
	case l.Meta, l.Summary:
		return Record{}
	case strings.HasPrefix(text, "<command-name>"), strings.HasPrefix(text, "<local-command-std"):
		return localCommand(text)
	case strings.HasPrefix(text, "<command-message>"): // a skill, which the model answers
		text = strings.TrimSpace(element(text, "command-name") + " " + element(text, "command-args"))
	case strings.HasPrefix(text, "<bash-input>"):
		text = "!" + element(text, "bash-input")
	case !human && isGenerated(text):
		return Record{}
	}
	if text == "" && !l.Message.Content.hasImage() {
		return Record{}
	}
	return Record{Kind: KindPrompt, Origin: OriginHuman, Text: unwrap(text)}
}

func (l *line) assistant() Record {
	r := Record{Kind: KindReply, Text: l.Message.Content.text()}
	switch {
	case l.IsAPIError || l.Error == "rate_limit" || l.Status == statusTooManyRequests:
		return Record{Kind: KindError, Text: r.Text, Failure: l.classify(r.Text)}
	case l.Message.Model == "<synthetic>":
		return Record{Kind: KindSynthetic}
	}
	for _, b := range l.Message.Content {
		if b.Type == "tool_use" {
			r.Calls = append(r.Calls, ToolCall{ID: b.ID, Name: b.Name, Input: b.Input})
		}
	}
	leadsToTool := r.Calls != nil || l.Message.StopReason == "tool_use"
	r.Final = !leadsToTool && l.Message.StopReason != "refusal"
	return r
}

func (l *line) system() Record {
	text := l.Content.text()
	switch l.Subtype {
	case "turn_duration":
		return Record{Kind: KindTurnEnd}
	case "compact_boundary":
		return Record{Kind: KindCompacted}
	case "agents_killed":
		return Record{tasks: &taskChange{endsAllSubagents: true}}
	case "local_command":
		return localCommand(text)
	case "informational":
		notice, prompt, quotesPrompt := strings.Cut(text, "\n\nOriginal prompt: ")
		if quotesPrompt && l.Prevented {
			_, reason, _ := strings.Cut(notice, "blocked by hook:")
			return Record{Kind: KindBlocked, Text: unwrap(prompt), Reason: strings.TrimSpace(reason)}
		}
		if strings.Contains(text, "set to continue automatically") {
			return Record{Kind: KindResumeArmed}
		}
	}
	return Record{}
}

func (l *line) attachment() Record {
	text := l.Attachment.Prompt.text()
	isQueuedInput := l.Attachment.Type == "queued_command" && l.Attachment.Mode != "task-notification"
	if !isQueuedInput || text == "" || isGenerated(text) {
		return Record{tasks: notifiedEnd(text)}
	}
	return Record{Kind: KindAbsorbed, Origin: OriginHuman, Text: unwrap(text)}
}

func (l *line) queueOperation() Record {
	switch l.Operation {
	case "enqueue":
		text := l.Content.text()
		return Record{Kind: KindEnqueued, Text: unwrap(text), tasks: notifiedEnd(text)}
	case "popAll":
		return Record{Kind: KindWithdrawn, Text: unwrap(l.Content.text())}
	}
	return Record{}
}

var colours = regexp.MustCompile(`\x1b\[[0-9;]*m`)

func localCommand(text string) Record {
	if strings.HasPrefix(text, "<command-name>") {
		return Record{Kind: KindCommand, Text: element(text, "command-name")}
	}
	printed := element(text, "local-command-stdout") + element(text, "local-command-stderr")
	printed = strings.TrimSpace(colours.ReplaceAllString(printed, ""))
	return Record{Kind: KindPrinted, Text: printed, tasks: forkedSkill(text)}
}

func isInterruptMarker(text string) bool {
	return text == "[Request interrupted by user]" || text == "[Request interrupted by user for tool use]"
}

var generatedPrefixes = []string{"<command-", "<local-command-", "<bash-std", taskNotification}

// isGenerated reports whether a text starts like those that Claude Code writes in the user's name.
func isGenerated(text string) bool {
	return slices.ContainsFunc(generatedPrefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// element returns the text between <name> and </name>.
func element(text, name string) string {
	_, rest, _ := strings.Cut(text, "<"+name+">")
	inner, _, _ := strings.Cut(rest, "</"+name+">")
	return inner
}

var (
	pasteWrapper = regexp.MustCompile(`<pasted_content id="[^"]*">\n|\n</pasted_content id="[^"]*">`)
	pasteEscapes = strings.NewReplacer(`<\pasted_content`, `<pasted_content`, `<\/pasted_content`, `</pasted_content`)
)

// unwrap undoes what Claude Code puts around a long paste.
func unwrap(text string) string {
	if !strings.Contains(text, "pasted_content") {
		return text
	}
	text = pasteWrapper.ReplaceAllString(text, "")
	return strings.TrimSpace(pasteEscapes.Replace(text))
}
