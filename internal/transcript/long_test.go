package transcript

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// tightLimits cut many texts, and no id.
var tightLimits = limits{text: 200, list: 400}

func section(line []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(line), 0, int64(len(line)))
}

// wholeParts are those of a record that abridging must not change.
func wholeParts(r Record) Record {
	for i := range r.Results {
		r.Results[i].output = nil
	}
	for i := range r.Calls {
		var compact bytes.Buffer
		_ = json.Compact(&compact, r.Calls[i].Input) // a missing one stays empty
		r.Calls[i] = ToolCall{ID: r.Calls[i].ID, Name: r.Calls[i].Name, Input: compact.Bytes()}
	}
	return r
}

// recordedLines are those of all recordings of the real Claude Code.
func recordedLines(t *testing.T) (lines [][]byte) {
	t.Helper()
	shared, _ := filepath.Glob("../../testdata/transcripts/*.jsonl")
	own, _ := filepath.Glob("testdata/*.jsonl")
	for _, file := range slices.Concat(shared, own) {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		lines = slices.AppendSeq(lines, bytes.Lines(data))
	}
	if len(lines) < 1000 {
		t.Fatalf("only %d lines were found", len(lines))
	}
	return lines
}

func TestEveryRecordedLineDecodesAlikeWhenItIsTakenForALongOne(t *testing.T) {
	for _, line := range recordedLines(t) {
		want, wantErr := Decode(line)
		got, err := decodeLong(section(line), tightLimits, Whole, false)
		if (err == nil) != (wantErr == nil) || !reflect.DeepEqual(wholeParts(got), wholeParts(want)) {
			t.Fatalf("%s\ngives %+v, %v\nwant %+v, %v", line, got, err, want, wantErr)
		}
	}
}

func TestEveryRecordedLineDecodesAlikeWhenItIsBulky(t *testing.T) {
	padding := bytes.Repeat([]byte(" "), bulkyLine)
	for _, line := range recordedLines(t) {
		want, wantErr := Decode(line)
		got, err := Decode(slices.Concat(line, padding))
		if (err == nil) != (wantErr == nil) || !reflect.DeepEqual(got, want) {
			t.Fatalf("%s\ngives %+v, %v\nwant %+v, %v", line, got, err, want, wantErr)
		}
	}
}

func TestASkimmedLongLineMakesTheSameEntry(t *testing.T) {
	long := strings.Repeat(`\u0001\ud83d\ude00读\n`, 200_000)
	image := `{"type":"image","source":{"data":"` + long + `"}},`
	page := `{"type":"image","source":{"data":"` + strings.Repeat("QUJD", 10_000) + `"}},`
	for _, fields := range []string{
		`"type":"user","message":{"content":"` + long + `"}`,
		`"type":"user","message":{"content":"` + strings.Repeat(`\u0001`, 2*maxEntryText) + `"}`,
		`"type":"attachment","attachment":{"prompt":[` + image + `{"type":"text","text":"see"}],"type":"queued_command"}`,
		`"type":"assistant","message":{"content":[{"input":{"a":["` + long + `"]},"type":"tool_use","id":"t","name":"Write"}]}`,
		`"type":"user","message":{"content":[{"content":"` + long + `","type":"tool_result","is_error":true,"tool_use_id":"t"}]}`,
		`"type":"user","message":{"content":[{"type":"tool_result","content":[` + strings.Repeat(image, 5) + `{"type":"text","text":"five"}]}]}`,
		`"type":"user","message":{"content":[{"type":"tool_result","content":[` + strings.Repeat(page, 40) + `{"type":"text","text":"forty"}]}]}`,
	} {
		line := []byte(byteOrderMark + "{" + fields + `, "uuid" : "u"}` + "\r\n")
		want, wantErr := Decode(line)
		got, err := DecodeLong(section(line), Skimmed, false)
		if err != nil || wantErr != nil || want.role() == "" || !reflect.DeepEqual(got.Entry(""), want.Entry("")) {
			t.Errorf("%.80s gives %.200v, %v; want %.200v, %v", line, got.Entry(""), err, want.Entry(""), wantErr)
		}
	}
}

func TestALongLineThatIsTornIsUnreadable(t *testing.T) {
	const whole = `{"type":"user","message":{"content":[{"type":"text","text":"a \"b\" \u00e9"}]},"n":[1,2]}`
	torn := []string{whole + whole, whole[:30] + whole, strings.Repeat("[", 1<<20), strings.Repeat("x", 1<<20)}
	for end := range len(whole) {
		torn = append(torn, whole[:end]+"\n")
	}
	for _, line := range torn {
		if r, err := decodeLong(section([]byte(line)), tightLimits, Whole, false); err == nil {
			t.Errorf("%.200s gives %+v", line, r)
		}
	}
}

type failingFile struct{}

func (failingFile) ReadAt([]byte, int64) (int, error) { return 0, os.ErrClosed }

func TestAFailureToReadALongLineIsPassedOn(t *testing.T) {
	if _, err := DecodeLong(io.NewSectionReader(failingFile{}, 0, 9), Whole, false); !errors.Is(err, os.ErrClosed) {
		t.Error(err)
	}
}

// FuzzLongText puts its input where a buffer ends, too.
func FuzzLongText(f *testing.F) {
	for padding := range uint8(30) {
		f.Add(`\ud83d\ude00\ud83dx\ude00\\\"\/\b\f\r\t读😀\u00E9`, padding)
	}
	f.Add(`"}]},"x":{"y":[{"z":"`, uint8(0))
	f.Fuzz(func(t *testing.T, text string, padding uint8) {
		line := []byte(`{"type":"assistant","message":{"content":[{"type":"text","text":"` + strings.Repeat("x", 4060+int(padding)) + text + `"}]}}`)
		got, err := decodeLong(section(line), tightLimits, Whole, false)
		var plain string
		if json.Unmarshal([]byte(`"`+text+`"`), &plain) != nil || !utf8.ValidString(text) {
			return // it must only not panic
		}
		if want := strings.Repeat("x", 4060+int(padding)) + plain; err != nil || got.Text != want {
			t.Errorf("got %q, %v; want %q", strings.TrimLeft(got.Text, "x"), err, plain)
		}
	})
}

func TestALongLineMayBeNestedAsDeeplyAsAShortOne(t *testing.T) {
	const depth = 9000
	line := []byte(`{"type":"user","toolUseResult":` + strings.Repeat("[", depth) + strings.Repeat("]", depth) + `,"message":{"content":"hi"}}`)
	want, wantErr := Decode(line)
	got, err := DecodeLong(section(line), Whole, false)
	if err != nil || wantErr != nil || got.Text != want.Text {
		t.Errorf("got %+v, %v; want %+v, %v", got, err, want, wantErr)
	}
}
