package larksim

import (
	"slices"
	"time"

	"github.com/botmux/botmux/internal/chat"
)

// pusher turns what people do to messages into events.
type pusher struct {
	world     *world
	archive   *archive
	app       *app
	hub       *hub
	intercept func(Message) PushFault
}

func (p *pusher) push(m *stored) {
	if !p.mayReceive(m) {
		return
	}
	var fault PushFault
	if p.intercept != nil {
		fault = p.intercept(m.Message)
	}
	send := func() {
		event := m.receiveEvent(p.archive.chats[m.Chat].direct)
		if p.world.has(HidesRoots) {
			delete(event["message"].(object), "root_id")
		}
		m.pushed = p.hub.deliver("im.message.receive_v1", event, p.world.opts.Ladder)
		if fault.Twice {
			p.hub.deliver("im.message.receive_v1", event, p.world.opts.Ladder)
		}
	}
	switch {
	case fault.Drop:
	case fault.Delay > 0:
		time.AfterFunc(fault.Delay, func() { p.world.update(send) })
	default:
		send()
	}
}

// mayReceive reports whether the app's scopes let it receive an event for m.
func (p *pusher) mayReceive(m *stored) bool {
	if p.archive.chats[m.Chat].direct {
		return p.app.granted(scopeDirect)
	}
	atBot := slices.ContainsFunc(m.mentions, func(person chat.Person) bool { return person.ID == BotID })
	return p.app.granted(scopeGroup) || (atBot && p.app.granted(scopeGroupAt))
}

func (p *pusher) pushRecall(m *stored) {
	event := object{
		"message_id":  m.ID,
		"chat_id":     m.Chat,
		"recall_time": millis(p.world.stamp()),
		"recall_type": "message_owner",
	}
	m.pushed = p.hub.deliver("im.message.recalled_v1", event, p.world.opts.Ladder)
}
