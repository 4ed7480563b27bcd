package transcript

import (
	"cmp"
	"strings"
	"time"
	"unicode/utf8"
)

// Role says who wrote an entry.
type Role string

// The roles of an entry.
const (
	RoleUser      Role = "user"
	RoleAssistant Role = "assistant"
	RoleTool      Role = "tool"
	RoleSystem    Role = "system" // what the agent did itself
)

// The most that an entry keeps of a text, and of a tool's input or output, in bytes.
const (
	maxEntryText = 256 << 10
	maxToolText  = 2 << 10
)

// CutMark ends a text of which an entry keeps only the start.
const CutMark = "… [cut]"

// Entry is a record as a reader sees it. Its field tags are part of the stream's format.
type Entry struct {
	ID ID `json:"id"`
	// Parent is the entry before this one on the path.
	Parent ID        `json:"parentId,omitempty"`
	Time   time.Time `json:"time,omitzero"`
	Role   Role      `json:"role"`
	Text   string    `json:"text"`
	Tools  []Tool    `json:"tools,omitempty"`
	Error  bool      `json:"error,omitempty"`
}

// Tool is a call in an assistant's entry, or its result in a tool's.
type Tool struct {
	ID     string `json:"id"`
	Name   string `json:"name,omitempty"`
	Input  string `json:"input,omitempty"`
	Output string `json:"output,omitempty"`
	Error  bool   `json:"error,omitempty"`
}

// role is empty for a record that makes no entry.
func (r Record) role() Role {
	switch r.Kind {
	case KindPrompt, KindAbsorbed:
		if r.Origin == OriginHuman {
			return RoleUser
		}
		return RoleSystem
	case KindReply, KindError:
		if r.Text == "" && r.Calls == nil {
			return ""
		}
		return RoleAssistant
	case KindToolResult:
		return RoleTool
	case KindCommand, KindCompacted, KindInterrupt, KindRejected:
		return RoleSystem
	default:
		return ""
	}
}

// fixedTexts are shown for the kinds of record that have no text of their own.
var fixedTexts = map[Kind]string{ //nolint:exhaustive // the other kinds bring their own text
	KindCompacted: "Conversation compacted",
	KindInterrupt: "Interrupted",
	KindRejected:  "A Stop hook sent Claude back to work",
}

// Entry returns what a reader sees of a record on the path. It holds on to no long text of r's.
func (r Record) Entry(parent ID) Entry {
	e := Entry{
		ID:     r.ID,
		Parent: parent,
		Time:   r.Time.UTC(),
		Role:   r.role(),
		Text:   clip(cmp.Or(r.Text, fixedTexts[r.Kind]), maxEntryText),
		Error:  r.Kind == KindError,
	}
	for _, call := range r.Calls {
		e.Tools = append(e.Tools, Tool{
			ID:    call.ID,
			Name:  call.Name,
			Input: clip(string(call.Input[:min(len(call.Input), maxToolText+1)]), maxToolText),
		})
	}
	for _, result := range r.Results {
		e.Tools = append(e.Tools, Tool{
			ID:     result.Call,
			Output: clip(result.Text(), maxToolText),
			Error:  result.Failed,
		})
	}
	return e
}

// clip returns a copy of text, cut between two characters if it is longer than limit.
func clip(text string, limit int) string {
	if len(text) <= limit {
		return strings.Clone(text)
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit] + CutMark
}
