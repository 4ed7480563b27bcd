//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/agent/proc"
	"github.com/botmux/botmux/internal/agent/tmux"
)

const (
	usualStall = 8 * time.Second
	longStall  = 20 * time.Second
	// paneFaultGap is the mean time between two stalls of one Claude, and between two small sizes of one pane.
	paneFaultGap = 20 * time.Second
)

type size struct{ columns, rows int }

var (
	deskSize   = size{120, 40}
	smallSizes = []size{{20, 8}, {20, 8}, {30, 12}, {40, 10}, {60, 16}, {80, 24}, {80, 24}}
)

// seat is a conversation's terminal, with the agent that runs in it.
type seat struct {
	tmux.Listing
	place placeName
	agent proc.Process
	// server is the app-server behind a Codex.
	server proc.Process
	tty    string
	size   size
}

// findSeat needs a share of the lock on tmux.
func (p *person) findSeat(ctx context.Context) (seat, bool) {
	place := p.place.Load()
	pane, found := p.paneOf(ctx, place)
	if !found {
		return seat{}, false
	}
	s := seat{Listing: pane, place: place.name}
	const format = "#{pane_tty} #{pane_width} #{pane_height}"
	out, _ := pane.Server.Command(ctx, "display-message", "-p", "-t", string(pane.ID), format).Output() // then there is nothing to scan
	if _, err := fmt.Sscan(string(out), &s.tty, &s.size.columns, &s.size.rows); err != nil {
		return seat{}, false
	}
	if p.hasCodex() {
		return p.seatOfCodex(ctx, s)
	}
	instance, found := terminal.Find(proc.Snapshot(), pane.PID)
	s.agent = instance.Process
	return s, found
}

// slowDown suspends the terminal's output. Claude goes on running, but blocks at
// the next thing that it draws, and reads no input from then until resume is called.
func (s seat) slowDown() (resume func(), err error) {
	tty, err := os.OpenFile(s.tty, os.O_RDONLY|syscall.O_NOCTTY, 0)
	if err != nil {
		return nil, err
	}
	resume = func() {
		_ = unix.IoctlSetInt(int(tty.Fd()), unix.TCXONC, unix.TCOON) // or the pane is gone
		tty.Close()
	}
	// While Claude lives, the device cannot have become another terminal's.
	err = os.ErrProcessDone
	if s.agent.Alive() {
		err = unix.IoctlSetInt(int(tty.Fd()), unix.TCXONC, unix.TCOOFF)
	}
	if err != nil {
		tty.Close()
		return nil, err
	}
	return resume, nil
}

func (s seat) stop() (resume func(), err error) { return stopProcess(s.agent) }

// stopProcess works only on an agent under a shell, since tmux continues a pane's own process at once.
func stopProcess(process proc.Process) (resume func(), err error) {
	resume = func() { _ = syscall.Kill(process.PID, syscall.SIGCONT) } // or it has ended
	return resume, syscall.Kill(process.PID, syscall.SIGSTOP)
}

// stalls say how each kind of stall begins, and what holds while it lasts.
var stalls = map[fault]struct {
	begin     func(seat) (resume func(), err error)
	condition condition
}{
	claudeSlow:    {seat.slowDown, agentDeaf},
	claudeStopped: {seat.stop, agentDeaf},
	serverStopped: {seat.stopServer, agentDeaf},
	screenStopped: {seat.stop, screenDeaf},
}

func (p *person) stallNowAndThen(ctx context.Context) {
	d := p.world.dice(fmt.Sprint("stalls ", p.number))
	for gap := usualStall; sleep(ctx, d.upTo(gap)); gap = 2 * paneFaultGap {
		kind, length := claudeSlow, d.upTo(usualStall)
		switch {
		case p.hasCodex():
			kind = pick(d, serverStopped, screenStopped)
		case p.adopts():
			kind = pick(d, claudeSlow, claudeStopped, claudeStopped)
		}
		if d.below(10) == 0 {
			length = longStall
		}
		p.stall(ctx, kind, length)
	}
}

// stall has the person's agent, or a part of it, read no input for a time.
func (p *person) stall(ctx context.Context, kind fault, length time.Duration) {
	p.stalling.Lock()
	defer p.stalling.Unlock()
	s, found := p.findSeatWhenTmuxRuns(ctx)
	if !found {
		return
	}
	way := stalls[kind]
	resume, err := way.begin(s)
	if err != nil { // that agent has just ended
		return
	}
	defer p.begin(way.condition, s.place)()
	defer resume()
	p.count(kind)
	ctx, cancel := context.WithTimeout(ctx, length)
	defer cancel()
	stalled := s.agent
	if kind == serverStopped {
		stalled = s.server
	}
	until(ctx, func() bool { return !stalled.Alive() })
}

func (p *person) shrinkNowAndThen(ctx context.Context) {
	d := p.world.dice(fmt.Sprint("sizes ", p.number))
	for sleep(ctx, d.upTo(2*paneFaultGap)) {
		p.shrink(ctx, pick(d, smallSizes...), d.upTo(pick(d, usualStall, longStall)))
	}
}

// shrink makes the person's pane small for a time.
func (p *person) shrink(ctx context.Context, small size, length time.Duration) {
	p.resizing.Lock()
	defer p.resizing.Unlock()
	s, found := p.findSeatWhenTmuxRuns(ctx)
	if !found {
		return
	}
	defer p.begin(paneSmall, s.place)()
	p.count(shrunk)
	if !p.adopts() {
		p.fail(s.visit(ctx, small, length))
		return
	}
	p.fail(s.resize(small))
	sleep(ctx, length)
	// A Claude that has slept through both sizes never mends its screen. Its person would, and botmux may not.
	p.stalling.Lock()
	defer p.stalling.Unlock()
	time.Sleep(redraw)
	p.fail(s.resize(deskSize))
}

// resize waits for a tmux that is stalled.
func (s seat) resize(to size) error {
	cmd := s.Server.Command(context.Background(), "resize-window", "-t", string(s.ID), "-x", fmt.Sprint(to.columns), "-y", fmt.Sprint(to.rows))
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("resize the pane of %s: %w: %s", s.place, err, strings.TrimSpace(string(out)))
	}
	return nil
}

// visit attaches to the pane from a terminal of some size. The pane keeps that size when the visitor leaves.
func (s seat) visit(ctx context.Context, from size, length time.Duration) error {
	const statusLine = 1
	screen, tty, err := openTerminal(size{from.columns, from.rows + statusLine})
	if err != nil {
		return err
	}
	var draining sync.WaitGroup
	defer draining.Wait()
	defer screen.Close()
	defer tty.Close()
	draining.Go(func() { _, _ = io.Copy(io.Discard, screen) }) // until it is closed

	visitor := s.commandOfVisitor("attach-session", "-t", string(s.ID))
	visitor.Env = append(visitor.Environ(), "TERM=screen")
	visitor.Stdin = tty
	if err := visitor.Start(); err != nil {
		return err
	}
	sleep(ctx, length)
	if err := s.commandOfVisitor("detach-client", "-t", tty.Name()).Run(); err != nil {
		_ = visitor.Process.Signal(syscall.SIGTERM) // the session has ended, or the visitor has not got in yet
	}
	_ = visitor.Wait() // its status says only which of these it was
	return nil
}

// commandOfVisitor first resets the pane if it is dead. tmux 3.3 crashes when a client comes to or
// leaves a dead pane whose program had asked to hear of the focus. Nothing in botmux can prevent that.
func (s seat) commandOfVisitor(args ...string) *exec.Cmd {
	reset := []string{"if-shell", "-F", "-t", string(s.ID), "#{pane_dead}", "send-keys -R -t " + string(s.ID), ";"}
	return s.Server.Command(context.Background(), append(reset, args...)...)
}

// openTerminal returns the two ends of a new pseudo-terminal.
func openTerminal(of size) (screen, tty *os.File, err error) {
	master, err := unix.Open("/dev/ptmx", unix.O_RDWR|unix.O_NOCTTY|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, err
	}
	screen = os.NewFile(uintptr(master), "screen")
	number, err := unix.IoctlGetInt(master, unix.TIOCGPTN)
	err = errors.Join(err,
		unix.IoctlSetPointerInt(master, unix.TIOCSPTLCK, 0),
		unix.IoctlSetWinsize(master, unix.TIOCSWINSZ, &unix.Winsize{Col: uint16(of.columns), Row: uint16(of.rows)}))
	if err == nil {
		tty, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|syscall.O_NOCTTY, 0)
	}
	if err != nil {
		return nil, nil, errors.Join(err, screen.Close())
	}
	return screen, tty, nil
}

// findSeatWhenTmuxRuns waits for a stall of tmux to end, and does not keep the next one off.
func (p *person) findSeatWhenTmuxRuns(ctx context.Context) (seat, bool) {
	p.tmux.RLock()
	defer p.tmux.RUnlock()
	return p.findSeat(ctx)
}
