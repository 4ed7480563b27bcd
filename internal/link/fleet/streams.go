package fleet

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/link"
)

// These limits keep one machine from filling the broker. What they drop is sent again.
const (
	rowLife        = 10 * time.Minute
	rowsPerMachine = 4 * link.Window
	parcelLife     = time.Hour
	// bucketBytes has room for a message with the most attachments of the largest size.
	bucketBytes = 2200 << 20
)

// layout sets up what a fleet has in JetStream. Only the front does that, and each step can be repeated.
type layout struct {
	jetStream jetstream.JetStream
	names     names
	replicas  int
	// bucketLimit is 0 on a cluster, whose account has its own. There a limit would be reserved, for each machine.
	bucketLimit int64
}

// ensureShared makes the two streams, and returns the front's consumer.
func (l layout) ensureShared(ctx context.Context) (jetstream.Consumer, error) {
	for _, d := range []direction{inputs, updates} {
		_, err := l.jetStream.CreateOrUpdateStream(ctx, jetstream.StreamConfig{
			Name:              l.names.stream(d),
			Subjects:          []string{l.names.inStream(d, anyMachine)},
			Retention:         jetstream.WorkQueuePolicy,
			MaxAge:            rowLife,
			MaxMsgsPerSubject: rowsPerMachine,
			Replicas:          l.replicas,
		})
		if err != nil {
			return nil, fmt.Errorf("make the stream %s: %w", l.names.stream(d), err)
		}
	}
	return l.jetStream.CreateOrUpdateConsumer(ctx, l.names.stream(updates), jetstream.ConsumerConfig{Durable: frontConsumer, MaxAckPending: -1})
}

// ensureFor makes all that a machine needs.
func (l layout) ensureFor(ctx context.Context, machine chat.MachineID) error {
	if _, err := l.ensureShared(ctx); err != nil {
		return err
	}
	consumer := jetstream.ConsumerConfig{Durable: string(machine), FilterSubject: l.names.inStream(inputs, machine)}
	_, consumerErr := l.jetStream.CreateOrUpdateConsumer(ctx, l.names.stream(inputs), consumer)
	bucket := jetstream.ObjectStoreConfig{Bucket: l.names.bucket(machine), TTL: parcelLife, MaxBytes: l.bucketLimit, Replicas: l.replicas}
	_, bucketErr := l.jetStream.CreateOrUpdateObjectStore(ctx, bucket)
	return errors.Join(consumerErr, bucketErr)
}

// removeFor deletes a machine's own parts, if they are there.
func (l layout) removeFor(ctx context.Context, machine chat.MachineID) error {
	consumerErr := l.jetStream.DeleteConsumer(ctx, l.names.stream(inputs), string(machine))
	if errors.Is(consumerErr, jetstream.ErrConsumerNotFound) {
		consumerErr = nil
	}
	bucketErr := l.jetStream.DeleteObjectStore(ctx, l.names.bucket(machine))
	if errors.Is(bucketErr, jetstream.ErrBucketNotFound) {
		bucketErr = nil
	}
	return errors.Join(consumerErr, bucketErr)
}
