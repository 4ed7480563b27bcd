package main

import (
	"cmp"
	"context"
	"os"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/config"
)

// reloader applies what can change while the daemon runs: access and the log level.
type reloader struct {
	running   config.Config
	setAccess func(config.Access)
	level     zap.AtomicLevel
	log       *zap.Logger
}

// run reloads the configuration on each SIGHUP, until ctx ends.
func (r reloader) run(ctx context.Context, hangUps <-chan os.Signal) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-hangUps:
		}
		if err := r.reload(); err != nil {
			r.log.Error("nothing was reloaded, and the old settings stay", zap.Error(err))
		} else {
			r.log.Info("reloaded [access] and log.level; other keys need a restart")
		}
	}
}

func (r reloader) reload() error {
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
