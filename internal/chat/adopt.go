package chat

import (
	"strconv"
	"strings"
)

// maxAdoptable is how many agents the card of /adopt lists.
const maxAdoptable = 20

// Adoptable is a running agent that has no conversation.
type Adoptable struct {
	Pick  Pick      `json:"pick"`
	Agent AgentName `json:"agent,omitempty"`
	// Address is what /adopt would take to name it.
	Address string `json:"address"`
	// About says what it is doing, and where.
	About Phrase `json:"about"`
}

// NewAdoptCard answers an /adopt with a button for each agent. In a group it warns that everyone will read along.
// If the list is about AnyAgent, each row names its own.
func NewAdoptCard(id CardID, command Input, about AgentName, agents []Adoptable) Card {
	list := Reply{Agent: about, Title: SayAdoptPick.With(), Tone: ToneAsk, Buttons: []Button{{Label: SayCancel.With(), Choice: "cancel"}}}
	if !command.To.Direct {
		list = list.Add(SayAdoptWarn)
	}
	offer := &Offer{Input: command.Key, Picks: map[Choice]Pick{}}
	for i, agent := range agents[:min(len(agents), maxAdoptable)] {
		button := Button{Label: SayAdoptButton.With(Text(agent.Address)), Choice: Choice(strconv.Itoa(i))}
		offer.Picks[button.Choice] = agent.Pick
		list.Blocks = append(list.Blocks, Block{Phrase: agent.Agent.LabelRow(agent.About, about), Buttons: []Button{button}})
	}
	card := NewCard(id, command.Conversation, command.To, NeedOwner, list)
	card.Offer = offer
	return card
}

// AdoptTarget is what the arguments of /adopt name, without the quotes that people put around it.
func AdoptTarget(args string) string { return strings.Trim(args, `"'“”`) }
