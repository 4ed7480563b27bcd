package main

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/front"
	"github.com/botmux/botmux/internal/front/lark"
	"github.com/botmux/botmux/internal/front/outbox"
	"github.com/botmux/botmux/internal/front/render"
	"github.com/botmux/botmux/internal/link"
	"github.com/botmux/botmux/internal/link/fleet"
	"github.com/botmux/botmux/internal/operator/control"
	"github.com/botmux/botmux/internal/operator/quota"
	"github.com/botmux/botmux/internal/operator/selftest/tenant"
)

// localFront is a front in the daemon's own process. It is joined to the daemon's host in memory.
type localFront struct {
	common
	lark   *lark.Client
	calls  *quota.Counter
	outbox *outbox.Outbox
	front  *front.Front
	tester *tenant.Tester
	memory *link.Memory
	// hub is nil without a fleet.
	hub *fleet.Hub
	// connected is closed at the first connect to Lark.
	connected chan struct{}
}

func newLocalFront(c common, own link.Host, keys fleet.Keys) (*localFront, error) {
	calls, err := quota.Load(c.store.Front(), c.config.Timezone.Location)
	if err != nil {
		return nil, err
	}
	f := &localFront{common: c, calls: calls, memory: link.NewMemory(c.store, own, c.log), connected: make(chan struct{})}
	renderer := render.New(c.config.Language, c.config.Timezone.Location)
	f.lark = lark.New(lark.Config(c.config.Lark), c.log, f.countCall)
	f.outbox = outbox.New(c.store.Front(), f.lark, renderer, c.log, func(in chat.Place, delay time.Duration) {
		c.metrics.Delivered(delay)
		f.front.Posted(in)
	})
	f.tester = tenant.New(f.lark, renderer.About(chat.AgentAmong(chat.AgentsCalled(c.config.InstalledAgents()))))
	noteFirstConnect := sync.OnceFunc(func() { close(f.connected) })
	f.front = front.New(front.Options{
		Config: c.config,
		Store:  c.store.Front(),
		Lark:   f.lark,
		Cards:  f.outbox,
		Ask:    f.ask,
		Invite: fleet.Inviter{Fleet: c.config.Fleet, Keys: keys}.Invite,
		Phrase: renderer.Phrase,
		OnConnect: func() {
			f.outbox.Wake()
			noteFirstConnect()
		},
		SelfTest: f.tester.Listener,
		Log:      c.log,
	})
	if c.config.Fleet.HasHosts() {
		f.hub = fleet.NewHub(fleet.HubOptions{
			Config:   c.config,
			Keys:     keys,
			Store:    c.store.Front(),
			Front:    f.front,
			Presence: f.front.Presence(),
			Owners:   f.front.Owners,
			Log:      c.log,
		})
	}
	return f, nil
}

func (f *localFront) parts() []part {
	parts := []part{
		f.front.Run,
		f.outbox.Run,
		infallible(func(ctx context.Context) { f.memory.Run(ctx, f.front) }),
		infallible(f.saveCallCount),
		infallible(f.warnOfMissingGrants),
	}
	if f.hub != nil {
		parts = append(parts, f.hub.Run)
	}
	return parts
}

func (f *localFront) setAccess(access config.Access)       { f.front.SetAccess(access) }
func (f *localFront) sweep() error                         { return f.front.Sweep() }
func (f *localFront) checkAlive(ctx context.Context) error { return f.front.CheckAlive(ctx) }

func (f *localFront) checkConnected() error {
	if link := f.lark.Link(); !link.Connected {
		return fmt.Errorf("not connected to Lark: %s", link.Problem)
	}
	if f.hub != nil && !f.hub.Status().Connected {
		return errors.New("not connected to the fleet's broker")
	}
	return nil
}

func (f *localFront) ask(ctx context.Context, machine chat.MachineID, query chat.Query) (chat.Answer, error) {
	switch {
	case machine == chat.FrontMachine:
		return f.memory.Ask(ctx, query)
	case f.hub == nil:
		return chat.Answer{}, fleet.ErrAway
	}
	return f.hub.Ask(ctx, machine, query)
}

func (f *localFront) describe(status *control.Status, query chat.ListQuery) error {
	backlog, err := f.store.Front().Backlog()
	month, calls := f.calls.ThisMonth()
	status.Connection = control.Connection(f.lark.Link())
	status.Backlog = control.Backlog(backlog)
	status.LarkCalls = control.LarkCalls{Month: string(month), Count: calls, Free: quota.FreeCalls}
	if f.hub == nil {
		return err
	}
	return errors.Join(err, f.describeFleet(status, query))
}

func (f *localFront) addGauges() {
	f.metrics.Gauge("botmux_outbox_depth", "Posts that are not delivered yet.", func() float64 {
		backlog, err := f.store.Front().Backlog()
		if err != nil {
			f.log.Warn("the outbox cannot be read", zap.Error(err))
		}
		return float64(backlog.Waiting)
	})
	f.metrics.Gauge("botmux_lark_calls_this_month", "Calls that Lark has answered in this calendar month, across restarts.", func() float64 {
		_, calls := f.calls.ThisMonth()
		return float64(calls)
	})
	if f.hub != nil {
		f.addFleetGauges()
	}
}

func (f *localFront) countCall(api string, code int) {
	f.metrics.Call(api, code)
	if code != lark.CodeNoResponse { // the retries during an outage use up no quota
		f.calls.Add()
	}
}

// saveCallCount begins at the first connect, so that a daemon whose credentials Lark refuses leaves its state as it was.
func (f *localFront) saveCallCount(ctx context.Context) {
	select {
	case <-ctx.Done():
	case <-f.connected:
		f.calls.Run(ctx, f.log)
	}
}

// warnOfMissingGrants logs the scopes and events that the app lacks. The daemon goes on, since
// much works without some of them, and they may be granted at any time.
func (f *localFront) warnOfMissingGrants(ctx context.Context) {
	select {
	case <-ctx.Done():
	case <-f.connected:
		for _, grants := range []lark.Grants{f.lark.Scopes(ctx), f.lark.Subscriptions(ctx)} {
			if len(grants.Missing) > 0 {
				f.log.Warn(grants.Err().Error())
			}
		}
	}
}
