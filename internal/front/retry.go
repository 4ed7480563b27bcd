package front

import (
	"context"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/support/panics"
	"github.com/botmux/botmux/internal/support/retry"
)

// retryUntilDone repeats work until it succeeds or ctx ends. It logs the first failure.
func retryUntilDone(ctx context.Context, log *zap.Logger, problem string, work func() error) {
	pauses := retry.Backoff(200*time.Millisecond, 5*time.Second)
	retry.UntilDone(ctx, pauses, func() error { return panics.AsError(work) }, func(err error) {
		log.Error(problem+"; trying again", zap.Error(err))
	})
}
