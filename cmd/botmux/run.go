package main

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"syscall"

	"github.com/spf13/cobra"
	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"

	"github.com/botmux/botmux/internal/agent/tmux"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/convstream"
	"github.com/botmux/botmux/internal/operator/control"
	"github.com/botmux/botmux/internal/operator/service"
	"github.com/botmux/botmux/internal/store"
)

// gcPercent is half of Go's default: the heap is small, and people leave the daemon running on small machines.
const gcPercent = 50

func runCommand(load loader) *cobra.Command {
	return &cobra.Command{
		Use: "run", Short: "Run the daemon in the foreground", Args: cobra.NoArgs, PreRunE: muteSDK,
		RunE: func(cmd *cobra.Command, _ []string) error {
			systemd, err := service.TakeNotifier() // before the first child process
			if err != nil {
				return err
			}
			ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGTERM, os.Interrupt)
			defer stop()
			cfg, err := load()
			if err == nil {
				err = runDaemon(ctx, cfg, systemd)
			}
			if err != nil {
				systemd.ReportFailure(err)
			}
			return err
		},
	}
}

// runDaemon opens what the daemon needs, and runs its parts until ctx ends or one fails.
func runDaemon(ctx context.Context, cfg config.Config, systemd service.Notifier) error {
	if err := cfg.Check(); err != nil {
		return err
	}
	hangUps := make(chan os.Signal, 1)
	signal.Notify(hangUps, syscall.SIGHUP)
	// This comes before the first child process, and before the launcher copies the environment.
	if err := os.Unsetenv(config.EnvSecret); err != nil {
		return err
	}
	if err := tmux.Check(); err != nil {
		return err
	}
	debug.SetGCPercent(gcPercent)
	log, level, err := newLogger(cfg.Log)
	if err != nil {
		return err
	}

	if err := convstream.CheckFormat(ctx, cfg.StateDir); err != nil { // before the other database is migrated
		return err
	}
	st, err := store.Open(cfg.StateDir)
	if err != nil {
		return err
	}
	defer st.Close() //nolint:errcheck // every commit is on disk already
	streams, err := convstream.OpenMending(ctx, cfg.StateDir, log)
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
		site, err = net.Listen("tcp", cfg.HTTP.Listen)
		if err != nil {
			return fmt.Errorf("%w: change http.listen, or stop what has the port", err)
		}
	}
	d, err := newDaemon(cfg, st, streams, log)
	if err != nil {
		return err
	}
	d.reloader = &reloader{running: cfg, setAccess: d.upstream.setAccess, level: level, log: log}

	parts := slices.Concat(d.host.parts(), d.upstream.parts(), []part{
		func(ctx context.Context) error { return control.Serve(ctx, socket, d) },
		infallible(d.sweepRegularly),
		infallible(func(ctx context.Context) { systemd.Run(ctx, d.checkAlive, log) }),
		infallible(func(ctx context.Context) { d.reloader.run(ctx, hangUps) }),
	})
	if site != nil {
		parts = append(parts, func(ctx context.Context) error { return d.newSite().Serve(ctx, site) })
		log.Info("serving HTTP", zap.Stringer("address", site.Addr()))
	}
	running, ctx := errgroup.WithContext(ctx)
	for _, run := range parts {
		running.Go(func() error { return run(ctx) })
	}

	log.Info("botmux is running", zap.String("version", ownVersion()), zap.String("state_dir", cfg.StateDir))
	defer log.Info("botmux has stopped; every agent lives on")
	return running.Wait()
}
