package selftest

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/agent/tmux"
	"github.com/botmux/botmux/internal/chat"
)

const (
	captureTimeout = 3 * time.Second
	// maxRowLength keeps the rows of the agent's wide pane from wrapping in the user's terminal.
	maxRowLength = 80
	maxRows      = 25
)

// evidence shows what the bot has posted since the person's last message, and the agent's screen.
func (p *person) evidence() string {
	var posts []string
	for _, post := range p.rig.Sim.PostsAfter(p.earlierPosts) {
		posts = append(posts, post.Text)
	}
	ctx, cancel := context.WithTimeout(context.Background(), captureTimeout)
	defer cancel()
	return quoteUnder("The thread was told", strings.Join(posts, "\n\n")) + quoteUnder(p.agent.Title()+"'s screen", p.screen(ctx))
}

// screen is the end of what the agent's pane shows, or "" if there is none.
func (p *person) screen(ctx context.Context) string {
	panes, _ := tmux.Private(p.rig.StateDir).Panes(ctx) // the server may never have run
	if len(panes) == 0 {
		return ""
	}
	capture, _ := panes[0].CaptureMore(ctx)
	rows := strings.Split(terminal.ParseScreen(capture).Text(), "\n")
	rows = rows[max(0, len(rows)-maxRows):]
	for i, row := range rows {
		rows[i] = chat.Clip(row, maxRowLength)
	}
	return strings.Join(rows, "\n")
}

// quoteUnder returns a text as a quotation under a title.
func quoteUnder(title, text string) string {
	const margin = "\n│ "
	return "\n\n" + title + ":" + margin + strings.ReplaceAll(cmp.Or(text, "(nothing)"), "\n", margin)
}
