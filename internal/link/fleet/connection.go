package fleet

import (
	"context"
	"crypto/ed25519"
	"crypto/tls"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/botmux/botmux/internal/link"
)

// ErrWrongCertificate means that something other than the front answers at its address.
var ErrWrongCertificate = errors.New("what answers there does not have the front's certificate: " +
	"check the address, and whether a proxy or a Wi-Fi sign-in page is in the way")

// connection is one connection to the broker. It does not reconnect: after any failure
// its owner makes a new one, and sets everything up again.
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
		return nil, fmt.Errorf("the front cannot be reached at %s (%w): check that it runs, and that its fleet.advertise can be reached from here",
			WithoutPasswords(address), err)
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
	// The consumer fails after two heartbeats' time of silence. On a slow network a heartbeat
	// waits behind a piece of a file, so it gets as long as a greeting does.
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
