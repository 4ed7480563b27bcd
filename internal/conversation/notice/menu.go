package notice

import "github.com/botmux/botmux/internal/chat"

// Menu is a reply with buttons that stand for commands.
type Menu struct {
	Reply     chat.Reply
	Shortcuts []chat.Shortcut
}

func newMenu(title chat.Phrase) Menu {
	return Menu{Reply: chat.Reply{Title: title, Tone: chat.ToneAsk}}
}

func (m *Menu) add(shortcut chat.Shortcut) { m.Shortcuts = append(m.Shortcuts, shortcut) }
