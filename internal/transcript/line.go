package transcript

import (
	"encoding/json"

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
	if err := parseAll(data); err == nil {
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
