package transcript_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/botmux/botmux/internal/transcript"
)

// recorded returns the records of a file in testdata. Those files were
// written by the real Claude Code, and lack only fields and texts that do not matter.
func recorded(t *testing.T, name string) (records []transcript.Record) {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name + ".jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		records = append(records, decode(t, line))
	}
	return records
}

func describeTasks(tasks transcript.Tasks) string {
	var names []string
	for _, task := range tasks.Running {
		names = append(names, fmt.Sprintf("%s(%s)", task.Kind, task.Name))
	}
	return strings.Join(names, " ")
}

const (
	nap     = "shell(short nap)"
	quick   = "subagent(audit quick)"
	forever = "subagent(audit forever)"
	tailing = "shell(tailing)"
	tails   = tailing + " shell(tail -f /dev/null; true)"
)

// taskRecordings lists what runs after each change.
var taskRecordings = map[string][]string{
	"tasks_by_model.2.1.358": {
		nap, nap + " " + quick, nap, "", // their notifications join the running turn
		quick, "", // not asked to run in the background
		"shell(sleep 100)", "", forever, "", // TaskStop
		quick, "", // its notification is queued before its start is written
		"subagent(more)", "", // SendMessage resumes it
		"subagent(/forky x)", "", "subagent(forky)", "", // a forked skill, typed and called
	},
	"tasks_by_model.2.1.123": {
		nap, nap + " " + quick, nap, "", // then a subagent in the foreground
		"shell(sleep 100)", "", forever, "",
		quick, "", // then forked skills, in the foreground
	},
	"tasks_at_terminal.2.1.358": {
		tailing, tails, // moved to the background by a timeout, and by Ctrl+B
		tails + " shell(watching)", tails, // a monitor outlives its event
		tailing, "", // stopped in /tasks
		forever, forever + " " + forever, forever + " " + forever + " " + forever,
		forever + " " + forever, forever, "", // one stopped in /tasks, the others by Ctrl+X Ctrl+K
	},
	"tasks_at_terminal.2.1.123": {
		tailing, tails, // this version writes nothing when they are stopped in /tasks
		tails + " " + forever, tails + " " + forever + " " + forever, tails + " " + forever + " " + forever + " " + forever,
		tails + " " + forever + " " + forever, tails,
	},
}

func TestTasksStartAndEndAsRecorded(t *testing.T) {
	for name, want := range taskRecordings {
		var tasks transcript.Tasks
		var got []string
		for _, r := range recorded(t, name) {
			before := describeTasks(tasks)
			next := tasks.After(r)
			if describeTasks(tasks) != before {
				t.Fatalf("%s: After modified its receiver", name)
			}
			tasks = next
			if describeTasks(tasks) != before {
				got = append(got, describeTasks(tasks))
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s:\n got %q\nwant %q", name, got, want)
		}
	}
}

func TestTasksAreTheSameAfterARestartAtAnyRecord(t *testing.T) {
	for name := range taskRecordings {
		records := recorded(t, name)
		var tasks transcript.Tasks
		turnStart := 0
		for i, r := range records {
			tasks = tasks.After(r)
			var restarted transcript.Tasks
			saved, err := json.Marshal(tasks)
			if err := errors.Join(err, json.Unmarshal(saved, &restarted)); err != nil {
				t.Fatal(err)
			}
			for _, again := range records[turnStart : i+1] {
				restarted = restarted.After(again)
			}
			if !slices.Equal(restarted.Running, tasks.Running) {
				t.Fatalf("%s, line %d: %v, want %v", name, i+1, restarted.Running, tasks.Running)
			}
			if r.Kind == transcript.KindTurnEnd {
				turnStart = i + 1
			}
		}
	}
}

func TestOnlyClaudeCodeItselfStartsAndEndsTasks(t *testing.T) {
	result := func(report string) string {
		return user(`"toolUseResult":`+report+`,`, `[{"type":"tool_result","content":"Command running in background with ID: b2."}]`)
	}
	notification := func(body string) string { return user("", `"<task-notification>`+body+`</task-notification>"`) }
	const endOfB1 = `<task-id>b1</task-id><status>failed</status>`
	for line, want := range map[string]string{
		result(`{"stdout":"{\"backgroundTaskId\":\"b2\"}"}`): "shell(b1)",
		result(`"Error: no"`):                                "shell(b1)",
		result(`[{"type":"text"}]`):                          "shell(b1)",
		result(`{"description":{},"taskId":7}`):              "shell(b1)",
		result(`{"success":true,"taskId":"2"}`):              "shell(b1)",
		result(`{"shell_id":"b1"}`):                          "",
		notification(`<task-id>a1</task-id><status>completed</status><summary>` + endOfB1): "shell(b1)",
		notification(`<task-id>b1</task-id><summary></summary><event>` + endOfB1):          "shell(b1)",
		notification(`<task-id>b0</task-id>` + endOfB1):                                    "",
		user(`"origin":{"kind":"human"},`, `"<task-notification>`+endOfB1+`"`):             "shell(b1)",
	} {
		tasks := transcript.Tasks{}.After(decode(t, result(`{"backgroundTaskId":"b1"}`))).After(decode(t, line))
		if got := describeTasks(tasks); got != want {
			t.Errorf("%s: %q runs, want %q", line, got, want)
		}
	}
}
