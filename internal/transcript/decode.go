package transcript

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"time"

	fastjson "github.com/goccy/go-json"
)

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
	case l.isError():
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
