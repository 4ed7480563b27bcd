package aged

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/botmux/botmux/internal/transcript"
	"github.com/botmux/botmux/internal/transcript/follow"
)

// LongLine is a kind of transcript line that can be very long.
type LongLine struct {
	What string
	// fields are those of the line, with a %s for the part that is long. That part repeats piece.
	fields, piece string
}

// code is a piece of a JSON string, with escapes and characters of several bytes.
const code = `\tif err := load(path); err != nil {\n\t\treturn fmt.Errorf(\"读取 %s: %w\", path, err)\n\t}\n`

// LongLines are the kinds.
var LongLines = []LongLine{
	{"a tool's result", `"type":"user","message":{"content":[{"type":"tool_result","content":"%s","tool_use_id":"t1"}]}`, code},
	{"an image", `"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"t1","content":[{"type":"image","source":{"data":"%s"}}]}]}`, "QUJD"},
	{"a patch of short lines", `"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"t1","content":"ok"}]},` +
		`"toolUseResult":{"structuredPatch":[{"lines":[%s""]}]}`, `"+` + code + `",`},
	{"a report of many keys", `"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"t1","content":"ok"}]},` +
		`"toolUseResult":{"files":{%s"":""}}`, `"a.go":"` + code + `",`},
	{"a tool's input", `"type":"assistant","message":{"content":[{"type":"tool_use","id":"t1","name":"Write","input":{"file_path":"a.go","content":"%s"}}]}`, code},
	{"a pasted prompt", `"type":"user","origin":{"kind":"human"},"message":{"content":"Read <pasted_content id=\"1\">\n%s\n</pasted_content id=\"1\">"}`, code},
	{"the model's text before a tool call", `"type":"assistant","message":{"stop_reason":"tool_use","content":[{"type":"text","text":"%s"}]}`, code},
}

// Answer is the kind that is posted whole.
var Answer = LongLine{"an answer", `"type":"assistant","message":{"stop_reason":"end_turn","content":[{"type":"text","text":"%s"}]}`, code}

// ManyBlocks is a kind that costs more than the others, since a record is made of all the blocks of its line.
var ManyBlocks = LongLine{"a message of many short blocks", `"type":"assistant","message":{"stop_reason":"tool_use","content":[%s{}]}`,
	`{"type":"text","text":"` + code + `"},`}

// LastWords are the answer of each turn with a long line.
const LastWords = "That was a long one."

// Turn returns the lines of a turn that follows the record parent, and has one line of about the given size.
func (l LongLine) Turn(parent transcript.ID, size int) (lines []byte) {
	for _, fields := range []string{
		`"type":"user","origin":{"kind":"human"},"message":{"content":"Look at this"}`,
		fmt.Sprintf(l.fields, strings.Repeat(l.piece, size/len(l.piece))),
		`"type":"assistant","message":{"stop_reason":"end_turn","content":[{"type":"text","text":"` + LastWords + `"}]}`,
		`"type":"system","subtype":"turn_duration"`,
	} {
		id := transcript.ID(rand.Text())
		lines = fmt.Appendf(lines, `{"parentUuid":%q,%s,"uuid":%q,"timestamp":%q}`+"\n", parent, fields, id, time.Now().Format(time.RFC3339Nano))
		parent = id
	}
	return lines
}

// AppendTurn adds such a turn to the end of a transcript.
func (l LongLine) AppendTurn(path string, size int) error {
	var last transcript.ID
	_, err := follow.Skim(path, 0, func(r transcript.Record) bool {
		if r.ID != "" {
			last = r.ID
		}
		return true
	})
	if err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(l.Turn(last, size))
	return errors.Join(err, file.Close())
}
