package store

import (
	"slices"
	"time"

	"github.com/botmux/botmux/internal/chat"
)

// Input is a host's row for one input. Package conversation explains its fields and names its stages.
type Input struct {
	Tag      string
	Stage    string
	Outcome  chat.Outcome
	ToldHold string
	Wording  string
	GivenAt  time.Time
	Content  chat.Input
}

const inputColumns = `tag, stage, outcome, told_hold, wording, given, content`

func (i *Input) columns() []any {
	return []any{&i.Tag, &i.Stage, &i.Outcome, &i.ToldHold, &i.Wording, millis{&i.GivenAt}, asJSON(&i.Content)}
}

// AddInput stores an input at its first stage, unless its conversation has had that key before.
func (t *HostTx) AddInput(content chat.Input, tag string) error {
	return t.exec(`INSERT INTO inputs (conversation, key, created, `+inputColumns+`)
		VALUES (?, ?, ?, ?, 'stored', '', '', '', 0, ?) ON CONFLICT (conversation, key) DO NOTHING`,
		content.Conversation, content.Key, content.Created.UnixMilli(), tag, asJSON(&content))
}

// SaveInput stores the changes to an input that was added before.
func (t *HostTx) SaveInput(i Input) error {
	return t.exec(`UPDATE inputs SET (`+inputColumns+`) = (?, ?, ?, ?, ?, ?, ?) WHERE conversation = ? AND key = ?`,
		append(i.columns(), i.Content.Conversation, i.Content.Key)...)
}

// StoredInputs returns a conversation's inputs that are still at their first stage, oldest first.
func (h Host) StoredInputs(id chat.ConversationID) ([]Input, error) {
	return queryRows(h.db, failOnUnreadable[Input], `SELECT `+inputColumns+` FROM inputs INDEXED BY inputs_open
		WHERE conversation = ? AND stage != 'settled' AND stage = 'stored' ORDER BY created, seq`, id)
}

// InputsUnderWay returns a conversation's inputs that are past their first stage and not settled, oldest first.
func (h Host) InputsUnderWay(id chat.ConversationID) ([]Input, error) {
	return queryRows(h.db, failOnUnreadable[Input], `SELECT `+inputColumns+` FROM inputs INDEXED BY inputs_open
		WHERE conversation = ? AND stage != 'settled' AND stage != 'stored' ORDER BY created, seq`, id)
}

// InputsSettledWithoutTurn returns the latest of a conversation's inputs that were
// given to the agent, are settled and may still run; oldest first.
func (h Host) InputsSettledWithoutTurn(id chat.ConversationID, limit int) ([]Input, error) {
	inputs, err := queryRows(h.db, failOnUnreadable[Input], `SELECT `+inputColumns+` FROM inputs INDEXED BY inputs_late
		WHERE conversation = ? AND stage = 'settled' AND wording != '' ORDER BY created DESC, seq DESC LIMIT ?`, id, limit)
	slices.Reverse(inputs)
	return inputs, err
}

// InputWithTag returns the input of a conversation that has a tag, or nil.
func (h Host) InputWithTag(id chat.ConversationID, tag string) (*Input, error) {
	return queryRow[Input](h.db, `SELECT `+inputColumns+` FROM inputs WHERE conversation = ? AND tag = ? AND tag != ''`, id, tag)
}
