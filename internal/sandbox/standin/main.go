// Standin is a light stand-in for Claude Code, for runs that need more turns or
// more conversations than the real one can afford. It has what botmux looks at:
// the input box, the queue, permission dialogs, background subagents, the pid
// file and the transcript in its recorded shapes. Its answers come from the
// scripted model. It runs no hooks, and a resumed session starts with an empty context.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"sync"
	"syscall"
	"time"
)

// standin is the whole program's state.
// Its lock is released only while it waits for the model, a person or a command.
type standin struct {
	sync.Mutex
	session
	box       box
	history   []string    // the lines above the box
	dialogs   []*dialog   // the first one shows
	answered  int         // how many dialogs were answered since none was open
	subagents []*subagent // those that run

	queue   []string  // submitted, and not yet sent to the model
	busy    bool      // a goroutine is working through the queue
	context []message // what the model is sent
	unsent  []block   // the end of an interrupted turn, which the model gets with the next prompt
}

// listOfCommands is its answer to botmux's question for its commands and skills.
const listOfCommands = `{"response":{"response":{"commands":[{"name":"ship","description":"Ship it (project)"}]}}}`

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "standin:", err)
		os.Exit(1)
	}
}

func run() error {
	if slices.Contains(os.Args, "--print") {
		_, err := fmt.Println(listOfCommands)
		return err
	}
	var s standin
	id := flag.String("session-id", "", "the `id` of a new session")
	resume := flag.String("resume", "", "the `id` of a session to go on with")
	flag.DurationVar(&s.lag, "lag", 0, "how long a record takes to reach the disk; Claude Code takes about 100ms")
	flag.BoolVar(&s.stale, "stale", false, "keep the first session in the pid file after /clear, as older versions do")
	for _, ignored := range []string{"settings", "append-system-prompt", "permission-mode"} {
		flag.String(ignored, "", "ignored")
	}
	flag.Parse()

	raw := exec.Command("stty", "raw", "-echo")
	raw.Stdin = os.Stdin
	if err := errors.Join(raw.Run(), s.open(*id, *resume)); err != nil {
		return err
	}
	defer os.Remove(s.pidFile) //nolint:errcheck // botmux ignores the pid file of a process that has ended
	resized := make(chan os.Signal, 1)
	signal.Notify(resized, syscall.SIGWINCH)
	s.show()
	go s.redrawOn(resized)
	return s.readKeys(os.Stdin)
}

func (s *standin) redrawOn(resized <-chan os.Signal) {
	for range resized {
		s.Lock()
		s.draw()
		s.Unlock()
	}
}

// show brings the screen and the pid file up to date.
func (s *standin) show() {
	state := "idle"
	if s.busy || len(s.subagents) > 0 {
		state = "busy"
	}
	if len(s.dialogs) > 0 {
		state = "waiting"
	}
	s.draw()
	s.writePidFile(state, time.Now())
}

// must ends the program on an error, so that no test goes on with a stand-in that misbehaves.
func must(err error) {
	if err != nil {
		panic(err)
	}
}
