package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/agent/claude"
	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/bridge"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/convstream"
	"github.com/botmux/botmux/internal/front"
	"github.com/botmux/botmux/internal/front/lark"
	"github.com/botmux/botmux/internal/front/outbox"
	"github.com/botmux/botmux/internal/front/render"
	"github.com/botmux/botmux/internal/link"
	"github.com/botmux/botmux/internal/operator/health"
	"github.com/botmux/botmux/internal/operator/metrics"
	"github.com/botmux/botmux/internal/operator/quota"
	"github.com/botmux/botmux/internal/operator/selftest/tenant"
	"github.com/botmux/botmux/internal/store"
	"github.com/botmux/botmux/internal/support/retry"
	"github.com/botmux/botmux/internal/transcript/follow"
)

// daemon is a front and a host in one process, joined in memory.
type daemon struct {
	config   config.Config
	log      *zap.Logger
	store    *store.Store
	storage  *health.Storage
	metrics  *metrics.Metrics
	reloader *reloader

	// The host.
	watcher     *follow.Watcher
	streams     *convstream.Mending
	projections *convstream.Projections
	rebuilder   convstream.Rebuilder
	claude      *claude.Agent
	bridge      *bridge.Bridge

	link *link.Memory

	// The front.
	lark   *lark.Client
	calls  *quota.Counter
	outbox *outbox.Outbox
	front  *front.Front
	tester *tenant.Tester
	// connected is closed at the first connect to Lark.
	connected chan struct{}
}

// newDaemon wires the parts together. It starts nothing.
func newDaemon(cfg config.Config, st *store.Store, streams *convstream.Mending, log *zap.Logger) (*daemon, error) {
	storage, err := health.WatchStorage(st, filepath.Join(cfg.StateDir, store.FileName))
	if err != nil {
		return nil, err
	}
	d := &daemon{config: cfg, log: log, store: st, streams: streams, storage: storage, metrics: metrics.New(), connected: make(chan struct{})}
	d.calls, err = quota.Load(st, cfg.Timezone.Location)
	if err != nil {
		return nil, err
	}
	if err := d.wireHost(); err != nil {
		return nil, err
	}
	d.link = link.NewMemory(st, d.bridge, log)
	d.wireFront()
	return d, nil
}

func (d *daemon) wireHost() error {
	launcher, err := newLauncher(d.config)
	if err != nil {
		return err
	}
	d.watcher, err = follow.NewWatcher()
	if err != nil {
		return err
	}
	origins := streamOrigins{store: d.store, config: d.config}
	d.projections = convstream.NewProjections(d.streams, d.log, origins.messageOf)
	d.rebuilder = convstream.Rebuilder{Store: d.streams, Projections: d.projections, Locate: origins.locate}
	d.claude = claude.New(claude.Options{
		Launcher:      launcher,
		AttachmentDir: func(id chat.ConversationID) string { return d.config.AttachmentDir(string(id)) },
		ShowsWords:    d.config.Progress == config.ProgressLive,
		Watcher:       d.watcher,
		Streams:       d.projections,
		OnRotation:    d.metrics.Rotation,
		Log:           d.log,
	})
	d.bridge = bridge.New(bridge.Options{
		Config:       d.config,
		Store:        d.store,
		Agent:        d.claude,
		Private:      claude.PrivatePaths(launcher.Env),
		OnTurn:       d.metrics.Turn,
		DeleteStream: d.projections.Delete,
		Log:          d.log,
	})
	return nil
}

func (d *daemon) wireFront() {
	renderer := render.New(d.config.Language, d.config.Timezone.Location)
	d.lark = lark.New(lark.Config(d.config.Lark), d.log, d.countCall)
	d.outbox = outbox.New(d.store, d.lark, renderer, d.log, func(in chat.Place, delay time.Duration) {
		d.metrics.Delivered(delay)
		d.front.Posted(in)
	})
	d.tester = tenant.New(d.lark, renderer)
	noteFirstConnect := sync.OnceFunc(func() { close(d.connected) })
	d.front = front.New(front.Options{
		Config:        d.config,
		Store:         d.store,
		Lark:          d.lark,
		Cards:         d.outbox,
		Conversations: d.link.Conversations,
		Phrase:        renderer.Phrase,
		OnConnect: func() {
			d.outbox.Wake()
			noteFirstConnect()
		},
		SelfTest: d.tester.Listener,
		Log:      d.log,
	})
}

func (d *daemon) countCall(api string, code int) {
	d.metrics.Call(api, code)
	if code != lark.CodeNoResponse { // or an outage's retries would count
		d.calls.Add()
	}
}

func newLauncher(cfg config.Config) (terminal.Launcher, error) {
	self, err := os.Executable()
	if err != nil {
		return terminal.Launcher{}, err
	}
	env := append(os.Environ(), config.EnvPath+"="+cfg.Path)
	if path := os.Getenv("PATH"); !slices.Contains(filepath.SplitList(path), filepath.Dir(self)) {
		env = append(env, "PATH="+path+string(os.PathListSeparator)+filepath.Dir(self)) // for botmux send
	}
	return terminal.Launcher{StateDir: cfg.StateDir, Self: self, Config: cfg.Path, Command: cfg.Claude.Command, Args: cfg.Claude.Args, Env: env}, nil
}

// sweepRegularly cleans up at the start, and then often enough for limits.retention.
func (d *daemon) sweepRegularly(ctx context.Context) {
	retention := d.config.Limits.Retention.Duration
	interval := min(max(retention/2, time.Second), time.Hour)
	for {
		err := errors.Join(d.bridge.Sweep(ctx), d.front.Sweep(), d.streams.DeleteDamaged(time.Now().Add(-retention)))
		if err != nil && ctx.Err() == nil {
			d.log.Warn("cleaning up failed, and will be tried again", zap.Error(err))
		}
		if err := retry.Sleep(ctx, interval); err != nil {
			return
		}
	}
}

// saveCallCount begins at the first connect, so that a daemon whose credentials Lark refuses leaves its state as it was.
func (d *daemon) saveCallCount(ctx context.Context) {
	select {
	case <-ctx.Done():
	case <-d.connected:
		d.calls.Run(ctx, d.log)
	}
}

// warnOfMissingGrants lets the daemon go on: much works without some of them, and one may be granted at any time.
func (d *daemon) warnOfMissingGrants(ctx context.Context) {
	select {
	case <-ctx.Done():
	case <-d.connected:
		for _, grants := range []lark.Grants{d.lark.Scopes(ctx), d.lark.Subscriptions(ctx)} {
			if len(grants.Missing) > 0 {
				d.log.Warn(grants.Err().Error())
			}
		}
	}
}
