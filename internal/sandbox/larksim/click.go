package larksim

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/botmux/botmux/internal/chat"
)

// undoWindow is for how long after the response to a click Lark undoes a patch of that card.
const undoWindow = time.Second

var (
	// ErrFieldRequired means that Lark's client did not submit a form, because a required control was empty.
	ErrFieldRequired = errors.New("a required field is empty")
	// ErrCardRefused means that the bot took a click, and that Lark refused the card in its response.
	ErrCardRefused = errors.New("the card in the response was refused")
)

// clicker presses buttons as Lark's client does.
type clicker struct {
	world   *world
	archive *archive
	hub     *hub
	uploads uploads
}

// clicks is the state of the clicks on one card.
type clicks struct {
	pending  int
	answered time.Time // the latest response, by the clock that Advance moves
}

func (c clicks) undoesPatchAt(now time.Time) bool {
	return c.pending > 0 || now.Sub(c.answered) < undoWindow
}

// clickResponse is the bot's answer to a click.
type clickResponse struct {
	Toast struct {
		Type    string `json:"type"`
		Content string `json:"content"`
	} `json:"toast"`
	Card *struct {
		Type string          `json:"type"`
		Data json.RawMessage `json:"data"`
	} `json:"card"`
}

// press is one click on its way.
type press struct {
	delivery *delivery
	toast    chat.Toast
	refusal  error // of the card in the response
}

// click presses the matching button on c.Message, and waits for the bot's toast.
// The description of the button is for the error if there is no such button.
func (k *clicker) click(ctx context.Context, c chat.Click, match func(Button) bool, description string) (chat.Toast, error) {
	var p *press
	var err error
	k.world.update(func() { p, err = k.begin(c, match, description) })
	if err != nil {
		return chat.Toast{}, err
	}
	if err := k.hub.awaitAck(ctx, p.delivery); err != nil {
		return chat.Toast{}, err
	}
	return p.toast, p.refusal
}

func (k *clicker) begin(c chat.Click, match func(Button) bool, description string) (*press, error) {
	m := k.archive.messages[c.Message]
	pressed, found := k.findButton(m, match)
	if !found {
		return nil, fmt.Errorf("message %q never had a button %s", c.Message, description)
	}
	for name, control := range pressed.form {
		if control.isRequired() && len(c.Fields[name]) == 0 {
			return nil, fmt.Errorf("%w: %s", ErrFieldRequired, name)
		}
	}
	action := pressed.action(c.Fields)
	if pressed.form != nil && k.world.opts.OmitFormValue {
		delete(action, "value")
	}
	event := object{
		"operator": object{"open_id": c.By, "tenant_key": tenantKey},
		"token":    k.world.newID("c"),
		"host":     "im_message",
		"context":  object{"open_message_id": m.ID, "open_chat_id": m.Chat},
		"action":   action,
	}
	k.world.spoilClick(event)
	p := &press{}
	m.clicks.pending++
	p.delivery = k.hub.call("card.action.trigger", event, func(response []byte) {
		m.clicks.pending--
		m.clicks.answered = k.world.now()
		p.toast, p.refusal = k.showResponse(m, response)
	})
	return p, nil
}

// showResponse puts the response's card, if it has one, in the place of m's.
func (k *clicker) showResponse(m *stored, encoded []byte) (chat.Toast, error) {
	var response clickResponse
	decode(encoded, &response)
	refused := response.Toast.Type == "error" || response.Toast.Type == "warning"
	toast := chat.Toast{Text: response.Toast.Content, Refused: refused}
	if response.Card == nil || k.world.has(IgnoresResponseCards) {
		return toast, nil
	}
	body := chat.Body{Type: chat.BodyCard, Content: string(response.Card.Data)}
	seen := inspect(body, k.uploads)
	switch {
	case response.Card.Type != "raw":
		return toast, fmt.Errorf("%w: its type is %q", ErrCardRefused, response.Card.Type)
	case seen.refusal.refused():
		return toast, fmt.Errorf("%w: %s", ErrCardRefused, seen.refusal.msg)
	case k.world.failsAudit(seen):
		return toast, fmt.Errorf("%w by the audit", ErrCardRefused)
	}
	m.show(body, seen)
	return toast, nil
}

// findButton returns the first matching button in the latest version of a card that has one.
func (k *clicker) findButton(m *stored, match func(Button) bool) (button, bool) {
	if m == nil {
		return button{}, false
	}
	versions := append(slices.Clone(m.Earlier), m.Body)
	for _, body := range slices.Backward(versions) {
		for _, b := range inspect(body, k.uploads).buttons {
			if match(b.shown) {
				return b, true
			}
		}
	}
	return button{}, false
}

// action returns the part of the callback that says which button was pressed, and what its form holds.
func (b button) action(fields map[string][]string) object {
	action := object{"tag": "button", "name": b.name, "value": b.value}
	if b.form == nil {
		return action
	}
	values := object{}
	for name, control := range b.form {
		given := fields[name]
		switch {
		case control.Tag == "multi_select_static":
			values[name] = append([]string{}, given...)
		case len(given) > 0:
			values[name] = given[0]
		case control.Tag == "input":
			values[name] = ""
		}
	}
	action["form_value"] = values
	return action
}
