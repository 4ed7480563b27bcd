package main

import (
	"errors"
	"net/http"

	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/front/render"
	"github.com/botmux/botmux/internal/front/request"
	"github.com/botmux/botmux/internal/front/scheduler"
	"github.com/botmux/botmux/internal/operator/api"
	"github.com/botmux/botmux/internal/operator/control"
	"github.com/botmux/botmux/internal/store"
)

// errFromConversation keeps a conversation's agent from writing to other threads, and from reading what they have asked.
var errFromConversation = errors.New("this cannot be done from within a conversation: run it in a terminal of your own")

// frontFor returns the front to a process on the local socket, unless that belongs to a conversation.
func (d *daemon) frontFor(caller int) (*localFront, error) {
	id, err := d.host.bridge.ConversationOf(d.host.agentAbove(caller))
	if err != nil {
		return nil, err
	}
	if id != "" {
		return nil, errFromConversation
	}
	return d.front()
}

// Messages implements control.Daemon.
func (d *daemon) Messages() http.Handler { return d.newAPI(d.identifyLocal) }

// messagesForSite is the API for the callers of the configuration. A host of a fleet has none.
func (d *daemon) messagesForSite() http.Handler {
	return d.newAPI(api.NewKeys(d.config.Callers).Identify)
}

// newAPI has no Intake on a host of a fleet, so identify must refuse every caller there.
func (d *daemon) newAPI(identify func(*http.Request) (string, error)) http.Handler {
	server := api.Server{Identify: identify, Phrase: render.New(d.config.Language, d.config.Timezone.Location).PhraseAbout, Log: d.log}
	if f, err := d.front(); err == nil {
		server.Intake = f.front.Requests
	}
	return server.Handler()
}

func (d *daemon) identifyLocal(r *http.Request) (string, error) {
	caller, err := control.CallerOf(r)
	if err == nil {
		_, err = d.frontFor(caller)
	}
	if err != nil {
		return "", request.Refuse(request.Forbidden, "%s", err)
	}
	return config.LocalCaller, nil
}

// Schedules implements control.Daemon.
func (d *daemon) Schedules(caller int) ([]control.Schedule, error) {
	f, err := d.frontFor(caller)
	if err != nil {
		return nil, err
	}
	rows, err := f.front.Scheduler.All()
	schedules := make([]control.Schedule, len(rows))
	for i, row := range rows {
		schedules[i] = d.describeSchedule(row)
	}
	return schedules, err
}

// ChangeSchedule implements control.Daemon.
func (d *daemon) ChangeSchedule(caller int, change control.ScheduleChange) error {
	f, err := d.frontFor(caller)
	if err != nil {
		return err
	}
	return f.front.Scheduler.Do(scheduler.Action(change.Action), change.ID)
}

func (d *daemon) describeSchedule(row store.Schedule) control.Schedule {
	described := control.Schedule{ID: row.ID, Maker: row.Maker, Chat: row.Chat, When: row.Words, Prompt: row.Prompt}
	described.Paused = row.State == store.SchedulePaused
	if !described.Paused {
		described.Next = row.Due.In(d.config.Timezone.Location)
	}
	return described
}
