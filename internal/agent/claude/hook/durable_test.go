package hook

import (
	"os/exec"
	"strings"
	"testing"
)

func TestOnlyADurableTaskIsRefused(t *testing.T) {
	const blocks = 2 // the exit status by which a hook refuses a call
	for input, want := range map[string]int{
		`{"prompt":"x","durable":true}`:     blocks,
		`{"prompt":"x","durable": "true"}`:  blocks,
		`{"prompt":"x","durable":false}`:    0,
		`{"prompt":"x"}`:                    0,
		`{"prompt":"set \"durable\":true"}`: 0,
	} {
		cmd := exec.CommandContext(t.Context(), "sh", "-c", refuseDurable)
		cmd.Stdin = strings.NewReader(`{"tool_name":"CronCreate","tool_input":` + input + `}`)
		said, _ := cmd.CombinedOutput()
		if got := cmd.ProcessState.ExitCode(); got != want || strings.Contains(string(said), "durable set to false") != (want == blocks) {
			t.Errorf("%s: status %d, %q", input, got, said)
		}
	}
}
