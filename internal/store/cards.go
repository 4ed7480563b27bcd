package store

import (
	"time"

	"github.com/botmux/botmux/internal/agent/claude/hook"
	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/route"
	"github.com/botmux/botmux/internal/transcript"
)

// CardKind says what a card's buttons do.
type CardKind string

// The kinds of card. A click on an Offer goes into the inbox; the conversation's worker watches all others.
const (
	Offer        CardKind = "offer"
	HookCard     CardKind = "hook"
	DialogCard   CardKind = "dialog"
	ProgressCard CardKind = "progress"
	HoldCard     CardKind = "hold"
	ContinueCard CardKind = "continue"
)

// Card is a posted reply with buttons. Only one click on it ever counts.
type Card struct {
	ID      chat.CardID  `json:"id"`
	Kind    CardKind     `json:"kind"`
	Created time.Time    `json:"created"`
	Post    chat.PostKey `json:"post"`
	To      chat.Target  `json:"to"`
	Reply   chat.Reply   `json:"reply"`
	Need    route.Need   `json:"need"`
	// For, if set, is the only one besides the owners who may click.
	For chat.UserID `json:"for,omitempty"`

	// Click is written by Tx.Click alone.
	Click *chat.Click `json:"click,omitempty"`
	Done  bool        `json:"done,omitempty"`

	// Items are what each choice of an Offer puts into the inbox.
	Items map[chat.Choice]Item `json:"items,omitempty"`
	// Hook is the request of a HookCard, and Caller the process that waits for its answer.
	Hook   hook.Call        `json:"hook,omitzero"`
	Caller terminal.Process `json:"caller,omitzero"`
	// Dialog is the text of a DialogCard. It and a HookCard are void once Claude's status time is no longer Asked.
	Dialog string    `json:"dialog,omitempty"`
	Asked  time.Time `json:"asked,omitzero"`
	// Turn is what a ProgressCard shows, from Started on; Patched is its last update.
	Turn    transcript.ID `json:"turn,omitempty"`
	Started time.Time     `json:"started,omitzero"`
	Patched time.Time     `json:"patched,omitzero"`
	// Held is the reason to wait that a HoldCard gives.
	Held chat.Say `json:"held,omitempty"`
}

func (t *Tx) saveCard(c *Card) error {
	return save(t, c, `INSERT INTO cards (doc, id, conversation, watched, created) VALUES (?1, ?2, ?3, ?4, ?5)
		ON CONFLICT (id) DO UPDATE SET doc = ?1, watched = ?4`,
		c.ID, c.Post.Conversation, c.Kind != Offer && !c.Done, c.Created.UnixMilli())
}

// Click stores a click, and reports whether it is the first on a card that is not done.
func (t *Tx) Click(c chat.Click) (counts bool, err error) {
	if err := save(t, &c, `UPDATE cards SET click = ? WHERE id = ? AND click = 'null' AND doc -> 'done' IS NULL`, c.Card); err != nil {
		return false, err
	}
	err = t.tx.QueryRow(`SELECT changes()`).Scan(&counts)
	return counts, err
}

const selectCards = `SELECT json_set(doc, '$.click', json(click)) FROM cards `

// Card returns one card, or nil.
func (s *Store) Card(id chat.CardID) (*Card, error) {
	return first[Card](s, selectCards+`WHERE id = ?`, id)
}

// Watched returns the cards that a conversation's worker has to look after, oldest first.
func (s *Store) Watched(id chat.ConversationID) ([]*Card, error) {
	return all[Card](s, selectCards+`WHERE conversation = ? AND watched = 1 ORDER BY rowid`, id)
}
