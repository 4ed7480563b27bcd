// Package recordings gives tests the rollouts in testdata/codex, and their expected outcomes.
package recordings

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/botmux/botmux/internal/chat"
)

// Scenario is what is expected of one recording.
type Scenario struct {
	// File is the name that Codex gave it, or empty.
	File        string
	Submissions []Submission `json:"turns"`
}

// Submission is a prompt, or a turn that has none, and what came of it.
type Submission struct {
	Prompt string
	Client string `json:"client_id"`
	// Origin is "auto" if there is no prompt.
	Origin string
	// Outcome is also "merged" into the turn before, or one that makes no turn.
	Outcome       chat.Outcome
	Answer        string
	EarlierFinals []string `json:"earlier_finals"`
	Messages      []string `json:"async_messages"`

	Error      string
	Status     int
	UsageLimit bool  `json:"usage_limit"`
	ResetsAt   int64 `json:"resets_at"`
}

// Turn is the submission that has started a turn, with the prompts and the client ids of all that it serves.
type Turn struct {
	Submission
	Prompts, Clients []string
}

// Turns are those in which the model was asked.
func (s Scenario) Turns() []Turn {
	var turns []Turn
	for _, submission := range s.Submissions {
		switch submission.Outcome {
		case "command", "blocked", "lost":
			continue
		case "merged":
		default:
			turns = append(turns, Turn{Submission: submission, Prompts: []string{}})
		}
		if submission.Origin == "" {
			last := &turns[len(turns)-1]
			last.Prompts = append(last.Prompts, submission.Prompt)
			last.Clients = append(last.Clients, submission.Client)
		}
	}
	return turns
}

// dir is looked up before any test can change the working directory.
var dir = filepath.Join(moduleRoot(), "testdata/codex")

// moduleRoot searches upwards from the directory of the package under test. The name of this source file would not do, since -trimpath changes it.
func moduleRoot() string {
	current, err := os.Getwd()
	if err != nil {
		panic(err)
	}
	for current != filepath.Dir(current) {
		if _, err := os.Stat(filepath.Join(current, "go.mod")); err == nil {
			break
		}
		current = filepath.Dir(current)
	}
	return current
}

// Path is where a recording is.
func Path(name string) string { return filepath.Join(dir, name+".jsonl") }

// Read returns a recording.
func Read(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(Path(name))
	check(t, err)
	return data
}

// All returns every recording's scenario, by its name.
func All(t testing.TB) map[string]Scenario {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, "expected.json"))
	check(t, err)
	var expected struct{ Scenarios map[string]Scenario }
	check(t, json.Unmarshal(data, &expected))
	files, err := filepath.Glob(Path("*"))
	check(t, err)
	if len(files) != len(expected.Scenarios) {
		t.Fatalf("there are %d recordings and %d scenarios", len(files), len(expected.Scenarios))
	}
	return expected.Scenarios
}

// Install copies a recording to where Codex keeps the rollouts of a day, and returns that path.
func Install(t testing.TB, codexHome, day, name string) string {
	t.Helper()
	path := filepath.Join(codexHome, "sessions/2026/12", day, All(t)[name].File)
	check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	check(t, os.WriteFile(path, Read(t, name), 0o600))
	return path
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
