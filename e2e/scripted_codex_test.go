package e2e

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/sandbox/model"
	"github.com/botmux/botmux/internal/sandbox/rig"
)

// newCodexOnlyRig is a rig whose daemon is not started, for a test that runs Codex itself.
func newCodexOnlyRig(t *testing.T, script model.Script) *rig.Rig {
	t.Helper()
	r, err := rig.New(rig.Options{Botmux: botmux, Codex: realCodex, Script: script})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := r.Close(); err != nil {
			t.Error(err)
		}
	})
	return r
}

// codexExec runs one turn without a terminal, and returns all that Codex printed.
func codexExec(t *testing.T, r *rig.Rig, args ...string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, realCodex, append([]string{"exec", "--skip-git-repo-check"}, args...)...)
	cmd.Env = r.Env
	cmd.Dir = r.Workdir
	printed, _ := cmd.CombinedOutput() // it exits with 1 when the turn fails
	return string(printed)
}

func TestAScriptFollowsTheToolsAndSubagentsOfCodex(t *testing.T) {
	t.Parallel()
	steps := []model.Reply{
		model.Patch("*** Begin Patch\n*** Add File: made.txt\n+x\n*** End Patch"),
		model.Bash("touch refused.txt"), // nobody is there to approve it
		model.Use("collaboration.spawn_agent", `{"task_name":"audit","message":"check it"}`),
		model.Use("collaboration.wait_agent", `{}`),
		{Text: "line one\nline two", LinePause: time.Millisecond},
	}
	steps[0].Thinking = "Hmm."
	steps[0].Text = "A patch first."
	parents := make(chan model.Request, len(steps))
	subagents := make(chan model.Request, 1)
	r := newCodexOnlyRig(t, func(request model.Request) model.Reply {
		if request.Subagent != "" {
			subagents <- request
			return model.Reply{Text: "all is well"}
		}
		parents <- request
		return steps[request.Step]
	})

	printed := codexExec(t, r, "--sandbox", "workspace-write", "go")
	if !strings.Contains(printed, "line one\nline two") || len(parents) != len(steps) || len(subagents) != 1 {
		t.Fatalf("after %d calls of the parent and %d of the subagent, Codex printed:\n%s", len(parents), len(subagents), printed)
	}
	if first := <-parents; !slices.Equal(first.Prompts, []string{"go"}) {
		t.Errorf("the first prompts are %q", first.Prompts)
	}
	for step, shouldFail := range []bool{false, true, false, false} {
		next := <-parents
		if next.Failed != shouldFail || len(next.Results) != 1 || !slices.Equal(next.History, []string{"go"}) {
			t.Errorf("after step %d: failed %t, results %q, history %q", step, next.Failed, next.Results, next.History)
		}
	}
	if child := <-subagents; child.Subagent != "audit" || !slices.Equal(child.Prompts, []string{"check it"}) || child.Step != 0 {
		t.Errorf("the subagent %q has the prompts %q at step %d", child.Subagent, child.Prompts, child.Step)
	}
	if _, err := os.Stat(filepath.Join(r.Workdir, "made.txt")); err != nil {
		t.Error(err)
	}
	if strays := r.Strays(); len(strays) > 0 {
		t.Errorf("Codex tried to reach %q", strays)
	}
}

func TestCodexUnderstandsAScriptedFailure(t *testing.T) {
	t.Parallel()
	reset := time.Date(2040, time.March, 4, 5, 6, 0, 0, time.UTC)
	for want, reply := range map[string]model.Reply{
		"The script says no": {Status: 400, Error: "The script says no"},
		"2040 5:06":          {LimitUntil: reset, Limit: "seven_day"},
	} {
		r := newCodexOnlyRig(t, func(model.Request) model.Reply { return reply })
		if printed := codexExec(t, r, "go"); !strings.Contains(printed, want) {
			t.Errorf("want %q in:\n%s", want, printed)
		}
	}
}
