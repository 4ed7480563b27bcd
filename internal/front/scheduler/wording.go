package scheduler

import (
	"errors"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/schedule"
	"github.com/botmux/botmux/internal/store"
)

const (
	runsShown = 3
	// How many characters of a prompt a list has, a card about one schedule, and the notice of its deletion.
	promptInList  = 120
	promptOnCard  = 1000
	promptDeleted = 4000
)

// menu is a reply with buttons that stand for commands.
type menu struct {
	reply     chat.Reply
	shortcuts []chat.Shortcut
}

func number(row store.Schedule) chat.Arg { return chat.Text(row.ID.String()) }
func maker(row store.Schedule) chat.Arg  { return chat.Arg{Person: row.Maker} }

func inFull(t time.Time) chat.Arg { return chat.Arg{Time: t, InFull: true} }

// confirmation shows how a new schedule was understood. row.Due must be in the configured zone.
func confirmation(row store.Schedule, rule schedule.Rule) menu {
	reply := chat.Reply{Title: chat.SayScheduleMade.With(number(row), chat.Text(row.Words)), Tone: chat.ToneGood}
	reply = reply.Add(chat.SayPrompt, chat.Text(chat.Clip(row.Prompt, promptOnCard)))
	reply = reply.AddPhrase(nextRuns(rule, row.Due))
	where := chat.SayRunsHere
	if !row.Direct && row.Root == "" {
		where = chat.SayRunsInNewThread
	}
	return menu{reply: reply.Add(where), shortcuts: buttons(row)}
}

func nextRuns(rule schedule.Rule, first time.Time) chat.Phrase {
	if !rule.Repeats() {
		return chat.SayScheduleOnlyRun.With(inFull(first))
	}
	var lines []chat.Phrase
	for run := first; len(lines) < runsShown && !run.IsZero(); run = rule.Next(run) {
		lines = append(lines, chat.SayVerbatim.With(inFull(run)))
	}
	return chat.SayScheduleNextRuns.With(chat.Arg{Phrase: chat.Lines(lines...)})
}

func buttons(row store.Schedule) []chat.Shortcut {
	button := func(label chat.Say, action Action) chat.Shortcut {
		return chat.Shortcut{Label: label.With(), Command: chat.VerbSchedule.With(string(action) + " " + row.ID.String())}
	}
	pauseOrResume := button(chat.SayPauseSchedule, Pause)
	if row.State == store.SchedulePaused {
		pauseOrResume = button(chat.SayResumeSchedule, Resume)
	}
	return []chat.Shortcut{button(chat.SayRunNow, RunNow), pauseOrResume, button(chat.SayDeleteSchedule, Delete)}
}

// entry is a schedule's lines in a list, with its buttons below them.
func entry(row store.Schedule) []chat.Shortcut {
	state := chat.SayScheduleIsDue.With(inFull(row.Due))
	if row.State == store.SchedulePaused {
		state = chat.SayScheduleIsPaused.With()
	}
	shortcuts := buttons(row)
	for i := range shortcuts {
		shortcuts[i].Beside = i > 0
	}
	prompt := chat.Text(chat.OneLine(row.Prompt, promptInList))
	shortcuts[0].About = chat.SayScheduleEntry.With(number(row), chat.Text(row.Words), maker(row), prompt, chat.Arg{Phrase: state})
	return shortcuts
}

func listing(rows []store.Schedule) menu {
	if len(rows) == 0 {
		return menu{reply: chat.Notice(chat.SayNoSchedules).Add(chat.SayScheduleExamples)}
	}
	list := menu{reply: chat.Reply{Title: chat.SayScheduleList.With()}}
	for _, row := range rows {
		list.shortcuts = append(list.shortcuts, entry(row)...)
	}
	return list
}

var actionsDone = map[Action]chat.Say{Pause: chat.SaySchedulePaused, Resume: chat.SayScheduleResumed, RunNow: chat.SayScheduleStarted}

// afterAction shows a deleted schedule as the command that makes it again, in case a finger has slipped.
func afterAction(action Action, row store.Schedule) menu {
	if action == Delete {
		command := chat.VerbSchedule.With(row.Words + ": " + chat.Clip(row.Prompt, promptDeleted))
		return menu{reply: chat.Notice(chat.SayScheduleDeleted, number(row)).AddCode(command.String())}
	}
	return menu{reply: chat.Reply{Title: actionsDone[action].With(number(row))}, shortcuts: entry(row)}
}

// explain words an error of schedule.Parse.
func explain(err error, now time.Time) chat.Reply {
	switch {
	case errors.Is(err, schedule.ErrTooFrequent):
		return chat.Notice(chat.SayScheduleTooFrequent, chat.Span(schedule.MinInterval))
	case errors.Is(err, schedule.ErrPast):
		return chat.Notice(chat.SaySchedulePast, chat.Arg{Time: now})
	case errors.Is(err, schedule.ErrNever):
		return chat.Notice(chat.SayScheduleNever).Add(chat.SayScheduleExamples)
	case errors.Is(err, schedule.ErrNoPrompt):
		return chat.Notice(chat.SayScheduleNoPrompt).Add(chat.SayScheduleExamples)
	}
	return chat.Notice(chat.SayScheduleUnreadable).Add(chat.SayScheduleExamples)
}

func runTitle(row store.Schedule) chat.Reply {
	return chat.Reply{Title: chat.SayScheduleRun.With(number(row))}
}

// runHeading stands above the prompt of a run that is due.
func runHeading(row store.Schedule, decision schedule.Decision, now time.Time) chat.Reply {
	heading := runTitle(row).Add(chat.SayRunIsFor, maker(row), chat.Arg{Time: decision.For})
	if decision.Action == schedule.RunLate {
		heading = heading.Add(chat.SayRunIsLate, chat.Span(now.Sub(decision.For)))
	}
	if decision.Missed > 0 {
		heading = heading.Add(chat.SayRunsMissed, chat.Number(decision.Missed))
	}
	return heading
}
