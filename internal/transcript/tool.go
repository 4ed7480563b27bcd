package transcript

import (
	"encoding/json"
	"slices"

	fastjson "github.com/goccy/go-json"
)

// ToolCall is the model's request to run a tool.
type ToolCall struct {
	ID    string
	Name  string
	Input json.RawMessage

	abridgedInput json.RawMessage // nil unless Input is long
}

// decodeInput decodes the input without copying all of a long one, whose strings are cut at some kilobytes.
// Of an input of another shape it decodes what it can.
func decodeInput[Fields any](call ToolCall, fields *Fields) {
	input := call.Input
	if call.abridgedInput != nil {
		input = call.abridgedInput
	}
	_ = fastjson.Unmarshal(input, fields)
}

// ToolResult is what one ToolCall returned.
type ToolResult struct {
	Call   string // the ID of the ToolCall
	Failed bool
	output json.RawMessage
}

// Declined is the text of a failed result whose call a person has refused, if the agent has no words for that.
const Declined = "Declined by the user"

// TextResult makes the result of a call from its text. It keeps a little more of that than an Entry shows.
func TextResult(call, text string, failed bool) ToolResult {
	output, _ := json.Marshal(clip(text, 2*maxToolText)) // every string has an encoding
	return ToolResult{Call: call, Failed: failed, output: output}
}

// Text is the result's text, without images. It is decoded on demand, since
// results are the bulk of a transcript and answers do not need them.
// Of a result in a long line, it is only the first kilobytes.
func (t ToolResult) Text() string {
	var c content
	if err := fastjson.Unmarshal(t.output, &c); err != nil {
		return ""
	}
	return c.text()
}

// OpenCallsAfter returns the tool calls that await their result after the next record. It does not modify open.
func OpenCallsAfter(open []ToolCall, r Record) []ToolCall {
	switch r.Kind {
	case KindReply:
		return slices.Concat(open, r.Calls)
	case KindToolResult:
		return without(open, func(call ToolCall) bool { return hasResultOf(r.Results, call) })
	case KindTurnEnd, KindInterrupt, KindError:
		return nil
	default:
		return open
	}
}

func hasResultOf(results []ToolResult, call ToolCall) bool {
	return slices.ContainsFunc(results, func(result ToolResult) bool { return result.Call == call.ID })
}
