package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"slices"
	"sync"
	"syscall"

	"github.com/spf13/cobra"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
	"golang.org/x/sync/errgroup"

	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/agent/tmux"
	"github.com/botmux/botmux/internal/bridge"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/convstream"
	"github.com/botmux/botmux/internal/front/lark"
	"github.com/botmux/botmux/internal/front/outbox"
	"github.com/botmux/botmux/internal/front/render"
	"github.com/botmux/botmux/internal/operator/control"
	"github.com/botmux/botmux/internal/operator/metrics"
	"github.com/botmux/botmux/internal/operator/service"
	"github.com/botmux/botmux/internal/store"
	"github.com/botmux/botmux/internal/transcript/follow"
)

func runCommand(load loader) *cobra.Command {
	return &cobra.Command{
		Use: "run", Short: "Run the daemon in the foreground", Args: cobra.NoArgs, PreRunE: muteSDK,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, err := load()
			if err != nil {
				return err
			}
			ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGTERM, os.Interrupt)
			defer stop()
			return runDaemon(ctx, cfg)
		},
	}
}

// runDaemon wires the parts together, and runs them until ctx ends or one fails.
func runDaemon(ctx context.Context, cfg config.Config) error {
	if err := cfg.Check(); err != nil {
		return err
	}
	hangUps := make(chan os.Signal, 1)
	signal.Notify(hangUps, syscall.SIGHUP)
	// These come before the first child process, and before the launcher copies the environment.
	systemd, err := service.TakeNotifier()
	if err = errors.Join(err, os.Unsetenv(config.EnvSecret)); err != nil {
		return err
	}
	if err := tmux.Check(); err != nil {
		return err
	}
	launcher, err := newLauncher(cfg)
	if err != nil {
		return err
	}
	debug.SetGCPercent(50) // the heap is small, and people leave this running on small machines
	log, level, err := newLogger(cfg.Log)
	if err != nil {
		return err
	}

	if err := convstream.Check(ctx, cfg.StateDir); lasts(err) { // before the other database is migrated
		return err
	}
	st, err := store.Open(cfg.StateDir)
	if err != nil {
		return err
	}
	defer st.Close() //nolint:errcheck // every commit is on disk already
	streams, err := convstream.OpenSQLite(ctx, cfg.StateDir, log)
	if err != nil {
		return err
	}
	defer streams.Close() //nolint:errcheck // likewise
	socket, err := control.Listen(cfg.StateDir)
	if err != nil {
		return err
	}
	var site net.Listener
	if cfg.HTTP.Listen != "" {
		if site, err = net.Listen("tcp", cfg.HTTP.Listen); err != nil {
			return fmt.Errorf("%w: change http.listen, or stop what has the port", err)
		}
	}
	watcher, err := follow.NewWatcher()
	if err != nil {
		return err
	}

	counts := metrics.New()
	client := lark.New(lark.Config(cfg.Lark), log, counts.Call)
	words := render.New(cfg.Language, cfg.Timezone.Location)
	box := outbox.New(st, client, words, log, counts.Delivered)
	projections := convstream.NewProjections(streams, log, func(id chat.ConversationID, prompt string) chat.MessageID {
		return bridge.Submission(st, id, prompt)
	})
	connected := make(chan struct{})
	onFirstConnect := sync.OnceFunc(func() { close(connected) })
	b := bridge.New(bridge.Parts{
		Config: cfg, Store: st, Lark: client, Launcher: launcher, Watcher: watcher, Streams: projections,
		Metrics: counts, Phrase: words.Phrase, Reconnected: func() { box.Wake(); onFirstConnect() }, Log: log,
	})

	parts, ctx := errgroup.WithContext(ctx)
	for _, run := range []func(context.Context) error{b.Run, box.Run, watcher.Run, projections.Run} {
		parts.Go(func() error { return run(ctx) })
	}
	parts.Go(func() error { return control.Serve(ctx, socket, b) })
	var aides sync.WaitGroup // which cannot fail
	defer aides.Wait()
	aides.Go(func() { systemd.Run(ctx, b.Healthy, log) })
	aides.Go(func() { reloader{cfg, b.SetAccess, level, log}.run(ctx, hangUps) })
	aides.Go(func() { warnOfScopes(ctx, connected, client, log) })
	if site != nil {
		parts.Go(func() error { return newSite(cfg.HTTP.Token, b, streams, counts, log).Serve(ctx, site) })
		log.Info("serving HTTP", zap.Stringer("address", site.Addr()))
	}
	log.Info("botmux is running", zap.String("state_dir", cfg.StateDir))
	defer log.Info("botmux has stopped; every Claude lives on")
	return parts.Wait()
}

// warnOfScopes lets the daemon go on: much works without some of them, and one may be granted at any time.
func warnOfScopes(ctx context.Context, connected <-chan struct{}, client *lark.Client, log *zap.Logger) {
	select {
	case <-ctx.Done():
	case <-connected:
		if err := client.CheckScopes(ctx); errors.Is(err, lark.ErrScopes) {
			log.Warn(err.Error())
		}
	}
}

func newLauncher(cfg config.Config) (terminal.Launcher, error) {
	self, err := os.Executable()
	env := append(os.Environ(), config.EnvPath+"="+cfg.Path)
	if path := os.Getenv("PATH"); !slices.Contains(filepath.SplitList(path), filepath.Dir(self)) {
		env = append(env, "PATH="+path+string(os.PathListSeparator)+filepath.Dir(self)) // for botmux send
	}
	return terminal.Launcher{StateDir: cfg.StateDir, Self: self, Config: cfg.Path, Command: cfg.Claude.Command, Args: cfg.Claude.Args, Env: env}, err
}

func newLogger(c config.Log) (*zap.Logger, zap.AtomicLevel, error) {
	level, err := zap.ParseAtomicLevel(c.Level)
	if err != nil {
		return nil, level, err
	}
	setup := zap.NewProductionConfig()
	setup.Level, setup.Encoding, setup.DisableStacktrace, setup.DisableCaller = level, c.Format, true, true
	setup.Sampling = nil
	setup.EncoderConfig.EncodeTime, setup.EncoderConfig.EncodeDuration = zapcore.ISO8601TimeEncoder, zapcore.StringDurationEncoder
	log, err := setup.Build()
	return log, level, err
}
