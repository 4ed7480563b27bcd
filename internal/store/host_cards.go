package store

import (
	"time"

	"github.com/botmux/botmux/internal/chat"
)

// CardPurpose says what a conversation keeps a card for.
type CardPurpose string

// The purposes.
const (
	ForQuestion CardPurpose = "question"
	ForProgress CardPurpose = "progress"
	ForHold     CardPurpose = "hold"
	ForScreen   CardPurpose = "screen"
	ForContinue CardPurpose = "continue"
)

// LiveCard is a card that a conversation keeps up to date.
type LiveCard struct {
	Purpose CardPurpose
	// Subject is the id of the question or of the turn, the reason for the hold, or the view of the screen.
	Subject string
	Phase   string
	// Started is when its subject began, and Shown when it was last brought up to date.
	Started, Shown time.Time
	// Patches counts those of a screen card since its last click, and the early ones of a progress card.
	Patches int
	Card    chat.Card
}

const liveCardColumns = `purpose, subject, phase, started, shown, patches, card`

func (c *LiveCard) columns() []any {
	return []any{&c.Purpose, &c.Subject, &c.Phase, millis{&c.Started}, millis{&c.Shown}, &c.Patches, asJSON(&c.Card)}
}

// ReplaceLiveCards makes these all the live cards of a conversation.
func (t *HostTx) ReplaceLiveCards(id chat.ConversationID, cards []LiveCard) error {
	if err := t.exec(`DELETE FROM live_cards WHERE conversation = ?`, id); err != nil {
		return err
	}
	for _, card := range cards {
		err := t.exec(`INSERT INTO live_cards (`+liveCardColumns+`, conversation) VALUES (?, ?, ?, ?, ?, ?, ?, ?)`, append(card.columns(), id)...)
		if err != nil {
			return err
		}
	}
	return nil
}

// LiveCards returns a conversation's live cards, in the order that they were stored.
func (h Host) LiveCards(id chat.ConversationID) ([]LiveCard, error) {
	return queryRows(h.db, failOnUnreadable[LiveCard], `SELECT `+liveCardColumns+` FROM live_cards WHERE conversation = ? ORDER BY rowid`, id)
}

// Grant is a kind of request that was allowed for a conversation.
type Grant struct {
	Directory, Action string
	IsRule            bool
}

func (g *Grant) columns() []any { return []any{&g.Directory, &g.Action, &g.IsRule} }

// AddGrant stores a grant.
func (t *HostTx) AddGrant(id chat.ConversationID, grant Grant) error {
	return t.exec(`INSERT OR IGNORE INTO grants VALUES (?, ?, ?, ?)`, id, grant.Directory, grant.Action, grant.IsRule)
}

// DeleteGrants removes all of a conversation's grants.
func (t *HostTx) DeleteGrants(id chat.ConversationID) error {
	return t.exec(`DELETE FROM grants WHERE conversation = ?`, id)
}

// Grants returns a conversation's grants.
func (h Host) Grants(id chat.ConversationID) ([]Grant, error) {
	return queryRows(h.db, failOnUnreadable[Grant], `SELECT directory, action, is_rule FROM grants WHERE conversation = ?`, id)
}
