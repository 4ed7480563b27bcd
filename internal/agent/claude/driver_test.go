package claude

import (
	"testing"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/agent/tmux"
	"github.com/botmux/botmux/internal/chat"
)

func TestADialogThatGoesBackAndForthReachesTheLimitOfRedraws(t *testing.T) {
	var a asker
	status := terminal.Status{Changed: time.Now()}
	for _, id := range []agent.QuestionID{"ticked", "ticked", "unticked", "unticked", "ticked"} {
		a.noteDrawing(status, id)
	}
	if len(a.drawings) != maxRedraws {
		t.Fatalf("three drawings count as %q", a.drawings)
	}
	a.noteDrawing(status, "unticked")
	if len(a.drawings) <= maxRedraws {
		t.Errorf("four drawings count as %q", a.drawings)
	}
}

func TestOnlyACommandThatWasGivenUpMayBeLeftInTheBox(t *testing.T) {
	compact := agent.Input{Key: "m1", Command: chat.Command{Verb: chat.VerbCompact}, Wording: "/compact ", Progress: agent.Submitted}
	for hasRun, want := range map[bool]string{true: "", false: "/compact "} {
		rd := reader{saved: &checkpoint{Terminal: terminal.Terminal{Pane: tmux.Pane{ID: "%1"}}}}
		rd.expect([]agent.Input{compact})
		if hasRun {
			rd.finishCommand(compact.Key, "")
		}
		rd.expect(nil)
		if rd.saved.Leftover != want {
			t.Errorf("run %t: the leftover is %q", hasRun, rd.saved.Leftover)
		}
	}
}
