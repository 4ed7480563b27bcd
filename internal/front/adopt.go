package front

import (
	"slices"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/route"
	"github.com/botmux/botmux/internal/store"
)

// adoptSurvey has the running agents that an /adopt could mean, on all of its sender's machines.
// It is nil if only one machine can be meant, which then deals with the command itself.
type adoptSurvey struct {
	target string
	survey Survey
}

func (ms machines) askForAdoptable(message store.Message, command chat.Command) (*adoptSurvey, error) {
	fleet, err := ms.all(ms.front.store.Fleet())
	if err != nil {
		return nil, err
	}
	target := chat.AdoptTarget(command.Args)
	owned := fleet.OwnedBy(message.Message.Sender)
	named, _ := fleet.CutMachine(command)
	mayBeListed := target != "" || message.Message.Direct
	isMachineKnown := len(owned) < 2 || named != "" || message.IsSentAnew()
	if isMachineKnown || !mayBeListed {
		return nil, nil
	}
	survey, err := ms.survey(owned, func(chat.Machine) chat.Query { return chat.Query{Adoptable: &target} })
	survey.Answers = slices.DeleteFunc(survey.Answers, func(a MachineAnswer) bool { return len(a.Answer.Adoptable) == 0 })
	return &adoptSurvey{target: target, survey: survey}, err
}

// onlyMatch returns the one machine that has an agent at the target, or nil.
func (p *adoptSurvey) onlyMatch() *chat.Machine {
	if p == nil || p.target == "" || len(p.survey.Answers) != 1 {
		return nil
	}
	return &p.survey.Answers[0].Machine
}

// needsList reports whether the front answers the command. Otherwise a machine does: it adopts, or says why it cannot.
func (p *adoptSurvey) needsList() bool {
	return p != nil && (p.target == "" || len(p.survey.Answers) > 1)
}

// offerAdoptable answers an /adopt with one card for all machines.
func (r *routing) offerAdoptable() error {
	survey := r.adoptable.survey
	var agents []chat.Adoptable
	for _, answer := range survey.Answers {
		name := answer.Machine.Name
		for _, agent := range answer.Answer.Adoptable {
			about := chat.Lines(agent.About, chat.SayOnMachine.With(chat.Text(name)))
			agents = append(agents, chat.Adoptable{
				Pick:    route.PickOn(name, agent.Pick),
				Agent:   agent.Agent,
				Address: name + ":" + agent.Address,
				About:   about,
			})
		}
	}
	if len(agents) == 0 {
		return r.conclude(route.Verdict{Outcome: chat.Refused, Notice: survey.addUnreached(chat.Notice(chat.SayAdoptNone))})
	}
	card := chat.NewAdoptCard(newCardID(), r.input(), r.agent, agents)
	card.Reply = survey.addUnreached(card.Reply)
	card.Need = chat.NeedUser // each machine checks the sender when the pick comes
	card.For = r.message.Message.Sender
	if err := postCard(r.tx, card); err != nil {
		return err
	}
	return settle(r.tx, r.message, chat.Obeyed)
}
