package larksim

import (
	"context"
	"fmt"
	"slices"

	"github.com/botmux/botmux/internal/chat"
)

// clicker presses buttons as Lark's client does.
type clicker struct {
	world   *world
	archive *archive
	hub     *hub
	uploads uploads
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
func (k *clicker) click(ctx context.Context, c chat.Click, match func(Button) bool, description string) (chat.Toast, error) {
	var d *delivery
	k.world.update(func() {
		m := k.archive.messages[c.Message]
		if m == nil {
			return
		}
		pressed, found := k.findButton(m, match)
		if !found {
			return
		}
		event := object{
			"operator": object{"open_id": c.By, "tenant_key": tenantKey},
			"token":    k.world.newID("c"),
			"host":     "im_message",
			"context":  object{"open_message_id": m.ID, "open_chat_id": m.Chat},
			"action":   pressed.action(c.Fields),
		}
		d = k.hub.deliver("card.action.trigger", event, nil)
	})
	if d == nil {
		return chat.Toast{}, fmt.Errorf("message %q never had a button %s", c.Message, description)
	}
	if err := k.hub.awaitAck(ctx, d); err != nil {
		return chat.Toast{}, err
	}
	var reply clickResponse
	decode(d.response, &reply)
	refused := reply.Toast.Type == "error" || reply.Toast.Type == "warning"
	return chat.Toast{Text: reply.Toast.Content, Refused: refused}, nil
}

// findButton returns the first matching button in the latest version of a card that has one.
func (k *clicker) findButton(m *stored, match func(Button) bool) (button, bool) {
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
