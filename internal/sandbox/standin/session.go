package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"github.com/google/uuid"

	"github.com/botmux/botmux/internal/agent/proc"
)

// record is a line of the transcript, or a part of one.
type record map[string]any

// maxPendingLines is how many lines can wait for their time to be written.
const maxPendingLines = 256

// session keeps the files: the transcript and the pid file.
type session struct {
	// lag and stale are the flags of those names.
	lag   time.Duration
	stale bool

	cwd, projectDir, pidFile string
	// id is the current session, and firstID the one that the process started with.
	id, firstID string
	// leaf is the uuid of the last record.
	leaf string
	// unanswered says that the file ends in a turn that an earlier process did not finish.
	unanswered bool
	// lastReport is the state and the session that the pid file has.
	lastReport string
	lines      chan pendingLine
}

// pendingLine is a line of the transcript that is to be written at a later time.
type pendingLine struct {
	path string
	data []byte
	due  time.Time
}

var notAlphanumeric = regexp.MustCompile(`[^A-Za-z0-9]`)

// open starts the new session id, or continues the session resume.
func (s *session) open(id, resume string) (err error) {
	s.cwd, err = os.Getwd()
	if err != nil {
		return err
	}
	config := filepath.Join(os.Getenv("HOME"), ".claude")
	s.projectDir = filepath.Join(config, "projects", notAlphanumeric.ReplaceAllString(s.cwd, "-"))
	s.pidFile = filepath.Join(config, "sessions", fmt.Sprint(os.Getpid(), ".json"))
	s.id = cmp.Or(id, resume, uuid.NewString())
	s.firstID = s.id
	s.lines = make(chan pendingLine, maxPendingLines)
	go s.write()

	data, err := os.ReadFile(s.path())
	exists := err == nil
	mustExist := resume != ""
	if exists != mustExist {
		return fmt.Errorf("session %s: --resume needs its file to exist, and --session-id needs it not to", s.id)
	}
	for line := range bytes.Lines(data) {
		var r struct{ UUID, Type string }
		if err := json.Unmarshal(line, &r); err == nil && r.UUID != "" {
			s.leaf = r.UUID
			s.unanswered = r.Type != "system" // a finished turn ends in a system record
		}
	}
	return errors.Join(os.MkdirAll(s.projectDir, 0o700), os.MkdirAll(filepath.Dir(s.pidFile), 0o700))
}

func (s *session) path() string { return filepath.Join(s.projectDir, s.id+".jsonl") }

// write appends lines as Claude Code does: late, and with no file kept open.
func (s *session) write() {
	for line := range s.lines {
		time.Sleep(time.Until(line.due))
		file, err := os.OpenFile(line.path, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
		must(err)
		_, err = file.Write(line.data)
		must(errors.Join(err, file.Close()))
	}
}

// note adds a record that is outside the parent graph.
func (s *session) note(r record) { s.append(s.path(), r) }

// append has a record written to a file, after the lag.
func (s *session) append(path string, r record) {
	now := time.Now()
	r["sessionId"] = s.id
	r["timestamp"] = now.UTC().Format("2006-01-02T15:04:05.000Z")
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	must(encoder.Encode(r))
	s.lines <- pendingLine{path, line.Bytes(), now.Add(s.lag)}
}

// add adds a record as the child of the last one.
func (s *session) add(kind string, r record) {
	s.leaf = s.link(r, kind, s.leaf)
	s.note(r)
}

// link makes a record the child of parent, if there is one, and returns its uuid.
func (s *session) link(r record, kind, parent string) (id string) {
	r["parentUuid"] = nil
	if parent != "" {
		r["parentUuid"] = parent
	}
	id = uuid.NewString()
	maps.Copy(r, record{
		"type":        kind,
		"uuid":        id,
		"isSidechain": false,
		"userType":    "external",
		"entrypoint":  "cli",
		"cwd":         s.cwd,
		"version":     "2.1.358",
	})
	return id
}

func (s *session) noteQueue(operation, text string) {
	r := record{"type": "queue-operation", "operation": operation}
	if text != "" {
		r["content"] = text
	}
	s.note(r)
}

// clear moves to a new session. The old file gets one more line, which does not name the new one.
func (s *session) clear() {
	s.note(record{"type": "cost-state"})
	s.id = uuid.NewString()
	s.leaf = ""
	s.unanswered = false
	const (
		caveat  = "<local-command-caveat></local-command-caveat>"
		command = "<command-name>/clear</command-name>\n<command-message>clear</command-message>"
	)
	s.add("user", record{"isMeta": true, "message": record{"role": "user", "content": caveat}})
	s.add("user", record{"message": record{"role": "user", "content": command}})
	s.add("system", record{"subtype": "local_command", "content": "<local-command-stdout></local-command-stdout>"})
}

// writePidFile rewrites the pid file in place, if the state or the session has changed.
func (s *session) writePidFile(state string, now time.Time) {
	named := s.id
	if s.stale {
		named = s.firstID
	}
	if s.lastReport == state+named {
		return
	}
	s.lastReport = state + named
	self, _ := proc.Inspect(os.Getpid()) // this process is alive
	status := record{
		"pid":             os.Getpid(),
		"procStart":       self.StartTicks,
		"sessionId":       named,
		"cwd":             s.cwd,
		"kind":            "interactive",
		"status":          state,
		"statusUpdatedAt": now.UnixMilli(),
	}
	if state == "waiting" {
		status["waitingFor"] = "permission prompt"
	}
	data, err := json.Marshal(status)
	must(err)
	must(os.WriteFile(s.pidFile, data, 0o600))
}
