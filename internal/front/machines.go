package front

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/front/route"
	"github.com/botmux/botmux/internal/store"
	"github.com/botmux/botmux/internal/support/panics"
)

// askPatience is how long the machines have to answer a query. The router waits meanwhile.
const askPatience = 2 * time.Second

// machines finds the machines of the fleet, of which the front's own is one, and what each lets a person do.
type machines struct {
	front *Front
}

// own is the front's own machine. It has the bot's access.
func (ms machines) own() chat.Machine {
	cfg := ms.front.options.Config
	profile := chat.Profile{Access: *ms.front.access.Load(), Projects: cfg.OwnProjects().Names(), Agents: ms.front.agents}
	return chat.Machine{ID: chat.FrontMachine, Name: cfg.Fleet.Name, Presence: chat.Online, Profile: profile}
}

func (ms machines) all(rows store.FleetReader) (route.Fleet, error) {
	others, err := rows.Members()
	return append(route.Fleet{ms.own()}, others...), err
}

// withID may return one that has been removed.
func (ms machines) withID(rows store.FleetReader, id chat.MachineID) (chat.Machine, error) {
	if id == chat.FrontMachine {
		return ms.own(), nil
	}
	row, err := rows.Machine(id)
	if row == nil {
		return chat.Machine{}, cmp.Or(err, fmt.Errorf("there is no machine %s", id))
	}
	return row.Machine, nil
}

// of returns the machine that a conversation is on. What belongs to no conversation is the front's own.
func (ms machines) of(rows store.FleetReader, conversation chat.ConversationID) (chat.Machine, error) {
	id, err := rows.MachineOf(conversation)
	if err != nil {
		return chat.Machine{}, err
	}
	return ms.withID(rows, id)
}

// roleWithBot is what the bot lets a person or a caller do, whichever machine they turn to.
func (ms machines) roleWithBot(tx *store.FrontTx, who chat.UserID, in chat.ChatID) (chat.Role, error) {
	if who.IsCaller() {
		return roleOfCaller(ms.front.options.Config.Callers, who, in), nil
	}
	isGuest, err := tx.Guests().Has(who)
	return ms.front.access.Load().Role(who, in, isGuest), err
}

func roleOfCaller(callers config.Callers, who chat.UserID, in chat.ChatID) chat.Role {
	if callers.LetIn(who.CallerName(), string(in)) {
		return chat.RoleUser
	}
	return chat.RoleStranger
}

// roleOn is what a person may do on a machine. The bot has to let them in, and then the machine decides.
func (ms machines) roleOn(tx *store.FrontTx, machine chat.Machine, who chat.UserID, in chat.ChatID) (chat.Role, error) {
	withBot, err := ms.roleWithBot(tx, who, in)
	if machine.ID == chat.FrontMachine || withBot == chat.RoleStranger {
		return withBot, err
	}
	return machine.Profile.Access.Role(who, in, false), err
}

// mayMessage reports whether a machine's card may be copied to a person's direct chat. Calling them its owner is not enough for that.
func (ms machines) mayMessage(machine chat.Machine, person chat.UserID) bool {
	return machine.Person == person || ms.own().IsOwnedBy(person)
}

// label has each reply of an update say which machine it is from, if there could be any doubt.
func (ms machines) label(update chat.Update, from chat.Machine) chat.Update {
	if !ms.front.options.Config.Fleet.HasHosts() {
		return update
	}
	update.Posts, update.Cards = slices.Clone(update.Posts), slices.Clone(update.Cards)
	for i := range update.Posts {
		update.Posts[i].Reply.Machine = from.Name
	}
	for i := range update.Cards {
		update.Cards[i].Reply.Machine = from.Name
	}
	return update
}

// Survey is what several machines have answered.
type Survey struct {
	Answers []MachineAnswer
	// Unreached names those that have not.
	Unreached []string
}

// MachineAnswer is one machine's part of a survey.
type MachineAnswer struct {
	Machine chat.Machine
	Answer  chat.Answer
}

// survey asks machines all at once. It fails only if the front's own does.
func (ms machines) survey(fleet route.Fleet, queryFor func(chat.Machine) chat.Query) (Survey, error) {
	ctx, cancel := context.WithTimeout(context.Background(), askPatience)
	defer cancel()
	answers, failures := make([]chat.Answer, len(fleet)), make([]error, len(fleet))
	var asking sync.WaitGroup
	for i, machine := range fleet {
		asking.Go(func() {
			failures[i] = panics.AsError(func() (err error) {
				answers[i], err = ms.front.options.Ask(ctx, machine.ID, queryFor(machine))
				return err
			})
		})
	}
	asking.Wait()

	var survey Survey
	for i, machine := range fleet {
		switch {
		case failures[i] == nil:
			survey.Answers = append(survey.Answers, MachineAnswer{machine, answers[i]})
		case machine.ID == chat.FrontMachine:
			return Survey{}, failures[i]
		default:
			survey.Unreached = append(survey.Unreached, machine.Name)
		}
	}
	return survey, nil
}

// addUnreached returns a reply that also names the machines which have not answered, if there are any.
func (s Survey) addUnreached(reply chat.Reply) chat.Reply {
	if len(s.Unreached) == 0 {
		return reply
	}
	return reply.Add(chat.SayNotListed, chat.Text(strings.Join(s.Unreached, ", ")))
}

// list surveys the machines that have open conversations within the reach of their query.
// Of each answer it keeps only the conversations that are on that machine.
func (ms machines) list(fleet route.Fleet, queryFor func(chat.Machine) chat.ListQuery) (Survey, error) {
	rows := ms.front.store.Fleet()
	var toAsk route.Fleet
	for _, machine := range fleet {
		count, err := rows.CountOpen(machine.ID, queryFor(machine).Chat)
		if err != nil {
			return Survey{}, err
		}
		if count > 0 || machine.ID == chat.FrontMachine {
			toAsk = append(toAsk, machine)
		}
	}
	survey, err := ms.survey(toAsk, func(m chat.Machine) chat.Query { return chat.Query{List: new(queryFor(m))} })
	for i, answer := range survey.Answers {
		if answer.Machine.ID == chat.FrontMachine {
			continue
		}
		open, openErr := rows.OpenOn(answer.Machine.ID)
		list := &survey.Answers[i].Answer.List
		list.Conversations = slices.DeleteFunc(list.Conversations, func(c chat.Summary) bool { return !slices.Contains(open, c.ID) })
		err = errors.Join(err, openErr)
	}
	return survey, err
}

// ListElsewhere asks the other machines for a page of their open conversations.
func (f *Front) ListElsewhere(query chat.ListQuery) (Survey, error) {
	others, err := f.store.Fleet().Members()
	if err != nil {
		return Survey{}, err
	}
	return f.machines.list(others, func(chat.Machine) chat.ListQuery { return query })
}
