package main

import (
	"cmp"
	"context"
	"os"
	"sync"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/operator/control"
)

// reloader applies what can change while the daemon runs: access and the log level.
type reloader struct {
	running   config.Config
	setAccess func(config.Access)
	level     zap.AtomicLevel
	log       *zap.Logger

	mu      sync.Mutex
	reloads control.Reloads
}

// run reloads the configuration on each SIGHUP, until ctx ends.
func (r *reloader) run(ctx context.Context, hangUps <-chan os.Signal) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-hangUps:
		}
		err := r.reload()
		if err != nil {
			r.log.Error("nothing was reloaded, and the old settings stay", zap.Error(err))
		} else {
			r.log.Info(reloaded)
		}
		r.record(err)
	}
}

func (r *reloader) record(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.reloads = control.Reloads{Attempts: r.reloads.Attempts + 1}
	if err != nil {
		r.reloads.Problem = err.Error()
	}
}

// outcome says how the reloads have gone so far.
func (r *reloader) outcome() control.Reloads {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.reloads
}

func (r *reloader) reload() error {
	cfg, err := config.Load(r.running.Path)
	if err != nil {
		return err
	}
	// A secret that came from the environment was removed from it when the daemon started.
	cfg.Lark.AppSecret = cmp.Or(cfg.Lark.AppSecret, r.running.Lark.AppSecret)
	if err := cfg.Check(); err != nil {
		return err
	}
	r.setAccess(cfg.Access)
	return r.level.UnmarshalText([]byte(cfg.Log.Level))
}
