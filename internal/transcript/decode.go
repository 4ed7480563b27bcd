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
	DisplayOnly   bool   `json:"isVisibleInTranscriptOnly"`
	Origin        origin `json:"origin"`
	Source        string `json:"promptSource"`
	TurnOrigin    string `json:"turnOrigin"`
	ScheduledTask string `json:"scheduledTaskId"`
	WokenBy       string `json:"wakeupSource"`
	Compaction    struct {
		Kept struct {
			Tail ID `json:"tailUuid"`
		} `json:"preservedSegment"`
	} `json:"compactMetadata"`
	Message struct {
		messageInfo
		Content content `json:"content"`
	} `json:"message"`
	Attachment struct {
		Type   string          `json:"type"`
		Prompt content         `json:"prompt"`
		Mode   string          `json:"commandMode"`
		Meta   bool            `json:"isMeta"`
		Origin origin          `json:"origin"`
		Armed  json.RawMessage `json:"otherArmed"`
		Jobs   json.RawMessage `json:"tasks"`
		Wakeup json.RawMessage `json:"wakeup"`
	} `json:"attachment"`
	Operation string  `json:"operation"`
	Content   content `json:"content"`
	Prevented bool    `json:"preventContinuation"`
	apiError
}

// messageInfo is all of a message but its content.
type messageInfo struct {
	ID         string `json:"id"`
	Model      string `json:"model"`
	StopReason string `json:"stop_reason"`
	Usage      usage  `json:"usage"`
}

// usage counts the tokens of one call to the model. They are not integers for every gateway.
type usage struct {
	Input        float64 `json:"input_tokens"`
	CacheWritten float64 `json:"cache_creation_input_tokens"`
	CacheRead    float64 `json:"cache_read_input_tokens"`
	Output       float64 `json:"output_tokens"`
}

func (u usage) total() int { return int(u.Input + u.CacheWritten + u.CacheRead + u.Output) }

// origin says who sent a prompt. Older versions leave it out for a person's.
type origin struct {
	Kind string `json:"kind"`
}

// reportingLine is a line with the report of the tool whose result it holds.
type reportingLine struct {
	line
	Report toolReport `json:"toolUseResult"`
}

// parse reads as much of a line as has the shape that we know.
func (l *reportingLine) parse(data []byte) error {
	parseAll := l.parseSmall
	if len(data) >= bulkyLine {
		parseAll = l.parseBulky
	}
	if parseAll(data) == nil {
		return nil
	}
	// Each tool shapes its report as it likes, and that of a failed one is a string.
	// A bulky line also gets here if its message is a bare string. That is no tool's result, and has no report.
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

// bulkyLine is the size from which a line is most likely a tool's result, and worth parseBulky.
const bulkyLine = 4 << 10

func (l *reportingLine) parseSmall(data []byte) error { return fastjson.UnmarshalOf(data, l) }

// parseBulky takes only a message that is a list of blocks. A plain slice is
// decoded in one pass over the text, while the type content needs two and a copy.
func (l *reportingLine) parseBulky(data []byte) error {
	var bulky struct {
		reportingLine
		Message struct {
			messageInfo
			Content []block `json:"content"`
		} `json:"message"`
	}
	if err := fastjson.UnmarshalOf(data, &bulky); err != nil {
		return err
	}
	*l = bulky.reportingLine
	l.Message.messageInfo = bulky.Message.messageInfo
	l.Message.Content = bulky.Message.Content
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

	// abridgedInput is set if Input is long.
	abridgedInput json.RawMessage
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

const byteOrderMark = "\ufeff"

// Decode classifies one line. It keeps no reference to data.
// It goes by the top-level type and not by the message's role, since Claude's request logs have a role too.
func Decode(data []byte) (Record, error) { return decode(data, false) }

// DecodeWithSubagents is Decode for a file that may be a subagent's, whose lines Decode passes over.
func DecodeWithSubagents(data []byte) (Record, error) { return decode(data, true) }

func decode(data []byte, withSubagents bool) (Record, error) {
	var l reportingLine
	if err := l.parse(bytes.TrimPrefix(data, []byte(byteOrderMark))); err != nil {
		return Record{}, fmt.Errorf("not a transcript record: %w", err)
	}
	return l.record(withSubagents), nil
}

func (l *reportingLine) record(withSubagents bool) Record {
	if l.Sidechain && !withSubagents {
		return Record{}
	}
	var r Record
	switch l.Type {
	case "user":
		r = l.user()
		if r.Kind == KindToolResult {
			r.tasks = l.Report.taskChange()
			r.schedule = l.Report.scheduleNews()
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
	// A summary of only the older turns names the last of those as its logical parent, though Claude keeps the rest.
	r.Parent = cmp.Or(l.ParentUUID, l.Compaction.Kept.Tail, l.LogicalParent)
	if l.Timestamp != "" {
		r.Time, _ = time.Parse(time.RFC3339, l.Timestamp) // a time that cannot be read stays zero
	}
	return r
}

func (l *line) assistant() Record {
	r := Record{Kind: KindReply, Text: l.Message.Content.text(), message: l.Message.ID}
	switch {
	case l.IsAPIError || l.Error == "rate_limit" || l.Status == statusTooManyRequests:
		return Record{Kind: KindError, Text: r.Text, Failure: l.classify(r.Text)}
	case l.Message.Model == "<synthetic>":
		return Record{Kind: KindSynthetic}
	}
	for _, b := range l.Message.Content {
		if b.Type == "tool_use" {
			r.Calls = append(r.Calls, ToolCall{ID: b.ID, Name: b.Name, Input: b.Input, abridgedInput: b.abridgedInput})
		}
	}
	r.Usage = Usage{Model: l.Message.Model, Tokens: l.Message.Usage.total()}
	leadsToTool := r.Calls != nil || l.Message.StopReason == "tool_use"
	r.Final = !leadsToTool && l.Message.StopReason != "refusal"
	if leadsToTool {
		r.Text = afterReasoning(r.Text)
	} else {
		r.Text = WithoutReasoning(r.Text)
	}
	return r
}

func (l *line) system() Record {
	text := l.Content.text()
	switch l.Subtype {
	case "turn_duration":
		return Record{Kind: KindTurnEnd}
	case "compact_boundary":
		return Record{Kind: KindCompacted}
	case "scheduled_task_fire":
		return Record{schedule: &scheduleNews{isFiring: true}}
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
		if unknownCommand.MatchString(text) {
			return Record{Kind: KindPrinted, Text: text}
		}
		if strings.Contains(text, "set to continue automatically") {
			return Record{Kind: KindResumeArmed}
		}
	}
	return Record{}
}

func (l *line) attachment() Record {
	switch l.Attachment.Type {
	case "queued_command":
		return l.absorbedInput()
	case "session_cron_carry":
		news := scheduleNews{carried: &carriedTimers{HasWakeup: l.Attachment.Wakeup != nil}}
		_ = fastjson.Unmarshal(l.Attachment.Armed, &news.made) // a list of another shape carries none
		_ = fastjson.Unmarshal(l.Attachment.Jobs, &news.carried.Jobs)
		return Record{schedule: &news}
	}
	return Record{}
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

// unknownCommand is what Claude says to a command that it does not have. An older one writes it as the user's.
var unknownCommand = regexp.MustCompile(`^Unknown command: /\S+(\. Did you mean .*)?$`)

var colours = regexp.MustCompile(`\x1b\[[0-9;]*m`)

func localCommand(text string) Record {
	if strings.HasPrefix(text, "<command-name>") {
		return Record{Kind: KindCommand, Text: element(text, "command-name")}
	}
	printed := element(text, "local-command-stdout") + element(text, "local-command-stderr")
	printed = strings.TrimSpace(colours.ReplaceAllString(printed, ""))
	return Record{Kind: KindPrinted, Text: printed, tasks: forkedSkill(text)}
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
	var plain strings.Builder // a paste can be very long, and is copied only once
	plain.Grow(len(text))
	for {
		wrapper := pasteWrapper.FindStringIndex(text)
		if wrapper == nil {
			writeUnescaped(&plain, text)
			return strings.TrimSpace(plain.String())
		}
		writeUnescaped(&plain, text[:wrapper[0]])
		text = text[wrapper[1]:]
	}
}

func writeUnescaped(to *strings.Builder, text string) {
	_, _ = pasteEscapes.WriteString(to, text) // a Builder does not fail
}
