package front

import (
	"github.com/botmux/botmux/internal/chat"
)

// principal is the message's sender, as its conversation is told of them.
func (r *routing) principal() chat.Principal {
	m := r.message.Message
	from := r.destination.Machine.Profile.Access.Principal(m.Sender, r.destination.role)
	switch {
	case m.Sender.IsCaller():
		from.Name = m.Sender.CallerName()
	case !m.Direct:
		known, _ := r.front.names.cached(m.Sender)
		from.Name = known.name
	}
	if m.Origin != nil {
		return from.AsUnattended()
	}
	return from
}

// input is the message as its conversation gets it.
func (r *routing) input() chat.Input {
	m := r.message.Message
	input := chat.Input{
		Key:          r.message.Key,
		Conversation: r.message.Conversation,
		Kind:         chat.InputCommand,
		Created:      r.message.Created,
		ClockAhead:   r.front.history.ClockAhead(),
		Missed:       m.Missed,
		From:         r.principal(),
		To:           r.route.To,
		Command:      r.destination.Command,
		Pick:         r.destination.Pick,
	}
	if m.Origin != nil {
		input.OnlyIn = m.Origin.OnlyIn
	}
	if r.command.Verb == "" {
		input.Kind = chat.InputPrompt
		input.Text = m.Text
	}
	if input.Kind == chat.InputPrompt || r.command.Verb.Rules().TakesPrompt {
		input.HasExtras = len(m.Attachments) > 0 || m.Forwarded || r.route.Quote != "" || len(m.Unreadable) > 0
	}
	return input
}
