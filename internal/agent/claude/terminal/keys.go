package terminal

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/claude/keymap"
)

// harmlessKeys move about or cancel. They approve nothing, whatever the screen shows by now.
var harmlessKeys = []agent.Key{agent.KeyUp, agent.KeyDown, agent.KeyLeft, agent.KeyRight, agent.KeyTab, agent.KeyEscape}

// Describe says what a person in the chat may see of the screen, and which keys they may press on it.
func Describe(s Screen, status Status) agent.Terminal {
	described := agent.Terminal{Text: s.Text()}
	if s.HasBox {
		return described
	}
	described.View = agent.ViewID(fmt.Sprintf("%s%x", status.WaitID(), sha256.Sum256([]byte(compact(s.Panel.rows)))))
	described.Keys = slices.Clone(harmlessKeys)
	described.Withheld = whyNoEnter(s, status)
	if described.Withheld == "" {
		described.Keys = append(described.Keys, agent.KeyEnter)
		if s.Panel.hints("space") {
			described.Keys = append(described.Keys, agent.KeySpace)
		}
		if s.Panel.hints("shift+tab") {
			described.Keys = append(described.Keys, agent.KeyShiftTab)
		}
	}
	// Below a list of options, a paste would go to the input box.
	isField := s.Dialog.Focus == "" || asksForWords.MatchString(checkbox.ReplaceAllString(s.Dialog.Focus, ""))
	if isField || status.IsMenu() {
		described.Keys = append(described.Keys, agent.KeyText)
	}
	return described
}

// whyNoEnter says why Enter is not offered in the chat, or is empty if it is offered.
// It must not buy anything, nor approve something that the screen does not show whole.
func whyNoEnter(s Screen, status Status) agent.Withheld {
	if status.IsModelsQuestion() {
		return ""
	}
	chosen := s.Dialog.Focus
	isAsking := status.State == Waiting || status.State == "" || chosen != ""
	if chosen == "" && isAsking {
		chosen = compact(s.Panel.rows)
	}
	onlyPicksFromMenu := status.IsMenu() && s.Dialog.Focus != "" && !strings.HasPrefix(chosen, "Yes")
	mayApprove := isAsking && !onlyPicksFromMenu && !refusal.MatchString(s.Dialog.Focus)
	isLabelCutShort := strings.HasSuffix(s.Dialog.Focus, "…") && !refusal.MatchString(chosen)
	switch {
	case isPaidFor(chosen):
		return agent.WithheldCostsMoney
	case mayApprove && !s.Panel.Whole, isLabelCutShort:
		return agent.WithheldNotWhole
	}
	return ""
}

// mayPress reports whether a key that a person chose on an earlier view means the same on this screen.
func mayPress(press agent.Press, s Screen, status Status) bool {
	now := Describe(s, status)
	if s.IsBehind || !slices.Contains(now.Keys, press.Key) {
		return false
	}
	isSameWait := strings.HasPrefix(string(press.View), status.WaitID())
	return press.View == now.View || isSameWait && slices.Contains(harmlessKeys, press.Key)
}

// The keys that a dialog's list takes can be rebound. The others are sent as they are.
var (
	listActions = map[agent.Key]keymap.Action{
		agent.KeyUp:     keymap.Previous,
		agent.KeyDown:   keymap.Next,
		agent.KeyEnter:  keymap.Accept,
		agent.KeyEscape: keymap.Dismiss,
	}
	plainKeys = map[agent.Key]Key{
		agent.KeyUp:       "\x1b[A",
		agent.KeyDown:     "\x1b[B",
		agent.KeyRight:    "\x1b[C",
		agent.KeyLeft:     "\x1b[D",
		agent.KeyTab:      keyTab,
		agent.KeyShiftTab: "\x1b[Z",
		agent.KeySpace:    " ",
		agent.KeyEnter:    KeyEnter,
		agent.KeyEscape:   KeyEscape,
	}
)

// commandGuard is put before words that may end up in the input box, so that Claude cannot take them for a command.
const commandGuard = "[lark] "

// PressFor presses a key for a person in the chat. Its text must be one line with no control bytes.
// It returns ErrChanged if the screen is no longer what they saw.
func (t Terminal) PressFor(ctx context.Context, press agent.Press) error {
	screen, err := t.Look(ctx)
	if err != nil {
		return err
	}
	status, _ := t.Status() // the dialogs at the start come before the pid file does
	action, movesInList := listActions[press.Key]
	switch {
	case !mayPress(press, screen, status):
		return ErrChanged
	case press.Key == agent.KeyText && status.State != Waiting:
		return t.Paste(ctx, commandGuard+press.Text+" ")
	case press.Key == agent.KeyText:
		return t.Paste(ctx, press.Text)
	case movesInList && screen.Dialog.Focus != "":
		return t.Perform(ctx, action)
	}
	return t.Press(ctx, plainKeys[press.Key])
}
