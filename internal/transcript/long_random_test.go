package transcript

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

// lineMaker makes random lines of the shapes that Claude Code writes, with their members in any order.
type lineMaker struct{ *rand.Rand }

func (m lineMaker) oneOf(choices ...string) string { return choices[m.IntN(len(choices))] }

// text is a JSON string. One in four is longer than the buffers through which it is read.
func (m lineMaker) text() string {
	var text strings.Builder
	text.WriteString(m.oneOf("", "", "[lark:k3f9x2] ", "<think>hm</think>", `<pasted_content id=\"1\">\n`, "<system-reminder>x</system-reminder>"))
	for range m.IntN([]int{3, 100, 100, 12_000}[m.IntN(4)]) {
		text.WriteString(m.oneOf("a", "word ", "读", "😀", "\u2028", `\n`, `\"`, `\\`, `\/`, `\\u0041`, `\u001b`, `\u0000`, `\ud83d\ude00`, `\ud83d `, "}", "]", ","))
	}
	return `"` + text.String() + `"`
}

func (m lineMaker) object(members ...string) string {
	m.Shuffle(len(members), func(i, j int) { members[i], members[j] = members[j], members[i] })
	return "{" + strings.Join(members, m.oneOf(",", ", ")) + "}"
}

func (m lineMaker) list(most int, element func() string) string {
	elements := make([]string, m.IntN(most+1))
	for i := range elements {
		elements[i] = element()
	}
	return "[" + strings.Join(elements, ",") + "]"
}

// value is what a tool may take or report. It uses the names that mean something elsewhere in a line.
func (m lineMaker) value() string {
	switch m.IntN(8) {
	case 0:
		return m.list(4, m.value)
	case 1:
		return m.object(`"text":`+m.value(), `"content":`+m.value(), `"input":`+m.value())
	case 2:
		members := make([]string, m.IntN(300))
		for i := range members {
			members[i] = fmt.Sprintf(`"file%d":%d`, i, i)
		}
		return m.object(members...)
	case 3:
		return m.oneOf("null", "true", "-1.5e3", "[]", "{}")
	}
	return m.text()
}

func (m lineMaker) block() string {
	switch m.IntN(6) {
	case 0:
		return m.object(`"type":"tool_use"`, `"id":"t1"`, `"name":"Write"`, `"input":`+m.object(`"x":`+m.value(), `"y":`+m.value()))
	case 1:
		return m.object(`"type":"tool_result"`, `"tool_use_id":"t1"`, `"content":`+m.text(), `"is_error":`+m.oneOf("true", "false"))
	case 2:
		return m.object(`"type":"image"`, `"source":`+m.value())
	}
	return m.object(`"type":"text"`, `"text":`+m.text())
}

func (m lineMaker) content() string {
	if m.IntN(3) == 0 {
		return m.text()
	}
	return m.list(4, m.block)
}

func (m lineMaker) line() string {
	members := []string{`"uuid":"u2"`, `"parentUuid":"u1"`, `"timestamp":"2026-01-02T03:04:05Z"`, `"other":` + m.value()}
	switch m.IntN(5) {
	case 0:
		members = append(members, `"type":"attachment"`, `"attachment":`+m.object(`"type":"queued_command"`, `"prompt":`+m.content()))
	case 1:
		members = append(members, `"type":"queue-operation"`, `"operation":"enqueue"`, `"content":`+m.content())
	case 2:
		report := m.object(`"stdout":`+m.value(), `"files":`+m.value(), `"backgroundTaskId":"b1"`)
		members = append(members, `"type":"user"`, `"message":`+m.object(`"content":`+m.content()), `"toolUseResult":`+report)
	default:
		members = append(members, `"type":"assistant"`, `"message":`+m.object(`"id":"m1"`, `"content":`+m.content()))
	}
	return m.object(members...) + "\n"
}

func TestRandomLinesDecodeAlikeWhenTheyAreTakenForLongOnes(t *testing.T) {
	for seed := range uint64(400) {
		line := []byte(lineMaker{rand.New(rand.NewPCG(seed, 0))}.line())
		want, wantErr := Decode(line)
		skimmed, skimmedErr := DecodeLong(section(line), Skimmed, false)
		whole, wholeErr := decodeLong(section(line), tightLimits, Whole, false)
		if wantErr != nil || skimmedErr != nil || wholeErr != nil {
			t.Fatalf("seed %d: %v; skimmed: %v; whole: %v", seed, wantErr, skimmedErr, wholeErr)
		}
		if skimmed.Entry("").Text != want.Entry("").Text {
			t.Errorf("seed %d: skimmed, it shows %.200q, want %.200q", seed, skimmed.Text, want.Text)
		}
		if !reflect.DeepEqual(wholeParts(whole), wholeParts(want)) {
			t.Errorf("seed %d gives %.200v\nwant %.200v", seed, whole, want)
		}
	}
}
