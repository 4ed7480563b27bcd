//go:build linux

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/agenttest"
	"github.com/botmux/botmux/internal/bridge"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/link/fleet"
	"github.com/botmux/botmux/internal/sandbox/larksim"
	"github.com/botmux/botmux/internal/sandbox/rig"
	"github.com/botmux/botmux/internal/store"
	"github.com/botmux/botmux/internal/support/retry"
)

const (
	conversationsPerHost = 20
	fleetTurnsPerSecond  = 40
	fakeAnswer           = "The answer."
)

// fleet measures a real front while its fleet grows. Each host has the real store, bridge and link, with the fake agent, in this process.
func (b bench) fleet(ctx context.Context) error {
	return b.withinPrepared(ctx, b.standin, (*rig.Rig).OpenFleet, func(w *world) error {
		ctx, stop := context.WithCancel(ctx)
		f := &fakeFleet{world: w}
		err := f.grow(ctx, []int{25, 50, 100})
		stop()
		return errors.Join(err, f.running.Wait())
	})
}

type fakeFleet struct {
	*world
	running errgroup.Group
	hosts   int
	// asked has every message so far.
	asked []chat.MessageID
}

// frontCost is what a front takes at one size of its fleet.
type frontCost struct {
	hosts                 int
	memory, idleCPU, turn float64
}

func (f *fakeFleet) grow(ctx context.Context, sizes []int) error {
	var costs []frontCost
	for _, size := range sizes {
		c, trips, err := f.measureAt(ctx, size)
		if err != nil {
			return err
		}
		costs = append(costs, c)
		what := fmt.Sprintf("A front with %d hosts and %d conversations, fake agent", size, len(f.threads))
		printRow(what, "%.0f MB at most; %.2f %% CPU at rest; %.1f ms of CPU a turn; turns take %s", c.memory, c.idleCPU, c.turn, trips)
	}
	first, last := costs[0], costs[len(costs)-1]
	hosts := float64(last.hosts) / float64(first.hosts)
	memory, idle, turn := last.memory/first.memory, last.idleCPU/first.idleCPU, last.turn/first.turn
	printRow(fmt.Sprintf("… with %.0f times the hosts: memory, CPU at rest, CPU a turn", hosts), "%.1f, %.1f and %.1f times; %d messages answered once", memory, idle, turn, len(f.asked))
	return nil
}

// measureAt adds hosts and their conversations, and then makes one turn in every conversation.
func (f *fakeFleet) measureAt(ctx context.Context, hosts int) (c frontCost, trips millis, err error) {
	var openings []larksim.Say
	for ; f.hosts < hosts; f.hosts++ {
		if err := f.addHost(ctx, fmt.Sprint("host", f.hosts)); err != nil {
			return c, nil, err
		}
	}
	for first, n := len(f.threads)/conversationsPerHost, 0; len(f.threads)+n < hosts*conversationsPerHost; n++ {
		host := first + n%(hosts-first)
		openings = append(openings, larksim.Say{From: rig.Owner, Group: groupOf(host), AtBot: true, Text: fmt.Sprintf("/new host%d: the first turn", host)})
	}
	roots, _, err := f.sayAll(ctx, openings)
	if err != nil {
		return c, nil, err
	}
	f.threads = append(f.threads, roots...)

	var replies []larksim.Say
	for _, root := range f.threads {
		replies = append(replies, larksim.Say{From: rig.Owner, Thread: root, Text: words(0, messageSize)})
	}
	before := cpuTime(f.PID())
	_, trips, err = f.sayAll(ctx, replies)
	c = frontCost{hosts: hosts, turn: (cpuTime(f.PID()) - before).Seconds() * 1000 / float64(len(replies))}
	_, c.idleCPU = f.idle(10 * time.Second)
	c.memory = peakRSS(f.PID())
	return c, trips, err
}

// sayAll sends messages by the clock, and waits until every message so far has one answer.
func (f *fakeFleet) sayAll(ctx context.Context, all []larksim.Say) (ids []chat.MessageID, trips millis, err error) {
	start := time.Now()
	for i, say := range all {
		time.Sleep(time.Until(start.Add(time.Duration(i) * time.Second / fleetTurnsPerSecond)))
		ids = append(ids, f.Sim.Say(say))
	}
	f.asked = append(f.asked, ids...)
	ctx, cancel := context.WithTimeout(ctx, 4*patience)
	defer cancel()
	var answers map[chat.MessageID][]time.Time
	for len(answers) < len(f.asked) {
		if err := retry.Sleep(ctx, time.Second); err != nil {
			return nil, nil, fmt.Errorf("%d of %d messages have an answer: %w", len(answers), len(f.asked), err)
		}
		answers = map[chat.MessageID][]time.Time{}
		for _, post := range f.Sim.Posts() {
			if strings.HasPrefix(post.Text, fakeAnswer) {
				answers[post.ReplyTo] = append(answers[post.ReplyTo], post.Arrived)
			}
		}
	}
	for _, id := range f.asked {
		if len(answers[id]) != 1 {
			return nil, nil, fmt.Errorf("%s has %d answers", id, len(answers[id]))
		}
	}
	for _, id := range ids {
		trips.add(answers[id][0].Sub(f.Sim.Message(id).Arrived))
	}
	return ids, trips, nil
}

// addHost joins a machine, which runs until ctx ends.
func (f *fakeFleet) addHost(ctx context.Context, name string) error {
	text, inviteErr := f.Invite("--name", name)
	token, err := fleet.ParseToken(text)
	if err := cmp.Or(inviteErr, err); err != nil {
		return err
	}
	keys, _, err := fleet.Join(ctx, token, "")
	if err != nil {
		return err
	}
	cfg := config.Config{StateDir: filepath.Join(f.Dir, name), Progress: config.ProgressLive, Fleet: config.Fleet{Front: token.URL, Name: name}}
	cfg.Access.Owners = []string{string(rig.Owner)}
	cfg.Claude.Workdir = f.Workdir
	cfg.Limits = config.Limits{MaxRunning: conversationsPerHost, MaxWaiting: 1, MaxAge: config.Duration{Duration: time.Hour}, Retention: config.Duration{Duration: time.Hour}}
	st, err := store.Open(cfg.StateDir)
	if err != nil {
		return err
	}

	fake := agenttest.NewFake(time.Now)
	agents := map[chat.AgentName]agent.Agent{chat.Claude: fake}
	host := fakeHost{bridge.New(bridge.Options{Config: cfg, Store: st.Host(), Agents: agents, OnTurn: func(chat.Outcome) {}, Log: zap.NewNop()}), fake}
	member := fleet.NewMember(fleet.MemberOptions{Config: cfg, Keys: keys, Store: st.Host(), Host: host, Release: "bench", Log: zap.NewNop()})
	f.running.Go(func() error {
		var parts errgroup.Group
		for _, run := range []func(context.Context) error{host.Run, host.answerAtOnce, member.Run} {
			parts.Go(func() error { return run(ctx) })
		}
		return errors.Join(parts.Wait(), st.Close())
	})
	for !member.Status().Connected && ctx.Err() == nil {
		time.Sleep(time.Millisecond)
	}
	return ctx.Err()
}

type fakeHost struct {
	*bridge.Bridge
	agent *agenttest.Fake
}

// answerAtOnce plays the part of every process of the fake agent.
func (h fakeHost) answerAtOnce(ctx context.Context) error {
	for retry.Sleep(ctx, 20*time.Millisecond) == nil {
		h.agent.PlayEach(func(p *agenttest.Process) (hasActed bool) {
			hasActed = p.Advance()
			if p.Turn() != nil {
				p.Answer(fakeAnswer + strings.Repeat(" More words.", answerSize/12))
				return true
			}
			return hasActed
		})
	}
	return nil
}
