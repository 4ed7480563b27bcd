package rollout

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/codex/recordings"
	"github.com/botmux/botmux/internal/chat"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expect[T any](t *testing.T, name string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", name, got, want)
	}
}

// reading is what a reader has found in a file.
type reading struct {
	turns    []*Turn
	messages map[*Turn][]string
	cursor   int64
}

func readTurns(t *testing.T, path string, from int64) reading {
	t.Helper()
	found := reading{messages: map[*Turn][]string{}}
	var turns Turns
	progress, err := Read(path, from, func(r Record) bool {
		ended := turns.Step(r)
		if ended != nil && !ended.IsLocal() {
			found.turns = append(found.turns, ended)
		}
		if r.Kind == KindMessage {
			found.messages[turns.Open()] = append(found.messages[turns.Open()], r.Text)
		}
		return true
	})
	check(t, err)
	expect(t, "unreadable lines", progress.Unreadable, 0)
	found.cursor = turns.Cursor(progress.End)
	return found
}

func TestEveryRecordingGivesItsOutcomes(t *testing.T) {
	for name, scenario := range recordings.All(t) {
		t.Run(name, func(t *testing.T) {
			found := readTurns(t, recordings.Path(name), 0)
			want := scenario.Turns()
			if len(found.turns) != len(want) {
				t.Fatalf("%d turns, want %d", len(found.turns), len(want))
			}
			for i, turn := range found.turns {
				expectTurn(t, turn, want[i])
				expect(t, "messages", found.messages[turn], want[i].Messages)
			}
		})
	}
}

func expectTurn(t *testing.T, got *Turn, want recordings.Turn) {
	t.Helper()
	prompts := []string{}
	for i, prompt := range got.Prompts {
		prompts = append(prompts, prompt.Text)
		if i < len(want.Clients) && want.Clients[i] != "" {
			expect(t, "client", string(prompt.Client), want.Clients[i])
		}
	}
	expect(t, "prompts", prompts, want.Prompts)
	expect(t, "outcome", got.Outcome, want.Outcome)
	expect(t, "failure", got.Failure, Failure{Code: ErrorCode(want.Error), Status: want.Status})
	if want.Outcome == chat.Answered {
		expect(t, "answer", got.Text, want.Answer)
	}
	for _, text := range want.EarlierFinals {
		if !slices.ContainsFunc(got.Passages, func(p agent.Passage) bool { return p.Text == text }) {
			t.Errorf("%q is not among the passages %+v", text, got.Passages)
		}
	}
	expect(t, "is a usage limit", got.Limit != nil, want.UsageLimit)
	if got.Limit != nil && want.ResetsAt > 0 {
		expect(t, "reset", got.Limit.ResetsAt, time.Unix(want.ResetsAt, 0))
	}
}

func TestWhatIsKnownOfATurnBesideItsOutcome(t *testing.T) {
	first := func(name string) *Turn { return readTurns(t, recordings.Path(name), 0).turns[0] }
	for name, kind := range map[string]agent.LimitKind{"weekly_limit": agent.LimitWeekly, "queue_limit": agent.LimitSession} {
		expect(t, name, first(name).Limit.Kind, kind)
	}
	expect(t, "a refused answer", first("hook_blocks").Passages, []agent.Passage{{Text: "Premature answer.", Rejected: true}})

	loop := first("tool_loop")
	expect(t, "steps", loop.Steps, 2)
	expect(t, "last step", loop.Step, "Edit /home/user/work/a.txt")
	expect(t, "usage", loop.Usage, agent.Usage{Model: "gpt-6.3-astra", Tokens: 105})
	expect(t, "steps beside a command of the terminal's", readTurns(t, recordings.Path("shell"), 0).turns[1].Steps, 0)
}

func TestAReaderThatStartsAgainAtItsCursorFindsEachTurnOnce(t *testing.T) {
	ids := func(turns []*Turn) (ids []TurnID) {
		for _, turn := range turns {
			ids = append(ids, turn.ID)
		}
		return ids
	}
	path := filepath.Join(t.TempDir(), "a.jsonl")
	for _, name := range []string{"killed", "steer_tool", "subagent.parent", "legacy"} {
		whole := recordings.Read(t, name)
		want := ids(readTurns(t, recordings.Path(name), 0).turns)
		for cut := 0; cut < len(whole); cut += 499 {
			check(t, os.WriteFile(path, whole[:cut], 0o600))
			before := readTurns(t, path, 0)
			after := readTurns(t, recordings.Path(name), before.cursor)
			expect(t, name, ids(append(before.turns, after.turns...)), want)
		}
	}
}
