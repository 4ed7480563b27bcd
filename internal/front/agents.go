package front

import (
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/route"
	"github.com/botmux/botmux/internal/store"
)

// anyAgent is what a reply of the front's own speaks of if it belongs to no conversation.
func (ms machines) anyAgent(tx *store.FrontTx) (chat.AgentName, error) {
	fleet, err := ms.all(tx.Fleet().FleetReader)
	var agents []chat.AgentName
	for _, machine := range fleet {
		agents = append(agents, machine.Agents()...)
	}
	return chat.AgentAmong(agents), err
}

// agentOf is what a reply of the front's own speaks of if it belongs to a conversation, which may be unknown.
func (ms machines) agentOf(tx *store.FrontTx, id chat.ConversationID) (chat.AgentName, error) {
	binding, err := tx.Bindings().Of(id)
	if err != nil {
		return "", err
	}
	if binding != nil && binding.Agent != "" {
		return binding.Agent, nil
	}
	return ms.anyAgent(tx)
}

// agentMeant is what the front's reply to the message speaks of.
func (r *routing) agentMeant() (chat.AgentName, error) {
	isForConversation := r.binding.IsOpen() || r.route.Way == route.ToEnded
	if isForConversation && r.command.Verb.Rules().Scope != chat.ScopeFront {
		return r.front.machines.agentOf(r.tx, r.binding.Conversation)
	}
	return r.front.machines.anyAgent(r.tx)
}
