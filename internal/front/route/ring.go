package route

import (
	"slices"

	"github.com/botmux/botmux/internal/chat"
)

// Notified are the people who are notified of a card: by a mention on it, or by a copy in their direct chat.
type Notified struct{ Mentioned, Messaged []chat.UserID }

// WhomToNotify finds someone who can answer a card, given its asker's role and who is known to be in its group.
// That is the asker if possible, then the owners in the group, and else all owners.
func WhomToNotify(a chat.Access, card chat.Card, asker chat.Role, members []chat.UserID) Notified {
	askerMayAnswer := !card.Asker.IsCaller() && a.Principal(card.Asker, asker).Meets(card.Need)
	switch {
	case card.Asker == "", askerMayAnswer && card.To.Direct: // there every message notifies
		return Notified{}
	case askerMayAnswer:
		return Notified{Mentioned: []chat.UserID{card.Asker}}
	}
	present := slices.DeleteFunc(slices.Clone(a.Owners), func(owner chat.UserID) bool { return !slices.Contains(members, owner) })
	if len(present) > 0 {
		return Notified{Mentioned: present}
	}
	return Notified{Messaged: a.Owners}
}
