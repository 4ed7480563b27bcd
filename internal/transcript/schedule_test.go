package transcript_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/botmux/botmux/internal/transcript"
)

// describePath lists the role and text of each entry of the active path.
func describePath(records []transcript.Record) string {
	var entries transcript.Entries
	for _, r := range records {
		entries.Add(r)
	}
	var lines []string
	for _, e := range entries.Active() {
		lines = append(lines, strings.TrimSpace(string(e.Role)+" "+e.Text))
	}
	return strings.Join(lines, "|")
}

func TestOnlyOwnScheduledTasksShowInRecordings(t *testing.T) {
	const made = "user make|assistant|tool|assistant|tool|assistant re: make|"
	for name, want := range map[string]string{
		"schedule_own.2.1.358":     made + "system SESSION job|assistant re: SESSION job|system DURABLE job|assistant re: DURABLE job",
		"schedule_own.2.1.123":     made + "assistant re: SESSION job|assistant re: DURABLE job",
		"schedule_cleared.2.1.358": "system /clear|system SESSION job",
		"schedule_wakeup.2.1.358":  "user make|assistant|tool|assistant ok|system …|assistant woken",
		"schedule_foreign.2.1.358": "user hello|assistant re: hello",
		"schedule_foreign.2.1.123": "user hello|assistant re: hello",
	} {
		var schedule transcript.Schedule
		records := recorded(t, name)
		for i, r := range records {
			records[i] = schedule.Sift(r)
		}
		if got := describePath(records); got != want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, want)
		}
	}
}

// scheduleLines make a record of a script's step. "runs" is a task's prompt as newer
// versions write it, and "meta" and "skill" are what older ones write for it, and for other things.
var scheduleLines = map[string]string{
	"user":    user("", `"%s"`),
	"joins":   `{"type":"attachment","attachment":{"type":"queued_command","prompt":"%s"}}`,
	"text":    `{"type":"assistant","message":{"content":"%s"}}`,
	"early":   `{"type":"assistant","timestamp":"2026-12-26T10:00:01Z","message":{"content":"%s"}}`,
	"late":    user(`"timestamp":"2026-12-26T10:00:00Z",`, `"%s"`),
	"make":    `{"type":"assistant","message":{"content":[{"type":"tool_use","name":"CronCreate","input":{"prompt":"%s"}}]}}`,
	"fire":    `{"type":"system","subtype":"scheduled_task_fire","content":"%s"}`,
	"runs":    user(`"isMeta":true,"turnOrigin":"scheduled",`, `"%s"`),
	"meta":    user(`"isMeta":true,`, `"%s"`),
	"skill":   user("", `"<command-message>x</command-message><command-name>%s</command-name>"`),
	"shell":   user(`"toolUseResult":{"backgroundTaskId":"%s"},`, `[{"type":"tool_result"}]`),
	"reports": user("", `"<task-notification><task-id>%s</task-id></task-notification>"`),
	"error":   `{"type":"assistant","isApiErrorMessage":true,"message":{"content":"%s"}}`,
	"resumes": user(`"isMeta":true,"origin":{"kind":"auto-continuation"},`, `"%s"`),
	"end":     `{"type":"system","subtype":"turn_duration","content":"%s"}`,
}

func TestWhatAScheduleHides(t *testing.T) {
	for _, c := range []struct{ name, script, want string }{
		{"a task that waits behind our own", "make a; end; fire; fire; meta a; text A; end; meta b; text B; end", "A"},
		{"our own that waits behind one", "make a; end; fire; fire; meta b; text B; end; meta a; text A; end", "A"},
		{"one turn for both", "make a; end; fire; fire; runs a; runs b; text AB; end", "auto:a"},
		{"a person who comes first", "fire; user hi; meta image; text Hi; end; meta b; text B; end", "human:hi Hi"},
		{"a person's prompt that was cancelled", "user hi; fire; runs b; text B; end", "human:hi"},
		{"a prompt that was written after its turn", "early Hi; end; late hi; runs b; text B; end", "Hi human:hi"},
		{"or after the firing", "early Hi; end; fire; late hi; meta b; text B; end", "Hi human:hi"},
		{"a person who shares the turn", "fire; user hi; runs b; text Hi; end", "human:hi Hi"},
		{"a person who joins the turn", "fire; runs b; text B; joins hi; text Hi; end", "human:hi Hi"},
		{"no closing records", "make a; user hi; text Hi; fire; runs b; text B; fire; runs a; text A", "human:hi Hi auto:a A"},
		{"a skill as a task", "make /a; end; fire; skill /b; meta body; text B; end; fire; skill /a; meta body; text A", "auto:/a A"},
		{"a skill that a person typed", "skill /b; meta body; text B; end", "human:/b B"},
		{"its background work", "fire; runs b; shell s1; end; reports s1; text B; end; reports s2; text A", "task A"},
		{"going on after a limit", "fire; runs b; error limit; end; resumes on; text B; end", ""},
		{"our own going on", "user hi; error limit; resumes on; text A", "human:hi limit auto:on A"},
		{"a task that it makes", "fire; runs b; make c; end; fire; runs c; text C; end", ""},
	} {
		var schedule transcript.Schedule
		var shown []string
		for step := range strings.SplitSeq(c.script, "; ") {
			kind, text, _ := strings.Cut(step, " ")
			switch r := schedule.Sift(decode(t, fmt.Sprintf(scheduleLines[kind], text))); {
			case r.Origin == transcript.OriginTask:
				shown = append(shown, "task")
			case r.IsPrompt():
				shown = append(shown, string(r.Origin)+":"+r.Text)
			case r.Text != "":
				shown = append(shown, r.Text)
			}
		}
		if got := strings.Join(shown, " "); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
