package fleet

import (
	"context"
	"crypto/ed25519"
	"crypto/tls"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/link"
	"github.com/botmux/botmux/internal/support/retry"
)

// ErrWrongCertificate means that something other than the front answers at its address.
var ErrWrongCertificate = errors.New("what answers there does not have the front's certificate: check the address, and whether a proxy or a Wi-Fi sign-in page is in the way")

// connection is one connection to the broker. It is never mended: after any failure its owner makes a new one, and sets all up again.
type connection struct {
	nats      *nats.Conn
	jetStream jetstream.JetStream
	// ctx ends with the connection, and end ends both for a cause.
	ctx context.Context
	end context.CancelCauseFunc
}

func dial(ctx context.Context, address string, options ...nats.Option) (*connection, error) {
	ctx, end := context.WithCancelCause(ctx)
	options = append(options,
		nats.Name("botmux"),
		nats.NoReconnect(),
		nats.Timeout(callPatience),
		nats.PingInterval(callPatience),
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}), // what it reports also fails a call, or is sent again
		nats.ClosedHandler(func(*nats.Conn) { end(errors.New("the connection to the broker was lost")) }),
	)
	conn, err := nats.Connect(address, options...)
	if err != nil {
		end(err)
		return nil, err
	}
	context.AfterFunc(ctx, conn.Close)
	js, err := jetstream.New(conn)
	return &connection{nats: conn, jetStream: js, ctx: ctx, end: end}, err
}

// dialAsHost connects to the built-in broker if the keys pin one, and else to whatever NATS server is at the address.
func dialAsHost(ctx context.Context, address string, keys Keys, options ...nats.Option) (*connection, error) {
	options = append(options, nats.CustomInboxPrefix(namesOf(keys.Front.Sealing).toHost(keys.ID(), verbReply)))
	if pin := keys.Front.Certificate; pin != nil {
		options = append(options, nats.Secure(pinnedTLS(pin)), nats.TLSHandshakeFirst(), nats.Nkey(string(keys.ID()), keys.signing.Sign))
	}
	conn, err := dial(ctx, address, options...)
	switch {
	case errors.Is(err, nats.ErrAuthorization) && keys.Front.Certificate != nil:
		return nil, errStranger
	case errors.Is(err, ErrWrongCertificate):
		return nil, fmt.Errorf("%s: %w", WithoutPasswords(address), ErrWrongCertificate)
	case err != nil:
		return nil, fmt.Errorf("the front cannot be reached at %s (%w): check that it runs, and that its fleet.advertise can be reached from here", WithoutPasswords(address), err)
	}
	return conn, nil
}

var errStranger = refuse(NotAMember, "the front does not know this machine: %s", howToJoin)

// pinnedTLS trusts one key, and no authority.
func pinnedTLS(pin ed25519.PublicKey) *tls.Config {
	return &tls.Config{
		MinVersion:         tls.VersionTLS13,
		InsecureSkipVerify: true, // VerifyConnection takes its place
		VerifyConnection: func(state tls.ConnectionState) error {
			if !pin.Equal(state.PeerCertificates[0].PublicKey) {
				return ErrWrongCertificate
			}
			return nil
		},
	}
}

// WithoutPasswords returns a list of NATS URLs as it may be shown.
func WithoutPasswords(list string) string {
	var shown []string
	for text := range strings.SplitSeq(list, ",") {
		if address, err := url.Parse(strings.TrimSpace(text)); err == nil {
			shown = append(shown, address.Scheme+"://"+address.Host)
		}
	}
	return strings.Join(shown, ",")
}

// subscribe has the messages for these subjects put on one channel. What does not fit there is dropped, and its sender tries again.
func (c *connection) subscribe(subjects ...string) (<-chan *nats.Msg, error) {
	const room = 1024
	messages := make(chan *nats.Msg, room)
	for _, subject := range subjects {
		if _, err := c.nats.ChanSubscribe(subject, messages); err != nil {
			return nil, err
		}
	}
	return messages, nil
}

// consume hands on what comes to a consumer, until that or the connection fails.
func (c *connection) consume(consumer jetstream.Consumer, handle func(jetstream.Msg)) error {
	// The consumer fails after two of these. On a slow network a heartbeat waits behind a piece of a file, for as long as a greeting may.
	const heartbeat = callPatience
	messages, err := consumer.Messages(jetstream.PullHeartbeat(heartbeat), jetstream.PullMaxMessages(link.Window))
	if err != nil {
		return err
	}
	defer messages.Stop()
	for {
		message, err := messages.Next(jetstream.NextContext(c.ctx))
		if err != nil {
			return fmt.Errorf("read from the broker: %w", err)
		}
		handle(message)
	}
}

// Status is the state of an end's connection.
type Status struct {
	Connected bool
	Since     time.Time
	// Problem is why it is not connected.
	Problem string
}

// statusBoard keeps a Status, and logs its changes.
type statusBoard struct {
	log *zap.Logger

	mu     sync.Mutex
	status Status
}

func newStatusBoard(log *zap.Logger) *statusBoard {
	return &statusBoard{log: log, status: Status{Problem: "it is just starting"}}
}

func (b *statusBoard) get() Status {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.status
}

func (b *statusBoard) connected() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.status = Status{Connected: true, Since: time.Now()}
	b.log.Info("connected to the fleet")
}

func (b *statusBoard) failed(err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.status.Problem != err.Error() {
		b.log.Warn("not connected to the fleet; trying again", zap.Error(err))
	}
	b.status = Status{Problem: err.Error()}
}

// keepConnected calls serve again whenever that returns. It goes on until ctx ends, or until an error comes that isFinal.
func (b *statusBoard) keepConnected(ctx context.Context, serve func(context.Context) error, isFinal func(error) bool) error {
	pauses := retry.Backoff(100*time.Millisecond, greetEvery)
	for {
		began := time.Now()
		err := serve(ctx)
		select {
		case <-ctx.Done():
			return nil
		default:
		}
		if isFinal(err) {
			return err
		}
		b.failed(err)
		if time.Since(began) > callPatience {
			pauses.Reset()
		}
		_ = retry.Sleep(ctx, pauses.NextBackOff()) // serve sees the end of ctx
	}
}
