package fleet

import (
	"context"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/support/retry"
)

// Status is the state of an end's connection.
type Status struct {
	Connected bool
	Since     time.Time
	// Problem is why it is not connected.
	Problem string
}

// statusTracker keeps a Status, and logs its changes.
type statusTracker struct {
	log *zap.Logger

	mu     sync.Mutex
	status Status
}

func newStatusTracker(log *zap.Logger) *statusTracker {
	return &statusTracker{log: log, status: Status{Problem: "it is just starting"}}
}

func (t *statusTracker) get() Status {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.status
}

func (t *statusTracker) connected() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.status = Status{Connected: true, Since: time.Now()}
	t.log.Info("connected to the fleet")
}

func (t *statusTracker) failed(err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.status.Problem != err.Error() {
		t.log.Warn("not connected to the fleet; trying again", zap.Error(err))
	}
	t.status = Status{Problem: err.Error()}
}

// keepConnected calls serve again whenever that returns. It goes on until ctx ends, or until isFinal says so of an error.
func (t *statusTracker) keepConnected(ctx context.Context, serve func(context.Context) error, isFinal func(error) bool) error {
	pauses := retry.Backoff(100*time.Millisecond, greetEvery)
	for {
		began := time.Now()
		err := serve(ctx)
		if ctx.Err() != nil {
			return nil //nolint:nilerr // the end of ctx is how it is stopped
		}
		if isFinal(err) {
			return err
		}
		t.failed(err)
		hasLasted := time.Since(began) > callPatience
		if hasLasted {
			pauses.Reset()
		}
		_ = retry.Sleep(ctx, pauses.NextBackOff()) // serve sees the end of ctx
	}
}
