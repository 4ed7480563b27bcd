package claude

import (
	"context"
	"errors"
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/agent/tmux"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/transcript"
)

const (
	// redrawTime is how long Claude is left to draw, after a resize or once it has caught up with its input.
	redrawTime = 500 * time.Millisecond
	// stallTime is how long input must have been unread for Claude to count as having been stalled.
	stallTime = 200 * time.Millisecond
)

// console is how the parts of a driver see the screen. It also presses the keys that are no part of a message.
type console struct {
	saved *checkpoint
	log   *zap.Logger
	// restoreSize is nil for an adopted pane, which is never resized.
	restoreSize func(context.Context) error

	// unreadSince is when the screen was first seen with unread input, or zero.
	unreadSince time.Time
	// drawnAt is when the screen can be trusted again after a resize or a stall.
	drawnAt time.Time
	// hasAskedToRedraw keeps a screen that stays unreadable from being redrawn again and again.
	hasAskedToRedraw bool
}

// look reads the screen. For a moment after a resize or a stall it marks the screen as behind, since Claude may still be drawing.
func (c *console) look(ctx context.Context) (terminal.Screen, error) {
	pane := c.saved.Terminal
	if !pane.InForeground() {
		return terminal.Screen{}, terminal.ErrAway // the screen may be some other program's
	}
	screen, err := pane.Look(ctx)
	if err != nil {
		c.log.Debug("the terminal cannot be read", zap.Error(err))
		return screen, err
	}
	now := time.Now()
	c.noteUnread(screen.IsBehind, now)

	if err := c.repair(ctx, screen, now); err != nil {
		c.log.Debug("the screen could not be mended", zap.Error(err))
	}
	screen.IsBehind = screen.IsBehind || now.Before(c.drawnAt)
	if !screen.IsBehind {
		c.saved.noteMode(screen.Mode())
	}
	return screen, nil
}

// repair gives a managed pane its size back after a person has attached from a smaller window.
// It asks Claude to redraw after that, and also when the screen has become unreadable.
func (c *console) repair(ctx context.Context, screen terminal.Screen, now time.Time) error {
	wasLeftSmaller := screen.Size.Columns < tmux.StartSize.Columns || screen.Size.Rows < tmux.StartSize.Rows
	mayResize := c.restoreSize != nil && !screen.Attached && c.drawnAt.Add(redrawTime).Before(now)
	switch {
	case wasLeftSmaller && mayResize:
		if err := c.restoreSize(ctx); err != nil {
			return err
		}
	case screen.IsReadable():
		c.hasAskedToRedraw = false
		return nil
	case c.hasAskedToRedraw, !c.saved.Ready:
		return nil
	}
	c.hasAskedToRedraw = true
	c.drawnAt = now.Add(redrawTime)
	return c.saved.Terminal.Redraw()
}

func (c *console) noteUnread(isUnread bool, now time.Time) {
	switch {
	case isUnread && c.unreadSince.IsZero():
		c.unreadSince = now
	case !isUnread && !c.unreadSince.IsZero():
		if now.Sub(c.unreadSince) >= stallTime {
			c.drawnAt = now.Add(redrawTime)
		}
		c.unreadSince = time.Time{}
	}
}

// describe is what the chat may see of the terminal, and do at it.
func (c *console) describe(ctx context.Context, status terminal.Status) agent.Terminal {
	screen, err := c.look(ctx)
	if err != nil {
		return agent.Terminal{}
	}
	return terminal.Describe(screen, status)
}

// press presses a person's key, unless the screen has changed.
func (c *console) press(ctx context.Context, press agent.Press) error {
	press.Text = safeLine(press.Text)
	err := c.saved.Terminal.PressFor(ctx, press)
	if errors.Is(err, terminal.ErrChanged) {
		return nil
	}
	return err
}

// setMode switches the permission mode, and notes which one that has led to.
func (c *console) setMode(ctx context.Context, wanted chat.Mode) error {
	before := c.saved.Mode
	if err := c.saved.Terminal.SetMode(ctx, wanted); err != nil {
		_, lookErr := c.look(ctx)
		return errors.Join(err, lookErr)
	}
	c.saved.noteMode(wanted)
	if wanted == chat.ModePlan {
		c.saved.ModeBeforePlan = chat.ModeManual
		if before.CanBeChosen() && before != chat.ModePlan {
			c.saved.ModeBeforePlan = before
		}
	}
	return nil
}

// stopTasks ends the subagents and the shells that run in the background.
func (c *console) stopTasks(ctx context.Context) error {
	pane := c.saved.Terminal
	var subagentsErr error
	if slices.ContainsFunc(c.saved.Tasks, func(task transcript.Task) bool { return task.Kind == transcript.TaskSubagent }) {
		subagentsErr = pane.StopSubagents(ctx)
	}
	return errors.Join(subagentsErr, pane.StopShells())
}
