package codex

import (
	"context"
	"slices"
	"strings"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/tmux"
	"github.com/botmux/botmux/internal/chat"
)

// Screen implements agent.Agent. An adopted Codex has none, since nothing ties a person's own terminal to its thread.
func (a *Agent) Screen(ctx context.Context, of agent.Checkpoint, _ string) chat.Screen {
	saved, err := decodeCheckpoint(of)
	if err != nil || !saved.Server.Process.Alive() {
		return chat.Screen{}
	}
	shot, err := a.options.Launcher.pane(terminalPane(saved.Server.Conversation)).Shoot(ctx)
	if err != nil {
		return chat.Screen{}
	}
	return chat.Screen{Columns: shot.Size.Columns, Rows: a.Mask().Rows(tmux.Paint(shot.Capture))}
}

// terminalText is what the terminal UI shows. It is empty if that cannot be read.
func (l Launcher) terminalText(ctx context.Context, id chat.ConversationID) string {
	capture, _ := l.pane(terminalPane(id)).Capture(ctx)
	return plainText(capture)
}

// lastOutput is what the server has printed last, which usually says why it did not start. It is empty if that cannot be read.
func (l Launcher) lastOutput(ctx context.Context, id chat.ConversationID) string {
	capture, _ := l.pane(serverPane(id)).CaptureMore(ctx)
	return plainText(capture)
}

// plainText leaves out a capture's styles, and all but the first of a run of empty rows.
func plainText(capture string) string {
	var lines []string
	for _, row := range tmux.Paint(capture) {
		var line strings.Builder
		for _, span := range row {
			line.WriteString(span.Text)
		}
		lines = append(lines, strings.TrimRight(line.String(), " "))
	}
	areBothEmpty := func(a, b string) bool { return a == "" && b == "" }
	return strings.Trim(strings.Join(slices.CompactFunc(lines, areBothEmpty), "\n"), "\n")
}
