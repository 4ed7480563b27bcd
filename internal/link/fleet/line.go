package fleet

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/botmux/botmux/internal/link"
	"github.com/botmux/botmux/internal/support/panics"
	"github.com/botmux/botmux/internal/support/retry"
)

// queryPatience bounds a query. Reading a stream may have to rebuild it first.
const queryPatience = time.Minute

var (
	errNotConnected = errors.New("there is no connection to the fleet's broker")
	// errBroker marks a failure of JetStream's, which setting it up again may mend.
	errBroker = errors.New("the broker did not take it")
)

// line sends deliveries to one other end, and takes deliveries from it. A delivery is an input or an update, which is
// repeated until its receipt comes. The front has a line for each machine, and a member has one. It lasts as long as its connection.
type line struct {
	conn    *connection
	sealer  sealer
	parcels *parcels
	// rows and receipts are the subjects to which this end sends its deliveries and its receipts.
	rows, receipts string

	mu sync.Mutex
	// awaited has the deliveries from this end that have no receipt yet.
	awaited map[deliveryID]chan *Refusal
	// taking has the deliveries from the other end that are being committed.
	taking map[deliveryID]bool
}

func newLine(conn *connection, s sealer, bucket, rows, receipts string) *line {
	return &line{
		conn:     conn,
		sealer:   s,
		parcels:  &parcels{jetStream: conn.jetStream, bucket: bucket, sealer: s},
		rows:     rows,
		receipts: receipts,
		awaited:  map[deliveryID]chan *Refusal{},
		taking:   map[deliveryID]bool{},
	}
}

// whileConnected returns a context that also ends with the connection.
func (l *line) whileConnected(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	stopWatching := context.AfterFunc(l.conn.ctx, cancel)
	return ctx, func() {
		stopWatching()
		cancel()
	}
}

// deliver returns nil once the other end has committed the body. files are the paths of those that go with it.
func deliver[Body any](ctx context.Context, l *line, body Body, files []string) error {
	ctx, cancel := l.whileConnected(ctx)
	defer cancel()
	e, err := pack(ctx, l.parcels, body)
	defer func() { l.parcels.discard(ctx, e) }()
	if err != nil {
		return err
	}
	for _, path := range files {
		file, err := l.parcels.putFile(ctx, path)
		e.Files = append(e.Files, file)
		if err != nil {
			return err
		}
	}
	e.ID = deliveryID(rand.Text())
	return l.sendUntilReceipt(ctx, e)
}

func (l *line) sendUntilReceipt(ctx context.Context, e envelope) error {
	message, err := l.sealer.seal(l.rows, e)
	if err != nil {
		return err
	}
	receipt := make(chan *Refusal, 1)
	l.locked(func() { l.awaited[e.ID] = receipt })
	defer l.locked(func() { delete(l.awaited, e.ID) })

	pauses := retry.Backoff(2*time.Second, callPatience)
	for {
		if _, err := l.conn.jetStream.PublishMsg(ctx, message); err != nil {
			return fmt.Errorf("%w: %w", errBroker, err)
		}
		select {
		case <-ctx.Done():
			return errNotConnected
		case refusal := <-receipt:
			if refusal != nil {
				return refusal
			}
			return nil
		case <-time.After(pauses.NextBackOff()):
		}
	}
}

func (l *line) locked(change func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change()
}

// takeReceipt ignores one that cannot be read, or that nobody waits for.
func (l *line) takeReceipt(message *nats.Msg) {
	e, err := l.sealer.open(message.Subject, message.Data)
	if err != nil {
		return
	}
	l.locked(func() {
		if receipt, isAwaited := l.awaited[e.ID]; isAwaited {
			receipt <- e.Refusal
			delete(l.awaited, e.ID)
		}
	})
}

// take has commit called for a delivery, in a goroutine of running, and then sends the receipt.
// It drops one that it cannot read or has no room for, since a genuine sender sends it again.
func (l *line) take(message jetstream.Msg, running *sync.WaitGroup, commit func(context.Context, envelope) error) {
	e, err := l.sealer.open(message.Subject(), message.Data())
	isClaimed := false
	if err == nil {
		isClaimed = l.claim(e.ID)
	}
	if !isClaimed {
		_ = message.Ack() // without it, it comes again
		return
	}
	running.Go(func() {
		defer l.locked(func() { delete(l.taking, e.ID) })
		err := panics.AsError(func() error { return commit(l.conn.ctx, e) })
		// If either is lost, the delivery is repeated, and that is harmless.
		_ = l.sealer.publish(l.conn.nats, l.receipts, envelope{label: label{Refusal: asRefusal(err)}, ID: e.ID})
		_ = message.Ack()
	})
}

// claim notes that a delivery is being committed. It reports false if that is so already, or if too many others are.
func (l *line) claim(id deliveryID) bool {
	const mostAtOnce = 2 * link.Window
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.taking[id] || len(l.taking) >= mostAtOnce {
		return false
	}
	l.taking[id] = true
	return true
}

// pack makes an envelope of a body. Even after an error, the envelope is to be discarded.
func pack[Body any](ctx context.Context, p *parcels, body Body) (envelope, error) {
	encoded, err := json.Marshal(body)
	switch {
	case err != nil:
		return envelope{}, err
	case len(encoded) <= maxInline:
		return envelope{Body: encoded}, nil
	case len(encoded) > maxBodyMB<<20:
		return envelope{}, errBodyTooLarge
	}
	bulk, err := p.put(ctx, bytes.NewReader(encoded))
	return envelope{Bulk: &bulk}, err
}

func unpack[Body any](ctx context.Context, p *parcels, e envelope) (body Body, err error) {
	encoded := bytes.NewBuffer(e.Body)
	if e.Bulk != nil {
		p.unpacking.Lock()
		defer p.unpacking.Unlock()
		err = p.get(ctx, *e.Bulk, maxBodyMB, encoded)
	}
	if err != nil {
		return body, err
	}
	err = json.Unmarshal(encoded.Bytes(), &body)
	return body, err
}
