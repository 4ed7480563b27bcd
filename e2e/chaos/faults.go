//go:build linux

package main

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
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

func (w *world) count(f fault) {
	w.note(func(e *evidence) {
		w.injected[f]++
		e.faults = append(e.faults, happening{time.Now(), string(f)})
	})
}

// hadEnough reports whether the planned number is reached, with every kind among them.
func (w *world) hadEnough() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.seen.faults) >= w.faults && len(w.injected) == len(w.kindsOfFault()) || w.broken != nil
}

func (w *world) tally() string {
	var counts []string
	for _, f := range w.kindsOfFault() {
		counts = append(counts, fmt.Sprint(f, " ", w.injected[f]))
	}
	return strings.Join(counts, ", ")
}

// breakThings lets the kinds of fault overlap as they will. When it returns, all is mended.
func (w *world) breakThings(ctx context.Context) {
	w.Sim.Intercept(w.spoilCall(w.dice("calls")))
	defer w.Sim.Intercept(nil)
	w.Sim.InterceptPushes(w.spoilPush(w.dice("pushes")))
	defer w.Sim.InterceptPushes(nil)

	var running sync.WaitGroup
	defer running.Wait()
	for _, m := range w.machines {
		running.Go(func() { w.killDaemon(ctx, m) })
	}
	for _, p := range w.crowd {
		running.Go(func() { p.stallNowAndThen(ctx) })
		running.Go(func() { p.shrinkNowAndThen(ctx) })
	}
	running.Go(func() { w.lullOnce(ctx, w.dice("lull")) })
	every := func(mean time.Duration, f fault, inject func(context.Context, *dice) bool) {
		running.Go(func() {
			for d := w.dice(string(f)); sleep(ctx, d.upTo(2*mean)); {
				if w.isLull() {
					continue
				}
				if inject(ctx, d) {
					w.count(f)
				}
			}
		})
	}
	every(40*time.Second/time.Duration(max(w.people, 6)), claudeKilled, w.killClaude)
	if w.hosts > 0 {
		running.Go(func() { w.leaveForMinutes(ctx, w.dice("absences")) })
		for i, host := range w.machines[1:] { // with a mean of its own each, since they share their dice
			every(time.Duration(6+i)*time.Second, partition, w.partition(host))
		}
		every(5*time.Second, brokerWiped, w.wipeBroker)
	}
	every(7*time.Second, tmuxStalled, w.stallTmux)
	every(4*time.Second, diskFull, w.fillDisk)
	every(4*time.Second, socketCut, w.whenConnected(w.Sim.DropConnections))
	every(8*time.Second, socketDead, w.whenConnected(w.Sim.Mute))
	every(8*time.Second, outage, func(ctx context.Context, d *dice) bool {
		w.Sim.SetDown(true)
		defer w.Sim.SetDown(false)
		return sleep(ctx, d.upTo(1500*time.Millisecond))
	})
}

// lullOnce stalls two Claudes, and leaves the daemon, its disk and its connection alone meanwhile.
// In the storm so little time counts towards the sixth promise that a silent daemon could pass.
func (w *world) lullOnce(ctx context.Context, d *dice) {
	if !sleep(ctx, longStall+d.upTo(usualStall)) {
		return
	}
	defer w.beginLull()()
	var stalled sync.WaitGroup
	defer stalled.Wait()
	withAdoptedPane, withManagedPane := w.crowd[1], pick(d, w.crowd[0], w.crowd[2])
	stalled.Go(func() { withAdoptedPane.stall(ctx, claudeStopped, longStall) })
	stalled.Go(func() { withManagedPane.stall(ctx, claudeSlow, longStall) })
}

// beginLull has only the faults of a Claude or its pane drawn, until end is called.
func (w *world) beginLull() (end func()) {
	w.lulls.Add(1)
	return func() { w.lulls.Add(-1) }
}

func (w *world) isLull() bool { return w.lulls.Load() > 0 }

// whenConnected waits for a connection to spoil, since a run goes on until it has had every kind of fault.
func (w *world) whenConnected(inject func()) func(context.Context, *dice) bool {
	return func(ctx context.Context, _ *dice) bool {
		isConnected := until(ctx, func() bool { return w.Sim.Connections() > 0 })
		inject()
		return isConnected
	}
}

// stallTmux stops a tmux server of the rig, at times for longer than the daemon waits for one.
func (w *world) stallTmux(ctx context.Context, d *dice) bool {
	w.tmux.Lock()
	defer w.tmux.Unlock()
	m := pick(d, w.machines...)
	server := pick(d, tmux.Private(m.StateDir), tmux.Private(m.StateDir), m.DeskServer())
	out, _ := server.Command(ctx, "display-message", "-p", "#{pid}").Output() // with no server there is no number
	pid, err := strconv.Atoi(strings.TrimSpace(string(out)))
	if err != nil || syscall.Kill(pid, syscall.SIGSTOP) != nil {
		return false
	}
	defer w.beginOn(m, tmuxDeaf)()
	sleep(ctx, d.upTo(pick(d, time.Second, 7*time.Second)))
	w.fail(syscall.Kill(pid, syscall.SIGCONT))
	return true
}

// killClaude kills a managed Claude.
func (w *world) killClaude(ctx context.Context, d *dice) bool {
	p := pick(d, w.crowd...)
	if p.adopts() {
		return false
	}
	w.tmux.RLock()
	defer w.tmux.RUnlock()
	place := p.place.Load()
	pane, ok := w.paneOf(ctx, place)
	if !ok || syscall.Kill(pane.PID, syscall.SIGKILL) != nil {
		return false
	}
	w.note(func(e *evidence) { e.deaths = append(e.deaths, death{time.Now(), place.name}) })
	return true
}

func (w *world) spoilCall(d *dice) func(larksim.Call) larksim.Fault {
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
			w.count(responseLost)
			return larksim.Fault{Lose: true}
		case roll == 6 && call.API == larksim.APISend: // Lark takes it just before the daemon dies, or some time after
			taken.Store(call.UUID, true)
			time.AfterFunc(5*time.Millisecond, w.crashNow)
			return pick(d, larksim.Fault{Before: soon()}, larksim.Fault{After: soon()})
		default:
			return f
		}
		w.count(larkError)
		return f
	}
}

func (w *world) spoilPush(d *dice) func(larksim.Message) larksim.PushFault {
	return func(m larksim.Message) (f larksim.PushFault) {
		switch d.below(20) {
		case 0, 1:
			f.Twice = true
			w.count(eventTwice)
		case 2, 3:
			f.Delay = time.Millisecond + d.upTo(2*time.Second)
			w.count(eventLate)
		case 4:
			f.Drop = true
			w.count(eventDropped)
		}
		w.note(func(e *evidence) { e.pushes[m.ID] = f })
		return f
	}
}
