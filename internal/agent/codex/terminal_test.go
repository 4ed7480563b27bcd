package codex

import (
	"context"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/agent/launch"
)

func TestATerminalIsReopenedOnlyIfTmuxSaysThatItIsGone(t *testing.T) {
	launcher := Launcher{Panes: launch.Panes{StateDir: t.TempDir()}}
	now := time.Now()

	var gone terminalUI
	gone.look(t.Context(), launcher, server{Conversation: "c1"}, nil)
	if !gone.isToBeReopened(now) {
		t.Error("no tmux server runs, and yet the terminal is not reopened")
	}

	timedOut, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()
	var unseen terminalUI
	unseen.look(timedOut, launcher, server{Conversation: "c1"}, nil)
	if unseen.isToBeReopened(now) {
		t.Error("tmux did not answer, and yet the terminal is reopened")
	}
	unseen.look(t.Context(), launcher, server{Conversation: "c1"}, nil)
	if !unseen.isToBeReopened(now) {
		t.Error("tmux has answered at last, and yet the terminal is not reopened")
	}
}
