package missed

import (
	"maps"
	"time"

	"github.com/botmux/botmux/internal/chat"
)

// A Hearing is worth saving after as many messages as one call lists, or after some time,
// since the messages of other bots are listed and never pushed.
const (
	saveAfterMessages = 50
	saveAfter         = 10 * time.Minute
)

// Hearing records, for each group, until when the long connection was up with no gap since the group's last listing.
// The next listing need go back only that far, which matters because a group can say far more
// than is meant for the bot. Its times are by Lark's clock. The zero value has heard nothing.
type Hearing struct {
	// last is when the present connection was last heard from.
	last time.Time
	// following has the groups that have had no gap since they were listed, each with its newest pushed message.
	following map[chat.ChatID]time.Time
	// ended has where the hearing of a group stopped, at the loss of a connection.
	ended map[chat.ChatID]time.Time
	// savedUntil is what last was when it was last saved, and unsaved counts the messages since.
	savedUntil time.Time
	unsaved    int
}

// Follow notes that a place has been listed up to the present connection.
func (h *Hearing) Follow(place chat.Place) {
	if !isGroup(place) {
		return
	}
	if h.following == nil {
		h.following = map[chat.ChatID]time.Time{}
	}
	if _, isFollowed := h.following[place.Chat]; !isFollowed {
		h.following[place.Chat] = time.Time{}
	}
}

// Heard notes that something, if only a pong, has come by the connection.
func (h *Hearing) Heard(at time.Time) { h.last = at }

// Pushed notes a message that has come by the connection.
func (h *Hearing) Pushed(m chat.Message) {
	if newest, isFollowed := h.following[m.Chat]; isFollowed {
		h.following[m.Chat] = later(newest, m.Created)
		h.unsaved++
	}
}

// Disconnected begins a gap in every group. It begins when the connection was last heard
// from, and not now, since a connection can be dead for minutes before that shows.
func (h *Hearing) Disconnected() {
	*h = Hearing{ended: h.Until()}
}

// Until returns how far each group has been heard.
func (h *Hearing) Until() map[chat.ChatID]time.Time {
	until := map[chat.ChatID]time.Time{}
	maps.Copy(until, h.ended)
	for group, newest := range h.following {
		until[group] = later(h.last, newest)
	}
	return until
}

// IsWorthSaving reports whether so much has been heard since the last save that, after a crash, a listing would take another call.
func (h *Hearing) IsWorthSaving() bool {
	isStale := len(h.following) > 0 && h.last.Sub(h.savedUntil) >= saveAfter
	return isStale || h.unsaved >= saveAfterMessages
}

// MarkSaved notes that the result of Until is being stored.
func (h *Hearing) MarkSaved() {
	h.savedUntil = h.last
	h.unsaved = 0
}
