package front

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/route"
	"github.com/botmux/botmux/internal/support/panics"
)

// askPatience is how long the machines have to answer a query. The router waits meanwhile.
const askPatience = 2 * time.Second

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
