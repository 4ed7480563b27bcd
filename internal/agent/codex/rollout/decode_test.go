package rollout

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/botmux/botmux/internal/agent/codex/recordings"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/transcript"
)

func eventWith(payload string) string { return `{"type":"event_msg","payload":` + payload + "}\n" }

func lineOfItem(item string) string {
	return eventWith(`{"type":"item_completed","item":` + item + "}")
}

func lineOfPrompt(client ClientID, texts ...string) string {
	var parts []part
	for _, text := range texts {
		parts = append(parts, part{Text: text})
	}
	content, _ := json.Marshal(parts) // every string has an encoding
	return lineOfItem(fmt.Sprintf(`{"type":"UserMessage","client_id":%q,"content":%s}`, client, content))
}

func decoded(t *testing.T, line string) Record {
	t.Helper()
	record, err := Decode([]byte(line))
	check(t, err)
	return record
}

func TestAPromptHasOnlyWhatAPersonWrote(t *testing.T) {
	const note = GroupNote + "Ann]\n"
	const fromEditor = "# Context from my IDE setup:\n\n## Active file: a.go\n\n## My request for Codex:\nFix it\n"
	ours := ClientWithTag("k3f9x2")
	for name, c := range map[string]struct{ line, want string }{
		"from a group":            {lineOfPrompt(ours, note, "", "hi"), "hi"},
		"from a group, as one":    {lineOfPrompt(ours, note+"hi"), "hi"},
		"a note that was written": {lineOfPrompt(ours, note, note+"hi"), note + "hi"},
		"a note at the terminal":  {lineOfPrompt("1", note+"hi"), note + "hi"},
		"from an editor":          {lineOfPrompt("1", fromEditor), "Fix it"},
		"an editor's, quoted":     {lineOfPrompt(ours, fromEditor), fromEditor},
		"two replies":             {lineOfPrompt("1", replyStart+`[{"answer":"a"},{"answer":"b"}]`+replyEnd), "a\nb"},
		"no reply":                {lineOfPrompt("1", replyStart+" is a tag"), replyStart + " is a tag"},
	} {
		expect(t, name, decoded(t, c.line).Text, c.want)
	}
}

func TestTheWordsOfADenialJoinTheirTurn(t *testing.T) {
	for client, want := range map[ClientID]transcript.Kind{NoteClient: transcript.KindAbsorbed, "1": transcript.KindPrompt} {
		expect(t, string(client), decoded(t, lineOfPrompt(client, "not that")).translated("id")[0].Kind, want)
	}
}

func TestLinesOfAnotherShape(t *testing.T) {
	for name, c := range map[string]struct {
		line string
		want Kind
	}{
		"an unknown line":          {`{"type":"new","payload":{"type":"turn_aborted"},"note":"event_msg"}`, KindOther},
		"an unknown event":         {eventWith(`{"type":"new","item":7,"error":[]}`), KindOther},
		"an unknown item":          {lineOfItem(`{"type":"New","command":"ls"}`), KindOther},
		"an end with an odd field": {eventWith(`{"type":"task_complete","info":"none"}`), KindTurnEnd},
		"an end at an odd time":    {`{"timestamp":"noon","type":"event_msg","payload":{"type":"turn_aborted"}}`, KindInterrupt},
		"a byte order mark":        {byteOrderMark + `{"type":"session_meta","payload":{}}` + "\r\n", KindThread},
	} {
		expect(t, name, decoded(t, c.line).Kind, c.want)
	}
	for _, line := range []string{"", "7", `["event_msg"]`, `{"type":"event_msg","payl`, `{"type":"other"`} {
		if _, err := Decode([]byte(line)); err == nil {
			t.Errorf("%q was decoded", line)
		}
	}
}

func TestTheCallOfAServersTool(t *testing.T) {
	line := lineOfItem(`{"type":"McpToolCall","server":"docs","tool":"find","arguments":{"query":"go"},"status":"failed","error":{"message":"down"}}`)
	want := Call{Tool: "docs.find", Input: json.RawMessage(`{"query":"go"}`), Outcome: chat.CallFailed, Output: "down"}
	expect(t, "calls", decoded(t, line).Calls, []Call{want})
}

func TestALongLineKeepsItsTextsWhole(t *testing.T) {
	long := strings.Repeat("读\"\n😀 ", 40_000)
	quoted, err := json.Marshal(long)
	check(t, err)
	picture := `{"type":"image","image_url":"` + strings.Repeat("A", 300_000) + `"}`
	for name, c := range map[string]struct{ line, want string }{
		"parts that begin alike": {lineOfPrompt("1", long+"a", "b", long+"c"), long + "a\nb\n" + long + "c"},
		"behind pictures":        {lineOfItem(`{"type":"UserMessage","content":[` + strings.Repeat(picture+",", 20) + `{"text":"hi"}]}`), "hi"},
		"an answer":              {eventWith(`{"type":"task_complete","last_agent_message":` + string(quoted) + `}`), long},
		"a plan":                 {lineOfItem(`{"type":"Plan","text":` + string(quoted) + `}`), long},
		"a legacy text":          {eventWith(`{"type":"agent_message","message":` + string(quoted) + `}`), long},
	} {
		file := strings.NewReader(c.line)
		pipe := io.MultiReader(strings.NewReader(c.line))
		for _, src := range []io.Reader{file, pipe} {
			var got string
			progress, err := Scan(src, 0, func(r Record) bool {
				got = r.Text
				return true
			})
			if err != nil || got != c.want || progress != (Progress{End: int64(len(c.line))}) {
				t.Errorf("%s: %d bytes of %d, %+v, %v", name, len(got), len(c.want), progress, err)
			}
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, name := range []string{"tools", "errors", "usage_limit", "legacy", "question_reply", "plan", "rewind.2"} {
		for line := range bytes.Lines(recordings.Read(f, name)) {
			if record, _ := Decode(line); record.Kind != KindOther {
				f.Add(line)
			}
		}
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		record, err := Decode(line)
		if err != nil {
			return
		}
		expectSameWhenLong(t, line, record)
		for _, call := range record.Calls {
			if !json.Valid(call.Input) {
				t.Errorf("the input %q is no JSON", call.Input)
			}
		}

		var turns Turns
		turns.Step(Record{Kind: KindTurnStart, Turn: record.Turn})
		ended := turns.Step(record)
		if ended != nil && ended.Outcome == "" {
			t.Errorf("a turn has ended with no outcome: %+v", ended)
		}

		var entries transcript.Entries
		record.Translate(0, entries.Add)
		for _, entry := range entries.Active() {
			if entry.ID == "" || !utf8.ValidString(entry.Text) {
				t.Errorf("an unsound entry: %+v", entry)
			}
		}
	})
}

// expectSameWhenLong holds the decoder of long lines to that of short ones, but for the calls, whose inputs lose their spaces.
func expectSameWhenLong(t *testing.T, line []byte, short Record) {
	t.Helper()
	long, err := decodeLong(io.NewSectionReader(bytes.NewReader(line), 0, int64(len(line))))
	if err != nil {
		return // it is stricter about what surrounds the object, and about the length of a number
	}
	long.Calls = nil
	short.Calls = nil
	const shortestCut = 16 << 10
	if len(line) < shortestCut && !reflect.DeepEqual(long, short) {
		t.Errorf("as a long line: %+v\nas a short one: %+v", long, short)
	}
}
