package bridge

import (
	"errors"
	"fmt"
	"slices"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/conversation"
	"github.com/botmux/botmux/internal/store"
)

// loadState builds a conversation's state from the store's rows. One that has no row is yet to be opened.
func loadState(st store.Host, id chat.ConversationID) (*conversation.State, error) {
	state := conversation.New(id)
	row, err := st.Conversation(id)
	if err != nil {
		return nil, err
	}
	if row == nil {
		return &state, nil
	}
	state.Record = recordOf(*row)
	if phase := state.Record.Process.Phase; !phase.IsKnown() {
		return nil, fmt.Errorf("its stored phase %q is unknown", phase)
	}

	late, lateErr := st.InputsSettledWithoutTurn(id, conversation.MaxLate)
	underWay, underWayErr := st.InputsUnderWay(id)
	cards, cardsErr := st.LiveCards(id)
	grants, grantsErr := st.Grants(id)
	tasks, tasksErr := st.Tasks(id)
	if err := errors.Join(lateErr, underWayErr, cardsErr, grantsErr, tasksErr); err != nil {
		return nil, err
	}
	state.Cards = cardsOf(cards)
	state.Tasks = tasksOf(tasks)
	for _, grant := range grants {
		state.Grants = append(state.Grants, conversation.Grant(grant))
	}
	state.Inputs, err = inputsOf(slices.Concat(late, underWay))
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(state.Inputs, func(a, b conversation.Input) int { return a.Content.Created.Compare(b.Content.Created) })
	return &state, nil
}

func loadArrivals(st store.Host, id chat.ConversationID) ([]conversation.Input, error) {
	rows, err := st.StoredInputs(id)
	if err != nil {
		return nil, err
	}
	return inputsOf(rows)
}

func recordOf(row store.Conversation) conversation.Record {
	return conversation.Record{
		ID:          row.ID,
		Home:        row.Home,
		TurnTo:      row.TurnTo,
		EndedTaskTo: row.EndedTaskTo,
		StoppedTurn: agent.TurnID(row.StoppedTurn),
		Agent:       row.Agent,
		KeepsAgent:  row.KeepsAgent,
		Adopted:     row.Adopted,
		Title:       row.Title,
		Asker:       row.Asker,
		Model:       row.Model,
		ChosenMode:  row.ChosenMode,
		ChosenDir:   row.ChosenDir,
		Workdir:     row.Workdir,
		Worktree:    conversation.Worktree(row.Worktree),
		OrderedDir:  row.OrderedDir,
		Active:      row.Active,
		Closed:      row.Closed,
		Reached:     row.Reached,
		Process:     conversation.Process{Phase: conversation.Phase(row.Phase)},
		Limit: conversation.Limit{
			Phase:   conversation.LimitPhase(row.Limit.Phase),
			Limit:   agent.Limit{Kind: agent.LimitKind(row.Limit.Kind), ResetsAt: row.Limit.ResetsAt},
			Words:   row.Limit.Words,
			HitAt:   row.Limit.HitAt,
			Resumes: row.Limit.Resumes,
			To:      row.Limit.To,
		},
		Session:    agent.SessionID(row.Session),
		ProcessID:  agent.ProcessID(row.Process),
		Checkpoint: agent.Checkpoint(row.Checkpoint),
		Mode:       row.Mode,
		Usage:      agent.Usage{Model: row.UsedModel, Tokens: row.ContextTokens},
	}
}

func inputsOf(rows []store.Input) ([]conversation.Input, error) {
	var inputs []conversation.Input
	for _, row := range rows {
		input := conversation.Input{
			Content:  &row.Content,
			Tag:      row.Tag,
			Stage:    conversation.Stage(row.Stage),
			Outcome:  row.Outcome,
			ToldHold: conversation.HoldReason(row.ToldHold),
			Wording:  row.Wording,
			GivenAt:  row.GivenAt,
		}
		if !input.Stage.IsKnown() || input.Key() == "" {
			return nil, fmt.Errorf("its stored input %q at the stage %q cannot be understood", input.Key(), input.Stage)
		}
		inputs = append(inputs, input)
	}
	return inputs, nil
}

func tasksOf(rows []store.Task) []conversation.Task {
	var tasks []conversation.Task
	for _, row := range rows {
		tasks = append(tasks, conversation.Task{Task: agent.Task{Kind: agent.TaskKind(row.Kind), Name: row.Name}, To: row.To, Seen: row.Seen})
	}
	return tasks
}

func cardsOf(rows []store.LiveCard) conversation.Cards {
	var cards conversation.Cards
	for _, row := range rows {
		switch row.Purpose {
		case store.ForQuestion:
			question := conversation.Question{ID: agent.QuestionID(row.Subject), Phase: conversation.QuestionPhase(row.Phase), Asked: row.Started, Card: &row.Card}
			cards.Questions = append(cards.Questions, question)
		case store.ForProgress:
			cards.Progress = conversation.ProgressCard{
				Phase:        conversation.ProgressPhase(row.Phase),
				Turn:         agent.TurnID(row.Subject),
				Started:      row.Started,
				Shown:        row.Shown,
				EarlyPatches: row.Patches,
				Card:         &row.Card,
			}
		case store.ForHold:
			cards.Hold = conversation.HoldCard{Reason: conversation.HoldReason(row.Subject), Card: &row.Card}
		case store.ForScreen:
			cards.Screen = conversation.ScreenCard{
				Phase:    conversation.ScreenPhase(row.Phase),
				View:     agent.ViewID(row.Subject),
				Shown:    row.Shown,
				Followed: row.Patches,
				Card:     &row.Card,
			}
		case store.ForContinue:
			cards.Continue = &row.Card
		}
	}
	return cards
}
