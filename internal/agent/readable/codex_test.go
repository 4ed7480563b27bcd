package readable

import (
	"strings"
	"testing"

	"github.com/botmux/botmux/internal/agent/codex/recordings"
	"github.com/botmux/botmux/internal/agent/codex/rollout"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/transcript"
)

// entriesOf makes a recording of Codex readable. Each "oops" in it becomes a secret.
func entriesOf(t *testing.T, name string) []chat.Entry {
	t.Helper()
	var path transcript.Entries
	content := strings.ReplaceAll(string(recordings.Read(t, name)), "oops", key)
	_, err := rollout.Scan(strings.NewReader(content), 0, func(r rollout.Record) bool { return r.Translate(0, path.Add) })
	if err != nil {
		t.Fatal(err)
	}
	var entries []chat.Entry
	for _, stored := range path.Active() {
		entries = append(entries, Entry(&stored, mask, "/home/user/work"))
	}
	return entries
}

func TestTheKindsOfCodexsEntries(t *testing.T) {
	for name, want := range map[string]string{
		"hook_blocks": "prompt answer sent_back answer",
		"compact":     "prompt answer compacted prompt answer compacted prompt answer",
		"usage_limit": "prompt failure",
		"goal":        "note answer note prompt answer",
		"shell":       "note prompt answer prompt note answer answer",
		"cancelled":   "prompt answer results interrupted prompt answer results interrupted prompt interrupted prompt answer",
	} {
		var kinds []string
		for _, entry := range entriesOf(t, name) {
			kinds = append(kinds, string(entry.Kind))
		}
		expect(t, name, strings.Join(kinds, " "), want)
	}
}

func TestCodexsCallsAndResults(t *testing.T) {
	entries := entriesOf(t, "tools")
	var calls []chat.Call
	var results []chat.CallResult
	for _, entry := range entries {
		calls = append(calls, entry.Calls...)
		results = append(results, entry.Results...)
	}
	for i := range calls {
		expect(t, "the result's call", results[i].Call, calls[i].ID)
		calls[i].ID = ""
	}

	const command = "echo ‹API_KEY›; exit 3"
	expect(t, "the prompt", entries[0].Text, "Use the tools")
	expect(t, "the calls", calls, []chat.Call{
		{Tool: "exec_command", Subject: command, Command: command},
		{Tool: "apply_patch", Subject: "a.txt", Diff: " one\n-two\n+2\n three\n"},
		{Tool: "apply_patch", Subject: "b.txt", Diff: "-b\n"},
		{Tool: "apply_patch", Subject: "c.txt", Diff: "-c\n+d\n", Arguments: []chat.Labelled{{Label: "move_to", Text: "/home/user/work/d.txt"}}},
		{Tool: "view_image", Subject: "dot.png", Arguments: []chat.Labelled{{Label: "file_path", Text: "/home/user/work/dot.png"}}},
	})
	expect(t, "the failure", results[0], chat.CallResult{Call: results[0].Call, Outcome: chat.CallFailed, Output: "Exit code 3\n‹API_KEY›"})
	refusal := entriesOf(t, "declined")[2].Results[0]
	expect(t, "a refusal", refusal, chat.CallResult{Call: refusal.Call, Outcome: chat.CallRefused})
}

func TestTheHunksOfAPatchAreParted(t *testing.T) {
	const unified = "@@ -1 +1 @@\n-a\n+b\n@@ -9 +9 @@\n-c\n\\ No newline at end of file\n+d"
	expect(t, "the diff", diffOfPatch(unified), "-a\n+b\n …\n-c\n+d\n")
}
