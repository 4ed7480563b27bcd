package notice

import (
	"slices"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
)

// choiceRefresh presses nothing. The other choices of a screen card are the names of keys.
const choiceRefresh chat.Choice = "refresh"

const lineField = "line"

// The keys stand right below the screen. Those that only move have a row to themselves, so that a slip decides nothing.
const (
	rowThatMoves   chat.ButtonRow = 1
	rowThatDecides chat.ButtonRow = 2
)

// keyButtons lack only their choices. A key that can approve something needs the screen to be shown whole.
var keyButtons = map[agent.Key]chat.Button{
	agent.KeyUp:       {Label: chat.Verbatim("↑"), Row: rowThatMoves},
	agent.KeyDown:     {Label: chat.Verbatim("↓"), Row: rowThatMoves},
	agent.KeyLeft:     {Label: chat.Verbatim("←"), Row: rowThatMoves},
	agent.KeyRight:    {Label: chat.Verbatim("→"), Row: rowThatMoves},
	agent.KeyTab:      {Label: chat.Verbatim("Tab"), Row: rowThatMoves},
	agent.KeyEscape:   {Label: chat.Verbatim("Esc"), Row: rowThatDecides},
	agent.KeyEnter:    {Label: chat.Verbatim("Enter"), Row: rowThatDecides, NeedsWhole: true, Tone: chat.ToneAsk},
	agent.KeySpace:    {Label: chat.SayKeySpace.With(), Row: rowThatDecides, NeedsWhole: true},
	agent.KeyShiftTab: {Label: chat.Verbatim("Shift+Tab"), Row: rowThatDecides, NeedsWhole: true},
	agent.KeyText:     {Label: chat.SayKeyText.With(), NeedsWhole: true, Requires: [][]string{{lineField}}},
}

var withheldReasons = map[agent.Withheld]chat.Say{
	agent.WithheldCostsMoney: chat.SayEnterCosts,
	agent.WithheldNotWhole:   chat.SayEnterNotWhole,
}

// Screen shows a terminal below the reason for showing it, with a button for each key that may be pressed.
func Screen(why chat.Reply, terminal agent.Terminal) chat.Reply {
	card := why.AddCode(terminal.Text)
	if terminal.Text == "" {
		card = card.Add(chat.SayNoScreen)
	}
	if reason, isWithheld := withheldReasons[terminal.Withheld]; isWithheld {
		card = card.Add(reason)
	}
	card.Title = chat.SayScreenTitle.With()
	card.Tone = chat.ToneAsk

	for _, key := range terminal.Keys {
		keyButton := keyButtons[key]
		keyButton.Choice = chat.Choice(key)
		if key == agent.KeyText {
			card.Fields = []chat.Field{{Name: lineField, Label: chat.SayKeyLine.With()}}
		}
		card.Buttons = append(card.Buttons, keyButton)
	}
	card.Buttons = append(card.Buttons, button(chat.SayRefresh, "", choiceRefresh))
	return card
}

// OffersKeysOf reports whether a screen card has the very keys that a terminal takes.
func OffersKeysOf(card chat.Reply, terminal agent.Terminal) bool {
	for key := range keyButtons {
		if _, isOffered := card.Button(chat.Choice(key)); isOffered != slices.Contains(terminal.Keys, key) {
			return false
		}
	}
	return true
}

// ReadPress turns a click on a screen card into a key. It reports false if the click is on no key of that card.
func ReadPress(card chat.Reply, click chat.Click) (agent.Press, bool) {
	if _, isOffered := card.Button(click.Choice); !isOffered || click.Choice == choiceRefresh {
		return agent.Press{}, false
	}
	press := agent.Press{Key: agent.Key(click.Choice)}
	if press.Key != agent.KeyText {
		return press, true
	}
	press.Text = withoutControls(click.Field(lineField))
	return press, press.Text != ""
}
