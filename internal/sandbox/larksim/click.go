package larksim

import (
	"context"
	"fmt"
	"slices"

	"github.com/botmux/botmux/internal/chat"
)

// Press clicks the first button with this label on a card, in its latest version that has one.
// Fields fill in its form, and may be nil.
func (s *Sim) Press(
	ctx context.Context, by chat.UserID, card chat.MessageID, label string, fields map[string][]string,
) (chat.Toast, error) {
	click := chat.Click{By: by, Message: card, Fields: fields}
	hasLabel := func(b Button) bool { return b.Label == label }
	return s.click(ctx, click, hasLabel, fmt.Sprintf("labelled %q", label))
}

// Click presses the button that has c.Choice, and c.Card if that is set, on the
// card c.Message, as c.By, with c.Fields filled in. A button that a patch removed
// can still be pressed, as on a phone that has not seen the patch.
func (s *Sim) Click(ctx context.Context, c chat.Click) (chat.Toast, error) {
	hasChoice := func(b Button) bool { return b.Choice == c.Choice && (c.Card == "" || b.Card == c.Card) }
	return s.click(ctx, c, hasChoice, fmt.Sprintf("with the choice %q", c.Choice))
}

// clickResponse is the bot's answer to a click.
type clickResponse struct {
	Toast struct {
		Type    string `json:"type"`
		Content string `json:"content"`
	} `json:"toast"`
}

// click presses the matching button on c.Message, and waits for the bot's toast.
// The description of the button is for the error if there is no such button.
func (s *Sim) click(ctx context.Context, c chat.Click, match func(Button) bool, description string) (chat.Toast, error) {
	var d *delivery
	s.update(func() {
		m := s.messages[c.Message]
		if m == nil {
			return
		}
		pressed, found := s.findButton(m, match)
		if !found {
			return
		}
		event := object{
			"operator": object{"open_id": c.By, "tenant_key": tenantKey},
			"token":    s.newID("c"),
			"host":     "im_message",
			"context":  object{"open_message_id": m.ID, "open_chat_id": m.Chat},
			"action":   pressed.action(c.Fields),
		}
		d = s.deliver("card.action.trigger", event, nil)
	})
	if d == nil {
		return chat.Toast{}, fmt.Errorf("message %q never had a button %s", c.Message, description)
	}
	if err := s.awaitAck(ctx, d); err != nil {
		return chat.Toast{}, err
	}
	var reply clickResponse
	decode(d.response, &reply)
	refused := reply.Toast.Type == "error" || reply.Toast.Type == "warning"
	return chat.Toast{Text: reply.Toast.Content, Refused: refused}, nil
}

// findButton returns the first matching button in the latest version of a card that has one.
func (s *Sim) findButton(m *stored, match func(Button) bool) (button, bool) {
	versions := append(slices.Clone(m.Earlier), m.Body)
	for _, body := range slices.Backward(versions) {
		for _, b := range s.inspect(body).buttons {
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
	for name, tag := range b.form {
		given := fields[name]
		switch {
		case tag == "multi_select_static":
			values[name] = append([]string{}, given...)
		case len(given) > 0:
			values[name] = given[0]
		case tag == "input":
			values[name] = ""
		}
	}
	action["form_value"] = values
	return action
}
