package main

import (
	"context"
	"fmt"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/bridge"
	"github.com/botmux/botmux/internal/operator/control"
	"github.com/botmux/botmux/internal/operator/metrics"
	"github.com/botmux/botmux/internal/operator/web"
)

// newSite wires the HTTP side to the bridge.
func newSite(token string, b *bridge.Bridge, streams web.Streams, counts *metrics.Metrics, log *zap.Logger) *web.Server {
	status := func() control.Status {
		status, err := b.Status()
		if err != nil {
			log.Warn("the status cannot be read", zap.Error(err))
		}
		return status
	}
	counts.Gauge("botmux_outbox_depth", "Posts that are not delivered yet.", func() float64 { return float64(status().Backlog.Waiting) })
	return web.New(web.Options{
		Token: token, Streams: streams, Metrics: counts.Handler(), Log: log,
		Conversations: func() (list []web.Conversation) {
			for _, c := range status().Conversations {
				list = append(list, web.Conversation{ID: c.ID, State: string(c.State), Workdir: c.Workdir, Pane: string(c.Pane)})
			}
			return list
		},
		Health: func() error {
			if link := b.Lark.Link(); !link.Connected {
				return fmt.Errorf("not connected to Lark: %s", link.Problem)
			}
			ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
			defer cancel()
			return b.Healthy(ctx)
		},
	})
}
