package turnqueue

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/transcript"
	"github.com/botmux/botmux/internal/transcript/follow"
)

const recordings = "../../testdata/transcripts"

type submission struct {
	Prompt, Outcome, Answer string
	Into                    int `json:"merged_into"`
}

// tagPrompts puts a tag before each recorded prompt, as if it had come from the chat.
// Of equal prompts, the nth record of a kind belongs to the nth message.
func tagPrompts(data []byte, turns []submission) (tagged []byte, expected []Expected) {
	byText, seen := map[string][]Expected{}, map[string]int{}
	for i, turn := range turns {
		if turn.Prompt != "" && turn.Outcome != "command" {
			m, text := message(fmt.Sprint(i+1), turn.Prompt, epoch), transcript.Normalise(turn.Prompt)
			expected, byText[text] = append(expected, m), append(byText[text], m)
		}
	}
	for line := range bytes.Lines(data) {
		r, _ := transcript.Decode(line)
		text := transcript.Normalise(r.Text)
		if owners := byText[text]; owners != nil {
			key := fmt.Sprint(r.Kind, text)
			first, _, _ := strings.Cut(text, " ")
			tag := string(owners[seen[key]].Tag) + " "
			for _, before := range []string{`"content":"`, `"prompt":"`, `\">\n`, "Original prompt: "} {
				line = bytes.ReplaceAll(line, []byte(before+first), []byte(before+tag+first))
			}
			seen[key]++
		}
		tagged = append(tagged, line...)
	}
	return tagged, expected
}

func TestRecordingsInRandomPiecesWithRestarts(t *testing.T) {
	var expected struct {
		Scenarios map[string]struct{ Turns []submission }
	}
	data, err := os.ReadFile(filepath.Join(recordings, "expected.json"))
	if err := errors.Join(err, json.Unmarshal(data, &expected)); err != nil {
		t.Fatal(err)
	}
	for name, scenario := range expected.Scenarios {
		t.Run(name, func(t *testing.T) {
			data, err := os.ReadFile(filepath.Join(recordings, name+".jsonl"))
			if err != nil {
				t.Fatal(err)
			}
			data, expected := tagPrompts(data, scenario.Turns)
			want := map[chat.InputKey]string{}
			for i, turn := range scenario.Turns {
				if turn.Into > 0 {
					turn = scenario.Turns[turn.Into-1]
				}
				switch id := chat.InputKey(fmt.Sprint(i + 1)); {
				case turn.Prompt == "", strings.Contains("command lost moved consumed_by_dialog", turn.Outcome): // no record settles it
				case turn.Outcome == "answered":
					want[id] = turn.Answer
				default:
					want[id] = turn.Outcome
				}
			}
			random := rand.New(rand.NewPCG(1, 1))
			for round := range 12 {
				d := newDaemon(t)
				for _, m := range expected {
					d.expect(m)
				}
				for read, written := int64(0), 0; written < len(data); {
					written = min(len(data), written+1+random.IntN(len(data)>>(round/2)))
					progress, err := follow.Scan(bytes.NewReader(data[read:written]), read, func(r transcript.Record) bool {
						d.handle(d.queue.Step(r))
						return true
					})
					if read = progress.End; err != nil || progress.Unreadable > 0 {
						t.Fatal(progress, err)
					}
					if random.IntN(2) == 0 {
						read = d.restart()
					}
				}
				if !maps.Equal(d.settled, want) {
					t.Fatalf("got %q, want %q", d.settled, want)
				}
			}
		})
	}
}
