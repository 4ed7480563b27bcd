package front

import (
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/route"
	"github.com/botmux/botmux/internal/store"
)

// findRoute finds the message's route, and the binding at the end of it.
func (r *routing) findRoute() (err error) {
	m := r.message.Message
	if m.Origin != nil && m.Origin.Conversation != "" {
		return r.findRouteTo(m.Origin.Conversation)
	}
	// A message that is sent anew goes to the conversation that offered it, while that is open.
	if r.message.OfferedBy != "" {
		r.binding, err = r.tx.Bindings().Of(r.message.OfferedBy)
		if err != nil || r.binding.IsOpen() {
			r.route = route.Route{Way: route.ToThread, To: r.message.To, Quote: r.message.Quote}
			return err
		}
		r.binding = nil
	}

	thread := route.Unbound
	if m.InThread() {
		r.binding, err = r.tx.Bindings().At(m.Chat, m.Root)
		switch {
		case err != nil:
			return err
		case r.binding.IsOpen():
			thread = route.Bound
		case r.binding != nil:
			thread = route.Ended
		}
	}
	r.route = route.Find(m, r.command, thread)
	if r.route.Way == route.ToDirect || r.route.Way == route.ToNew {
		r.binding, err = r.tx.Bindings().At(m.Chat, r.route.Home().Root)
	}
	return err
}

// findRouteTo is for a caller's message that names its conversation. It goes to no other that has taken that one's place.
func (r *routing) findRouteTo(id chat.ConversationID) (err error) {
	m := r.message.Message
	r.route = route.Route{Way: route.ToThread, To: chat.Target{Chat: m.Chat, Direct: m.Direct, ReplyTo: m.ID, Root: m.Root}}
	r.binding, err = r.tx.Bindings().Of(id)
	if !r.binding.IsOpen() {
		r.route.Way = route.ToEnded
		r.binding = &store.Binding{Conversation: id, Ending: chat.EndingClosed} // it may have been deleted since
	}
	return err
}
