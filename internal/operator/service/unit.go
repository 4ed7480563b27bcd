package service

import (
	"context"
	"fmt"
	"strconv"
	"strings"
)

// The exit statuses that a unit's failure is explained by.
const (
	exitFailure = 1
	// ExitConfig is EX_CONFIG: starting again will not help, so systemd does not try.
	ExitConfig = 78
	// exitNoProgram is systemd's own, for a program that it cannot run.
	exitNoProgram = 203
)

// activity is what systemd calls a unit's ActiveState.
type activity string

const (
	active    activity = "active"
	reloading activity = "reloading"
	inactive  activity = "inactive"
	failed    activity = "failed"
)

// UnitState is what systemd says of one unit.
type UnitState struct {
	Name string
	// PID is its main process, and Since when that was started, in systemd's words.
	PID   int
	Since string
	// IsEnabled says that it starts with the user's systemd.
	IsEnabled bool

	command        string
	activity       activity
	isAboutToRetry bool
	// result and exitStatus say how it last ended, and statusText is the daemon's last report.
	result     string
	exitStatus int
	statusText string
}

const shownProperties = "MainPID,ExecMainStartTimestamp,UnitFileState,ExecStart,ActiveState,SubState,Result,ExecMainStatus,StatusText"

func showUnit(ctx context.Context, unit string) (UnitState, error) {
	listing, err := askSystemctl(ctx, "show", unit, "--property="+shownProperties)
	if err != nil {
		return UnitState{}, explainNoManager(err)
	}
	return parseUnitState(unit, listing), nil
}

func parseUnitState(unit, listing string) UnitState {
	properties := map[string]string{}
	for line := range strings.SplitSeq(listing, "\n") {
		name, value, _ := strings.Cut(line, "=")
		properties[name] = value
	}
	// A unit that has never run has zero for both.
	pid, _ := strconv.Atoi(properties["MainPID"])
	exitStatus, _ := strconv.Atoi(properties["ExecMainStatus"])
	return UnitState{
		Name:           unit,
		PID:            pid,
		Since:          properties["ExecMainStartTimestamp"],
		IsEnabled:      strings.HasPrefix(properties["UnitFileState"], "enabled"),
		command:        properties["ExecStart"],
		activity:       activity(properties["ActiveState"]),
		isAboutToRetry: properties["SubState"] == "auto-restart",
		result:         properties["Result"],
		exitStatus:     exitStatus,
		statusText:     properties["StatusText"],
	}
}

// State asks systemd about a unit. If that is not running, the error says why, and what to do.
func (s Service) State(ctx context.Context, unit string) (UnitState, error) {
	state, err := showUnit(ctx, unit)
	if err != nil {
		return state, err
	}
	return state, s.checkRunning(state)
}

func (s Service) checkUnit(ctx context.Context, unit string) error {
	_, err := s.State(ctx, unit)
	return err
}

// checkRunning returns nil for a unit that runs, and otherwise an error that says why not, and what to do.
func (s Service) checkRunning(u UnitState) error {
	logs, install := s.Command("service logs"), s.Command("service install")
	hasFailed := u.activity == failed || u.isAboutToRetry
	switch {
	case u.activity == active, u.activity == reloading:
		return nil
	case u.activity == inactive:
		return fmt.Errorf("%s is stopped: run `systemctl --user start %[1]s`", u.Name)
	case hasFailed && u.exitStatus == exitNoProgram:
		return fmt.Errorf("%s has failed, since its program was moved or removed: run %s", u.Name, install)
	case u.isAboutToRetry:
		return fmt.Errorf("%s has failed, and systemd is about to try again: %s\nIf this lasts, see %s", u.Name, u.cause(), logs)
	case hasFailed:
		return fmt.Errorf("%s has failed: %s\nSee %s. Mend it, and run %s, which also gives it this shell's PATH", u.Name, u.cause(), logs, install)
	}
	return fmt.Errorf("%s is %s: try again in a moment", u.Name, u.activity)
}

// cause says why a unit has failed.
func (u UnitState) cause() string {
	hasExited := u.result == "exit-code"
	hasGivenReason := hasExited && u.statusText != "" && (u.exitStatus == exitFailure || u.exitStatus == ExitConfig)
	switch {
	case hasGivenReason:
		return u.statusText
	case hasExited:
		return fmt.Sprint("it exited with status ", u.exitStatus)
	}
	return "systemd gives the reason " + strconv.Quote(u.result)
}
