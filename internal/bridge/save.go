package bridge

import (
	"errors"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/conversation"
	"github.com/botmux/botmux/internal/store"
)

// saveChange writes a step's change as the store's rows.
func saveChange(tx *store.HostTx, id chat.ConversationID, change conversation.Change) error {
	var errs []error
	if change.Record != nil {
		errs = append(errs, tx.SaveConversation(conversationRow(*change.Record)))
	}
	if change.LeftSession != "" {
		errs = append(errs, tx.LeaveSession(string(change.LeftSession), id, time.Now()))
	}
	for _, input := range change.Inputs {
		errs = append(errs, tx.SaveInput(inputRow(input)))
	}
	if change.Cards != nil {
		errs = append(errs, tx.ReplaceLiveCards(id, cardRows(*change.Cards)))
	}
	if change.Tasks != nil {
		errs = append(errs, tx.ReplaceTasks(id, taskRows(*change.Tasks)))
	}
	if change.DropsGrants {
		errs = append(errs, tx.DeleteGrants(id))
	}
	for _, grant := range change.Grants {
		errs = append(errs, tx.AddGrant(id, store.Grant(grant)))
	}
	if !change.Update.IsEmpty() {
		errs = append(errs, tx.SendUpdate(change.Update))
	}
	return errors.Join(errs...)
}

func conversationRow(record conversation.Record) store.Conversation {
	return store.Conversation{
		ID:          record.ID,
		Home:        record.Home,
		TurnTo:      record.TurnTo,
		EndedTaskTo: record.EndedTaskTo,
		StoppedTurn: string(record.StoppedTurn),
		Agent:       record.Agent,
		KeepsAgent:  record.KeepsAgent,
		Adopted:     record.Adopted,
		Title:       record.Title,
		Asker:       record.Asker,
		Model:       record.Model,
		ChosenMode:  record.ChosenMode,
		ChosenDir:   record.ChosenDir,
		Workdir:     record.Workdir,
		Worktree:    store.Worktree(record.Worktree),
		OrderedDir:  record.OrderedDir,
		Active:      record.Active,
		Closed:      record.Closed,
		Reached:     record.Reached,
		Phase:       string(record.Process.Phase),
		Limit: store.Limit{
			Phase:    string(record.Limit.Phase),
			Kind:     string(record.Limit.Limit.Kind),
			Words:    record.Limit.Words,
			ResetsAt: record.Limit.Limit.ResetsAt,
			HitAt:    record.Limit.HitAt,
			Resumes:  record.Limit.Resumes,
			To:       record.Limit.To,
		},
		Session:       string(record.Session),
		Process:       string(record.ProcessID),
		Checkpoint:    string(record.Checkpoint),
		Mode:          record.Mode,
		UsedModel:     record.Usage.Model,
		ContextTokens: record.Usage.Tokens,
	}
}

func inputRow(input conversation.Input) store.Input {
	return store.Input{
		Content:  *input.Content,
		Tag:      input.Tag,
		Stage:    string(input.Stage),
		Outcome:  input.Outcome,
		ToldHold: string(input.ToldHold),
		Wording:  input.Wording,
		GivenAt:  input.GivenAt,
	}
}

func taskRows(tasks []conversation.Task) []store.Task {
	var rows []store.Task
	for _, t := range tasks {
		rows = append(rows, store.Task{Kind: string(t.Task.Kind), Name: t.Task.Name, Seen: t.Seen, To: t.To})
	}
	return rows
}

func cardRows(cards conversation.Cards) []store.LiveCard {
	var rows []store.LiveCard
	for _, q := range cards.Questions {
		rows = append(rows, store.LiveCard{Purpose: store.ForQuestion, Subject: string(q.ID), Phase: string(q.Phase), Started: q.Asked, Card: *q.Card})
	}
	if p := cards.Progress; p.Card != nil {
		rows = append(rows, store.LiveCard{
			Purpose: store.ForProgress,
			Subject: string(p.Turn),
			Phase:   string(p.Phase),
			Started: p.Started,
			Shown:   p.Shown,
			Patches: p.EarlyPatches,
			Card:    *p.Card,
		})
	}
	if h := cards.Hold; h.Card != nil {
		rows = append(rows, store.LiveCard{Purpose: store.ForHold, Subject: string(h.Reason), Card: *h.Card})
	}
	if s := cards.Screen; s.Card != nil {
		rows = append(rows, store.LiveCard{
			Purpose: store.ForScreen,
			Subject: string(s.View),
			Phase:   string(s.Phase),
			Shown:   s.Shown,
			Patches: s.Followed,
			Card:    *s.Card,
		})
	}
	if cards.Continue != nil {
		rows = append(rows, store.LiveCard{Purpose: store.ForContinue, Card: *cards.Continue})
	}
	return rows
}
