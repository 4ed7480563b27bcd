//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/botmux/botmux/internal/agent/proc"
	"github.com/botmux/botmux/internal/agent/tmux"
	"github.com/botmux/botmux/internal/sandbox/rig"
)

// machine is the front, or one of its hosts.
type machine struct {
	*rig.Rig
	// name is empty for the front, and so is network.
	name    machineName
	network *network
	// daemon is held to start, stop or limit the daemon, and cable while that is unplugged.
	daemon, cable sync.Mutex
	// crash has the daemon killed now, and limited says that its disk has been full.
	crash   chan struct{}
	limited bool
}

type machineName string

func (m *machine) isHost() bool { return m.name != "" }

// within has the processes that work starts run in the machine's network.
func (m *machine) within(work func() error) error {
	if m.isHost() {
		return m.network.do(work)
	}
	return work()
}

func (m *machine) hasExited() bool {
	select {
	case <-m.Exited():
		return true
	default:
		return false
	}
}

// killDaemon kills at any moment, its start included, and at the moments that others pick as the worst.
func (s *saboteur) killDaemon(ctx context.Context, m *machine) {
	d := s.dice("daemon" + string(m.name))
	for {
		crash, life := m.crash, d.upTo(pick(d, 100*time.Millisecond, 2*time.Second, 3*time.Second, 3*time.Second))
		if s.hosts > 0 { // a message has to get through two daemons, and the link between them
			life *= 3
		}
		if d.below(25) == 0 { // long enough to have to notice a dead socket by itself
			crash, life = nil, 10*time.Second
		}
		select {
		case <-ctx.Done():
		case <-m.Exited():
		case <-crash:
		case <-time.After(life):
		}
		if s.isLull() && !m.hasExited() && ctx.Err() == nil {
			continue
		}
		m.daemon.Lock()
		if ctx.Err() != nil && !m.limited {
			m.daemon.Unlock()
			return
		}
		s.restart(ctx, m, d.upTo(pick(d, time.Millisecond, 100*time.Millisecond, time.Second)))
		m.daemon.Unlock()
	}
}

// restart kills a daemon, and starts it again after a pause. It needs the machine's lock.
func (s *saboteur) restart(ctx context.Context, m *machine, pause time.Duration) {
	killed := daemonKilled
	if m.isHost() {
		killed = hostKilled
		defer s.beginOn(m, hostAway)()
	}
	if status := m.Stop(syscall.SIGKILL); status < 0 {
		s.count(killed)
	} else if !m.limited { // it may refuse to start on a full disk
		s.fail(fmt.Errorf("the daemon %s ended by itself, with status %d", m.name, status))
	}
	sleep(ctx, pause)
	if !m.isHost() {
		s.note(func(e *evidence) { e.restarts = append(e.restarts, time.Now()) })
	}
	noWait, cancel := context.WithCancel(ctx)
	cancel()
	if err := m.within(func() error { return m.Start(noWait) }); err != nil && !errors.Is(err, context.Canceled) {
		s.fail(err)
	}
	m.limited = false
}

// crashNow has a daemon killed, unless it is down or spared just now.
func (m *machine) crashNow() {
	select {
	case m.crash <- struct{}{}:
	default:
	}
}

// fillDisk makes a daemon's writes fail from some offset on, which may be in the middle of a commit.
func (s *saboteur) fillDisk(ctx context.Context, d *dice) bool {
	m := pick(d, s.machines...)
	limit := func(bytes uint64) error {
		m.daemon.Lock()
		defer m.daemon.Unlock()
		if m.hasExited() { // its pid may be another's by now
			return os.ErrProcessDone
		}
		m.limited = m.limited || bytes != unix.RLIM_INFINITY
		return unix.Prlimit(m.PID(), unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: unix.RLIM_INFINITY}, nil)
	}
	room := 0
	if wal, err := os.Stat(filepath.Join(m.StateDir, "botmux.db-wal")); err == nil {
		room = pick(d, 0, d.below(int(wal.Size())+1))
	}
	if err := limit(uint64(room)); err != nil {
		return false
	}
	defer s.beginOn(m, noRoom)()
	sleep(ctx, d.upTo(1500*time.Millisecond))
	_ = limit(unix.RLIM_INFINITY) // or it has ended, and its limit with it
	s.unlimitTmux(ctx, m)
	return true
}

// unlimitTmux is for a tmux server that the daemon has started meanwhile. It and its panes would keep the limit for good.
func (s *saboteur) unlimitTmux(ctx context.Context, m *machine) {
	if !s.hasCodex() { // only then is tmux ever killed
		return
	}
	pid, err := tmux.Private(m.StateDir).PID(ctx)
	if err != nil {
		return
	}
	for _, heir := range append(proc.Snapshot().Descendants(pid), proc.Process{PID: pid}) {
		_ = unix.Prlimit(heir.PID, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: unix.RLIM_INFINITY, Max: unix.RLIM_INFINITY}, nil) // or it has ended
	}
}
