package control

import (
	"context"
	"encoding/json"
	"net/http"
	"time"

	"github.com/botmux/botmux/internal/chat"
)

// Schedule is one row of botmux schedule list --json.
type Schedule struct {
	ID    chat.ScheduleID `json:"id"`
	Maker chat.UserID     `json:"maker"`
	Chat  chat.ChatID     `json:"chat"`
	// When is as its maker wrote it.
	When   string `json:"when"`
	Prompt string `json:"prompt"`
	Paused bool   `json:"paused"`
	// Next is zero while it is paused.
	Next time.Time `json:"next,omitzero"`
}

// ScheduleChange is what botmux schedule does to one.
type ScheduleChange struct {
	ID chat.ScheduleID `json:"id"`
	// Action is pause, resume, run or delete.
	Action string `json:"action"`
}

const schedulesPath = "/schedules"

func addScheduleRoutes(routes *http.ServeMux, daemon Daemon) {
	routes.HandleFunc("GET "+schedulesPath, func(w http.ResponseWriter, r *http.Request) {
		var schedules []Schedule
		caller, err := CallerOf(r)
		if err == nil {
			schedules, err = daemon.Schedules(caller)
		}
		respond(w, r, schedules, err)
	})
	routes.HandleFunc("POST "+schedulesPath, func(w http.ResponseWriter, r *http.Request) {
		change, caller, err := readRequest[ScheduleChange](w, r)
		if err == nil {
			err = daemon.ChangeSchedule(caller, change)
		}
		respond(w, r, struct{}{}, err)
	})
}

// Schedules returns all there are, the oldest first.
func (c Client) Schedules(ctx context.Context) (schedules []Schedule, err error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	encoded, err := c.call(ctx, http.MethodGet, schedulesPath, nil)
	if err == nil {
		err = json.Unmarshal(encoded, &schedules)
	}
	return schedules, err
}

// ChangeSchedule returns once the change is committed.
func (c Client) ChangeSchedule(ctx context.Context, change ScheduleChange) error {
	encoded, err := json.Marshal(change)
	if err != nil {
		return err
	}
	return c.post(ctx, callTimeout, schedulesPath, encoded)
}
