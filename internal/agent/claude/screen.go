package claude

import (
	"context"
	"regexp"
	"strings"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/agent/secret"
	"github.com/botmux/botmux/internal/agent/tmux"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/turnqueue"
)

// Screen implements agent.Agent. Unlike a driver's look, it never resizes the pane or has Claude redraw.
func (a *Agent) Screen(ctx context.Context, of agent.Checkpoint, directory string) chat.Screen {
	saved, err := decodeCheckpoint(of)
	if err != nil || !saved.hasProcess() || !saved.Terminal.InForeground() {
		return chat.Screen{}
	}
	shot, err := saved.Terminal.Pane.Shoot(ctx)
	if err != nil || !saved.Terminal.InForeground() { // a shell may have taken the pane meanwhile
		return chat.Screen{}
	}
	rows := tmux.Paint(shot.Capture)
	if saved.Adopted {
		rows = claudesOwn(rows, terminal.ParseScreen(shot.Capture))
	}
	if len(rows) == 0 {
		return chat.Screen{}
	}
	return chat.Screen{Columns: shot.Size.Columns, Rows: withoutSecrets(rows, a.Mask(of, directory))}
}

var (
	// banner matches the first row that Claude draws, when it starts and again after Ctrl+Z and fg.
	banner = regexp.MustCompile(`^╭─+ Claude Code|^ *▐▛███|^ *Claude Code v\d`)
	// suspension matches what it prints last before Ctrl+Z hands the pane to the shell.
	suspension = regexp.MustCompile(`(?m)^Claude Code (is|has been)\s+suspended`)
)

// claudesOwn returns the rows that Claude has drawn in a person's pane. It leaves out what their shell
// printed before, and returns nothing while the pane shows another program, such as an editor.
func claudesOwn(rows [][]chat.StyledText, screen terminal.Screen) [][]chat.StyledText {
	first := 0
	for i, line := range screen.Lines {
		if banner.MatchString(line) {
			first = i
		}
	}
	isYetToRedraw := suspension.MatchString(strings.Join(screen.Lines[first:], "\n"))
	if isYetToRedraw || !screen.IsReadable() {
		return nil
	}
	return rows[first:]
}

// withoutSecrets also takes out the tags of chat messages.
func withoutSecrets(rows [][]chat.StyledText, mask secret.Mask) [][]chat.StyledText {
	for _, row := range rows {
		for i := range row {
			row[i].Text = blankTags(row[i].Text)
		}
	}
	return mask.Rows(rows)
}

// blankTags takes the tags out of a text and keeps its width, for what stands to its right.
func blankTags(text string) string {
	bare := turnqueue.WithoutTags(text)
	return bare + strings.Repeat(" ", len(text)-len(bare))
}
