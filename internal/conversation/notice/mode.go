package notice

import "github.com/botmux/botmux/internal/chat"

var aboutModes = map[chat.Mode]chat.Say{
	chat.ModePlan:   chat.SayAboutPlan,
	chat.ModeManual: chat.SayAboutManual,
	chat.ModeEdits:  chat.SayAboutEdits,
	chat.ModeAuto:   chat.SayAboutAuto,
}

// Modes names the current mode, and offers the others.
func Modes(current chat.Mode, offered []chat.Mode) Menu {
	menu := newMenu(chat.SayModeIs.With(current.InWords()))
	for _, mode := range offered {
		if mode != current {
			menu.add(chat.Shortcut{Label: mode.InWords().Phrase, About: aboutModes[mode].With(), Command: chat.VerbMode.With(string(mode))})
		}
	}
	return menu
}

// ModeSet confirms a mode, and says what it means.
func ModeSet(mode chat.Mode) chat.Reply {
	return chat.Notice(chat.SayModeSet, mode.InWords(), chat.Arg{Phrase: aboutModes[mode].With()})
}
