package notice

import "github.com/botmux/botmux/internal/chat"

// maxDestinations is how many places a card offers.
const maxDestinations = 12

// Destination is a directory that a conversation could move to.
type Destination struct{ Name, Dir string }

// WithDestinations returns the menu with a button for each place, below a line.
func (m Menu) WithDestinations(line chat.Say, places []Destination) Menu {
	if len(places) > 0 {
		m.Reply = m.Reply.Add(line)
	}
	for _, place := range places[:min(len(places), maxDestinations)] {
		m.add(chat.Shortcut{Label: chat.Verbatim(place.Name), Command: chat.VerbCd.With(`"` + place.Dir + `"`)})
	}
	return m
}

// WithNearMisses is WithDestinations for the few places that a name may have meant.
func (m Menu) WithNearMisses(places []Destination) Menu {
	const mostOffered = 5
	return m.WithDestinations(chat.SayDidYouMean, places[:min(len(places), mostOffered)])
}

// WorktreeFailed says why a conversation has no copy of its project, in git's words.
func WorktreeFailed(project, cause string) chat.Reply {
	return chat.Notice(chat.SayWorktreeFailed, chat.Text(project)).AddCode(chat.Clip(cause, maxError))
}
