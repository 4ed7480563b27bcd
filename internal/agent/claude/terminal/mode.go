package terminal

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/botmux/botmux/internal/agent/claude/keymap"
	"github.com/botmux/botmux/internal/chat"
)

// maxModes limits the presses of the key that cycles through the modes. Claude has fewer modes than this.
const maxModes = 7

// modeSpellings has each mode as Claude's footer shows it, and as its flags and hooks name it.
var modeSpellings = map[chat.Mode]struct{ shown, name string }{
	chat.ModePlan:    {"plan mode", "plan"},
	chat.ModeManual:  {"manual mode", "default"},
	chat.ModeEdits:   {"accept edits", "acceptEdits"},
	chat.ModeAuto:    {"auto mode", "auto"},
	chat.ModeDontAsk: {"don't ask", "dontAsk"},
	chat.ModeBypass:  {"bypass permissions", "bypassPermissions"},
}

// NameOfMode is how Claude's flags and hooks name a mode.
func NameOfMode(mode chat.Mode) string { return modeSpellings[mode].name }

// ModeNamed undoes NameOfMode. It is empty for a name that it does not know.
func ModeNamed(name string) chat.Mode {
	for mode, spelling := range modeSpellings {
		if spelling.name == name {
			return mode
		}
	}
	return ""
}

var shownMode = regexp.MustCompile(`[⏸⏵] (\w[\w' ]*?) on\b`)

// Mode is the permission mode that the footer shows. It is empty if none is shown.
func (s Screen) Mode() chat.Mode {
	for _, line := range slices.Backward(s.footer) {
		match := shownMode.FindStringSubmatch(line)
		for mode, spelling := range modeSpellings {
			if match != nil && match[1] == spelling.shown {
				return mode
			}
		}
		if strings.HasPrefix(strings.TrimSpace(line), "? for shortcuts") {
			return chat.ModeManual // an older Claude names every mode but this
		}
	}
	return ""
}

var errModeNotReached = errors.New("claude does not offer that mode, or is not at rest")

// SetMode presses the key that cycles through the modes until the footer shows the wanted one.
// If that is not among them, it stops where it began.
func (t Terminal) SetMode(ctx context.Context, wanted chat.Mode) error {
	ctx, cancel := context.WithTimeout(ctx, keyTimeout)
	defer cancel()
	screen, err := t.awaitBox(ctx, func(s Screen) bool { return s.Mode() != "" })
	first := screen.Mode()
	for presses := 0; err == nil && screen.Mode() != wanted; presses++ {
		hasComeRound := presses > 0 && screen.Mode() == first
		if hasComeRound || presses == maxModes {
			return errModeNotReached
		}
		screen, err = t.nextMode(ctx, screen)
	}
	return err
}

// nextMode presses the key only while no dialog can come, since there it would approve something.
func (t Terminal) nextMode(ctx context.Context, before Screen) (Screen, error) {
	status, err := t.Status()
	if err != nil || !status.State.AtRest() {
		return Screen{}, errModeNotReached
	}
	if err := t.Perform(ctx, keymap.CycleMode); err != nil {
		return Screen{}, err
	}
	return t.awaitBox(ctx, func(s Screen) bool { return s.Mode() != before.Mode() })
}
