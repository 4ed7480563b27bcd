package terminal

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/botmux/botmux/internal/transcript"
)

// State is what Claude says it is doing. It is empty until Claude is ready.
type State string

// The states.
const (
	Idle    State = "idle"
	Busy    State = "busy" // also after a turn, while a sub-agent works on
	Waiting State = "waiting"
	Shell   State = "shell" // the turn is over, and a background command runs
)

// AtRest reports whether no turn is running.
func (s State) AtRest() bool { return s == Idle || s == Shell }

// Status is Claude's pid file.
type Status struct {
	Session transcript.SessionID
	Dir     string
	Name    string
	State   State
	// Changed is when State was set.
	Changed time.Time
}

// Instance is a Claude process, with the directory where it keeps its files.
type Instance struct {
	Process
	ConfigDir string `json:"config_dir"`
}

// ConfigDir is where a Claude with this environment keeps its files.
func ConfigDir(env []string) string {
	value := func(name string) (found string) {
		for _, entry := range env {
			if v, ok := strings.CutPrefix(entry, name+"="); ok {
				found = v
			}
		}
		return found
	}
	return cmp.Or(value("CLAUDE_CONFIG_DIR"), filepath.Join(value("HOME"), ".claude"))
}

// Recognise reports whether p is a Claude, which is whether it has a pid file.
func Recognise(p Process) (Instance, bool) {
	theirs, _ := (&process.Process{Pid: int32(p.PID)}).Environ() // not every system tells: then ours applies
	instance := Instance{Process: p, ConfigDir: ConfigDir(theirs)}
	if len(theirs) < 2 {
		instance.ConfigDir = ConfigDir(os.Environ())
	}
	_, err := instance.Status()
	return instance, err == nil || errors.Is(err, ErrMidWrite)
}

// PidFile is the path of the instance's status.
func (i Instance) PidFile() string {
	return filepath.Join(i.ConfigDir, "sessions", strconv.Itoa(i.PID)+".json")
}

// Why a pid file that exists is of no use.
var (
	ErrMidWrite = errors.New("the pid file is being written")
	errStale    = errors.New("the pid file was left by another process")
)

// Status reads the pid file. One survives kill -9, so it counts only if this very process wrote it.
func (i Instance) Status() (Status, error) {
	status, err := i.readStatus()
	for wait := time.Millisecond; errors.Is(err, ErrMidWrite) && wait < 20*time.Millisecond; wait *= 2 {
		time.Sleep(wait)
		status, err = i.readStatus()
	}
	return status, err
}

func (i Instance) readStatus() (Status, error) {
	data, err := os.ReadFile(i.PidFile())
	if err != nil {
		return Status{}, err
	}
	var f struct {
		SessionID                  transcript.SessionID
		Cwd, Name, ProcStart       string
		Status                     State
		UpdatedAt, StatusUpdatedAt int64
	}
	if json.Unmarshal(data, &f) != nil {
		return Status{}, ErrMidWrite
	}
	info, alive := i.info()
	if !alive || info.stamp != "" && f.ProcStart != "" && f.ProcStart != info.stamp || !f.SessionID.Valid() {
		return Status{}, errStale
	}
	return Status{Session: f.SessionID, Dir: f.Cwd, Name: f.Name, State: f.Status, Changed: time.UnixMilli(cmp.Or(f.StatusUpdatedAt, f.UpdatedAt))}, nil
}

// Claimed returns the sessions that the other live Claudes of this config directory name.
func (i Instance) Claimed() (sessions []transcript.SessionID) {
	entries, _ := os.ReadDir(filepath.Dir(i.PidFile())) // with no directory there are none
	for _, entry := range entries {
		pid, err := strconv.Atoi(strings.TrimSuffix(entry.Name(), ".json"))
		if err != nil || pid == i.PID {
			continue
		}
		other, _ := Identify(pid) // a dead one has no status
		if status, err := (Instance{other, i.ConfigDir}).Status(); err == nil {
			sessions = append(sessions, status.Session)
		}
	}
	return sessions
}
