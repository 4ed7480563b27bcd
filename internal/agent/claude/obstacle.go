package claude

import (
	"slices"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/claude/keymap"
	"github.com/botmux/botmux/internal/agent/claude/terminal"
)

// obstacleOf gives the reason for a hold, with the setting that is to blame if there is one.
func (t *typist) obstacleOf(hold terminal.Move, screen terminal.Screen, status terminal.Status) (obstacle agent.Obstacle, setting string) {
	pane, turn := t.saved.Terminal, t.reader.queue.Open()
	// After an early Esc the words in the box may be ours. That is known once the turn has ended.
	mayBePutBack := turn != nil && !turn.Replied && (status.State.AtRest() || t.lastEscape.After(turn.Started))
	// They may also be ours until Claude confirms that it took our last text, which a resize can garble beyond recognition.
	isUnconfirmed := func(input agent.Input) bool { return input.Progress == agent.Submitted }
	mayBeOurs := mayBePutBack || slices.ContainsFunc(t.reader.given, isUnconfirmed)
	// A slow Claude can take a text, and write it to the transcript, before it draws the empty box.
	isStillDrawn := func(input agent.Input) bool {
		wasTaken := input.Progress == agent.Queued || input.Progress == agent.InTurn
		return wasTaken && (screen.HoldsAs(input.Wording, t.saved.Placeholder) || screen.ShowsCropped(input.Wording))
	}
	switch {
	case hold == terminal.HoldDialog:
		return agent.ObstacleQuestion, ""
	case hold == terminal.HoldDraft && mayBeOurs:
		return "", ""
	case hold == terminal.HoldDraft && slices.ContainsFunc(t.reader.given, isStillDrawn):
		return agent.ObstacleUnreachable, ""
	case hold == terminal.HoldDraft && screen.HasStash:
		return agent.ObstacleSecondDraft, ""
	case hold == terminal.HoldDraft:
		return agent.ObstacleDraft, ""
	case hold == terminal.HoldStalled:
		return agent.ObstacleUnreachable, ""
	case hold == terminal.HoldNoEnter && pane.Keys().IsRebound(keymap.Submit):
		return agent.ObstacleSetting, keymap.Setting(keymap.Submit)
	case hold == terminal.HoldUnreadable && pane.UsesScreenReader():
		return agent.ObstacleSetting, keymap.ScreenReaderSetting
	case hold == terminal.HoldTooTall, hold == terminal.HoldUnreadable && screen.IsSmall():
		return agent.ObstacleTooSmall, ""
	}
	return agent.ObstacleUnreadable, ""
}
