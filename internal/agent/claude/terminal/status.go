package terminal

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/botmux/botmux/internal/agent/claude/keymap"
	"github.com/botmux/botmux/internal/agent/proc"
	"github.com/botmux/botmux/internal/support/retry"
	"github.com/botmux/botmux/internal/transcript"
)

// State is what Claude says it is doing. It is empty until Claude is ready.
type State string

// The states.
const (
	Idle    State = "idle"
	Busy    State = "busy"    // a turn runs, or a sub-agent is still working after one
	Waiting State = "waiting" // a dialog is open
	Shell   State = "shell"   // the turn is over, and a background command runs
)

// AtRest reports whether no turn is running.
func (s State) AtRest() bool { return s == Idle || s == Shell }

// Status is what Claude publishes about itself in its pid file, <config dir>/sessions/<pid>.json.
type Status struct {
	Session transcript.SessionID
	Dir     string
	Name    string
	Version string
	State   State
	// WaitingFor says what kind of dialog is open.
	WaitingFor string
	// Changed is when State was set.
	Changed time.Time
}

// IsModelsQuestion reports whether the open dialog is a question that the model asks.
func (s Status) IsModelsQuestion() bool {
	return s.WaitingFor == "input needed" || s.WaitingFor == "approve AskUserQuestion"
}

// WaitID identifies this status by the time at which it was set. It tells a dialog from an earlier one that looks the same.
func (s Status) WaitID() string { return strconv.FormatInt(max(s.Changed.UnixMilli(), 0), 10) + "/" }

// IsMenu reports whether the open dialog is one of Claude's own menus, such as that of /resume.
func (s Status) IsMenu() bool { return s.WaitingFor == "dialog open" }

// Instance is a Claude process, with the directory where it keeps its files.
type Instance struct {
	proc.Process
	ConfigDir string `json:"config_dir"`
}

// ConfigDir is where a Claude with this environment keeps its files.
func ConfigDir(env []string) string {
	if dir := lastValue(env, "CLAUDE_CONFIG_DIR"); dir != "" {
		return dir
	}
	return filepath.Join(lastValue(env, "HOME"), ".claude")
}

// lastValue returns the value of an environment variable. If the name is repeated, the last one counts.
func lastValue(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// UsesScreenReader reports whether a setting, a variable or a flag has Claude draw for a screen reader.
func (i Instance) UsesScreenReader() bool {
	arguments := i.Arguments()
	byVariable, _ := strconv.ParseBool(lastValue(i.Environment(), "CLAUDE_AX_SCREEN_READER"))
	return byVariable || slices.Contains(arguments, "--ax-screen-reader") || keymap.LoadPreferences(i.ConfigDir).ScreenReader
}

// Recognise reports whether p is a Claude. It is one if it has a pid file.
func Recognise(p proc.Process) (Instance, bool) {
	instance := Instance{Process: p, ConfigDir: ConfigDir(p.Environment())}
	_, err := instance.Status()
	return instance, err == nil || errors.Is(err, ErrMidWrite)
}

// PidFile is the path of the file that holds the instance's Status.
func (i Instance) PidFile() string {
	return filepath.Join(i.ConfigDir, "sessions", strconv.Itoa(i.PID)+".json")
}

// The reasons why a pid file that exists cannot be used.
var (
	ErrMidWrite = errors.New("the pid file is being written")
	errStale    = errors.New("the pid file was left by another process")
)

// A pid file that is being written is read again a few times, over about 30 ms in all.
const (
	maxRereads         = 5
	firstRereadPause   = time.Millisecond
	longestRereadPause = 16 * time.Millisecond
)

// Status reads the pid file. The file outlives a kill -9, so it counts only if this very process wrote it.
func (i Instance) Status() (Status, error) {
	pauses := retry.Backoff(firstRereadPause, longestRereadPause)
	for rereads := 0; ; rereads++ {
		status, err := i.readStatus()
		if !errors.Is(err, ErrMidWrite) || rereads == maxRereads {
			return status, err
		}
		time.Sleep(pauses.NextBackOff())
	}
}

// pidFile holds the fields that botmux reads from a pid file. Its times are Unix milliseconds.
type pidFile struct {
	SessionID       transcript.SessionID
	Cwd             string
	Name            string
	Version         string
	ProcStart       string
	StartedAt       int64
	Status          State
	WaitingFor      string
	UpdatedAt       int64
	StatusUpdatedAt int64
}

// isOfEarlierProcess reports whether the file was left by a process that had the pid before this one.
func (f pidFile) isOfEarlierProcess(live proc.Info) bool {
	ticksAreKnown := live.StartTicks != "" && f.ProcStart != ""
	if ticksAreKnown {
		return f.ProcStart != live.StartTicks
	}
	return f.StartedAt != 0 && time.UnixMilli(f.StartedAt).Before(live.StartTime)
}

func (i Instance) readStatus() (Status, error) {
	data, err := os.ReadFile(i.PidFile())
	if err != nil {
		return Status{}, err
	}
	var file pidFile
	if err := json.Unmarshal(data, &file); err != nil {
		return Status{}, ErrMidWrite
	}
	info, alive := i.Info()
	if !alive || file.isOfEarlierProcess(info) || !file.SessionID.Valid() {
		return Status{}, errStale
	}
	return Status{
		Session:    file.SessionID,
		Dir:        file.Cwd,
		Name:       file.Name,
		Version:    file.Version,
		State:      file.Status,
		WaitingFor: file.WaitingFor,
		Changed:    time.UnixMilli(cmp.Or(file.StatusUpdatedAt, file.UpdatedAt)),
	}, nil
}

// OtherSessions returns the sessions in use by the other live Claudes that share this config directory.
func (i Instance) OtherSessions() []transcript.SessionID {
	var sessions []transcript.SessionID
	entries, _ := os.ReadDir(filepath.Dir(i.PidFile())) // without the directory there are no others
	for _, entry := range entries {
		pid, err := strconv.Atoi(strings.TrimSuffix(entry.Name(), ".json"))
		if err != nil || pid == i.PID {
			continue
		}
		identity, alive := proc.Identify(pid)
		if !alive {
			continue
		}
		other := Instance{Process: identity, ConfigDir: i.ConfigDir}
		if status, err := other.Status(); err == nil {
			sessions = append(sessions, status.Session)
		}
	}
	return sessions
}
