//go:build linux

package main

import (
	"context"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/botmux/botmux/internal/agent/tmux"
	"github.com/botmux/botmux/internal/sandbox/larksim"
)

// fault is a kind of thing that goes wrong.
type fault string

const (
	daemonKilled  fault = "kill -9"
	claudeKilled  fault = "Claude killed"
	claudeStopped fault = "Claude stopped"
	claudeSlow    fault = "Claude slow"
	subagentsAsk  fault = "subagents that ask"
	shrunk        fault = "small pane"
	deskKey       fault = "key at the desk"
	deskPrompt    fault = "prompt at the desk"
	rotated       fault = "rotation"
	tmuxStalled   fault = "stalled tmux"
	diskFull      fault = "full disk"
	socketCut     fault = "cut socket"
	socketDead    fault = "dead socket"
	outage        fault = "outage"
	larkError     fault = "Lark error"
	responseLost  fault = "lost response"
	eventTwice    fault = "duplicate event"
	eventLate     fault = "reordered event"
	eventDropped  fault = "dropped event"

	// Only a run with Codex has these.
	daemonStopped fault = "daemon stopped"
	serverKilled  fault = "app-server killed"
	serverStopped fault = "app-server stopped"
	screenKilled  fault = "terminal UI killed"
	screenStopped fault = "terminal UI stopped"
	tmuxKilled    fault = "tmux killed"
	turnStopped   fault = "/stop"
	deskRotation  fault = "/new at the desk"

	// Only a fleet has these.
	hostKilled  fault = "kill -9 of a host"
	partition   fault = "partition"
	hostGone    fault = "host away for minutes"
	brokerWiped fault = "broker's store wiped"
)

var allFaults = []fault{
	daemonKilled, claudeKilled, claudeStopped, claudeSlow, subagentsAsk, shrunk, deskKey, deskPrompt, rotated,
	tmuxStalled, diskFull, socketCut, socketDead, outage, larkError, responseLost, eventTwice, eventLate, eventDropped,
}

// saboteur injects the faults of a storm, except those that people cause at their terminals.
type saboteur struct {
	*world
	// lulls is how many are under way.
	lulls atomic.Int32
}

// breakThings lets the kinds of fault overlap as they will. When it returns, all is mended.
func (s *saboteur) breakThings(ctx context.Context) {
	s.Sim.Intercept(s.spoilCall(s.dice("calls")))
	defer s.Sim.Intercept(nil)
	s.Sim.InterceptPushes(s.spoilPush(s.dice("pushes")))
	defer s.Sim.InterceptPushes(nil)

	var running sync.WaitGroup
	defer running.Wait()
	for _, m := range s.machines {
		running.Go(func() { s.killDaemon(ctx, m) })
	}
	for _, p := range s.crowd {
		running.Go(func() { p.stallNowAndThen(ctx) })
		running.Go(func() { p.shrinkNowAndThen(ctx) })
	}
	running.Go(func() { s.lullOnce(ctx, s.dice("lull")) })
	every := func(mean time.Duration, f fault, inject func(context.Context, *dice) bool) {
		running.Go(func() {
			for d := s.dice(string(f)); sleep(ctx, d.upTo(2*mean)); {
				if s.isLull() {
					continue
				}
				if inject(ctx, d) {
					s.count(f)
				}
			}
		})
	}
	killGap := 40 * time.Second / time.Duration(max(s.people, 6))
	if s.hasCodex() {
		every(killGap, serverKilled, s.killServer)
		every(killGap, screenKilled, s.killScreen)
		every(40*time.Second, tmuxKilled, s.killTmux)
		every(10*time.Second, daemonStopped, s.stallDaemon)
	} else {
		every(killGap, claudeKilled, s.killClaude)
	}
	if s.hosts > 0 {
		running.Go(func() { s.leaveForMinutes(ctx, s.dice("absences")) })
		for i, host := range s.machines[1:] { // with a mean of its own each, since they share their dice
			every(time.Duration(6+i)*time.Second, partition, s.partition(host))
		}
		every(5*time.Second, brokerWiped, s.wipeBroker)
	}
	every(7*time.Second, tmuxStalled, s.stallTmux)
	every(4*time.Second, diskFull, s.fillDisk)
	every(4*time.Second, socketCut, s.whenConnected(s.Sim.DropConnections))
	every(8*time.Second, socketDead, s.whenConnected(s.Sim.Mute))
	every(8*time.Second, outage, func(ctx context.Context, d *dice) bool {
		s.Sim.SetDown(true)
		defer s.Sim.SetDown(false)
		return sleep(ctx, d.upTo(1500*time.Millisecond))
	})
}

// lullOnce stalls two agents, and leaves the daemon, its disk and its connection alone meanwhile.
// In the storm so little time counts towards the sixth promise that a silent daemon could pass.
func (s *saboteur) lullOnce(ctx context.Context, d *dice) {
	if !sleep(ctx, longStall+d.upTo(usualStall)) {
		return
	}
	defer s.beginLull()()
	var stalled sync.WaitGroup
	defer stalled.Wait()
	if s.hasCodex() {
		stalled.Go(func() { s.crowd[0].stall(ctx, serverStopped, longStall) })
		stalled.Go(func() { s.crowd[1].stall(ctx, screenStopped, longStall) })
		return
	}
	withAdoptedPane, withManagedPane := s.crowd[1], pick(d, s.crowd[0], s.crowd[2])
	stalled.Go(func() { withAdoptedPane.stall(ctx, claudeStopped, longStall) })
	stalled.Go(func() { withManagedPane.stall(ctx, claudeSlow, longStall) })
}

// beginLull has only the faults of an agent or its pane drawn, until end is called.
func (s *saboteur) beginLull() (end func()) {
	s.lulls.Add(1)
	return func() { s.lulls.Add(-1) }
}

func (s *saboteur) isLull() bool { return s.lulls.Load() > 0 }

// whenConnected waits for a connection to spoil, since a run goes on until it has had every kind of fault.
func (s *saboteur) whenConnected(inject func()) func(context.Context, *dice) bool {
	return func(ctx context.Context, _ *dice) bool {
		isConnected := until(ctx, func() bool { return s.Sim.Connections() > 0 })
		inject()
		return isConnected
	}
}

// stallTmux stops a tmux server of the rig, at times for longer than the daemon waits for one.
func (s *saboteur) stallTmux(ctx context.Context, d *dice) bool {
	s.tmux.Lock()
	defer s.tmux.Unlock()
	m := pick(d, s.machines...)
	server := pick(d, tmux.Private(m.StateDir), tmux.Private(m.StateDir), m.DeskServer())
	out, _ := server.Command(ctx, "display-message", "-p", "#{pid}").Output() // with no server there is no number
	pid, err := strconv.Atoi(strings.TrimSpace(string(out)))
	if err != nil || syscall.Kill(pid, syscall.SIGSTOP) != nil {
		return false
	}
	defer s.beginOn(m, tmuxDeaf)()
	sleep(ctx, d.upTo(pick(d, time.Second, 7*time.Second)))
	s.fail(syscall.Kill(pid, syscall.SIGCONT))
	return true
}

// killClaude kills a managed Claude.
func (s *saboteur) killClaude(ctx context.Context, d *dice) bool {
	p := pick(d, s.crowd...)
	if p.adopts() {
		return false
	}
	s.tmux.RLock()
	defer s.tmux.RUnlock()
	place := p.place.Load()
	pane, ok := s.paneOf(ctx, place)
	if !ok || syscall.Kill(pane.PID, syscall.SIGKILL) != nil {
		return false
	}
	s.noteDeath(place.name)
	return true
}

func (s *saboteur) spoilCall(d *dice) func(larksim.Call) larksim.Fault {
	soon := func() <-chan struct{} {
		release := make(chan struct{})
		time.AfterFunc(d.upTo(time.Second), func() { close(release) })
		return release
	}
	var taken sync.Map // the uuids of sends that Lark takes late, and so cannot refuse for good meanwhile
	return func(call larksim.Call) (f larksim.Fault) {
		odds := 100
		switch call.API {
		case larksim.APISend:
			odds = 30
		case larksim.APIList: // every start lists every place
			odds = 700
		default:
		}
		_, isTaken := taken.Load(call.UUID)
		isAnswerCard := strings.Contains(call.Body.Content, answerMark) && strings.Contains(call.Body.Content, `"schema"`)
		switch roll := d.below(odds); {
		case roll == 0 && isAnswerCard && !isTaken:
			f.Code = 230099 // the card is refused for good
		case roll < 3:
			f = pick(d,
				larksim.Fault{Status: http.StatusBadGateway}, larksim.Fault{Status: http.StatusInternalServerError, Code: 2200},
				larksim.Fault{Status: http.StatusTooManyRequests, Code: 99991400, Wait: time.Second}, larksim.Fault{Code: 230020}, larksim.Fault{Code: 99991663})
		case roll < 6:
			s.count(responseLost)
			return larksim.Fault{Lose: true}
		case roll == 6 && call.API == larksim.APISend: // Lark takes it just before the daemon dies, or some time after
			taken.Store(call.UUID, true)
			time.AfterFunc(5*time.Millisecond, s.crashNow)
			return pick(d, larksim.Fault{Before: soon()}, larksim.Fault{After: soon()})
		default:
			return f
		}
		s.count(larkError)
		return f
	}
}

func (s *saboteur) spoilPush(d *dice) func(larksim.Message) larksim.PushFault {
	return func(m larksim.Message) (f larksim.PushFault) {
		switch d.below(20) {
		case 0, 1:
			f.Twice = true
			s.count(eventTwice)
		case 2, 3:
			f.Delay = time.Millisecond + d.upTo(2*time.Second)
			s.count(eventLate)
		case 4:
			f.Drop = true
			s.count(eventDropped)
		}
		s.note(func(e *evidence) { e.pushes[m.ID] = f })
		return f
	}
}
