package fleet

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"math/big"
	"net"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/store"
)

// ErrListen means that the built-in broker cannot have its port.
var ErrListen = errors.New("fleet.listen cannot be used")

// broker is the NATS server that is built into the front.
type broker struct {
	server *server.Server
}

func startBroker(listen, dir string, keys Keys, rows store.FleetReader, log *zap.Logger) (*broker, error) {
	// The server itself would only log why it has no port.
	probe, err := net.Listen("tcp", listen)
	if err != nil {
		return nil, fmt.Errorf("%w (%w): change it, or stop what has the port", ErrListen, err)
	}
	address := probe.Addr().(*net.TCPAddr)
	certificate, err := selfSigned(ed25519.NewKeyFromSeed(keys.Certificate))
	if err := errors.Join(err, probe.Close()); err != nil {
		return nil, err
	}

	s, err := server.NewServer(&server.Options{
		ServerName:                 "botmux",
		Host:                       address.IP.String(),
		Port:                       address.Port,
		NoSigs:                     true,
		TLSConfig:                  &tls.Config{MinVersion: tls.VersionTLS13, Certificates: []tls.Certificate{certificate}},
		TLSTimeout:                 callPatience.Seconds(),
		TLSHandshakeFirst:          true,
		AuthTimeout:                callPatience.Seconds(),
		AlwaysEnableNonce:          true,
		CustomClientAuthentication: authenticator{front: keys.ID(), names: namesOf(publicKey(keys.sealing)), rows: rows},
		MaxSubs:                    maxSubscriptions,
		JetStream:                  true,
		StoreDir:                   dir,
		SyncAlways:                 true,
		JetStreamMaxStore:          maxPromisedBytes,
	})
	if err != nil {
		return nil, err
	}
	logger := &brokerLog{log: log.Named("broker").Sugar()}
	s.SetLogger(logger, false, false)
	s.Start()
	b := &broker{server: s}
	if logger.hasFailed.Load() || !s.ReadyForConnections(callPatience) {
		b.stop()
		return nil, fmt.Errorf("%w: it did not start", errBrokerStore)
	}
	return b, nil
}

const (
	// maxSubscriptions is for each connection. The front has one for each piece of a file that it is fetching.
	maxSubscriptions = 1000
	// maxPromisedBytes only has to exceed the sum of the limits of all streams, which are nearly always empty.
	maxPromisedBytes = 1 << 50
)

// errBrokerStore means that the built-in broker cannot use its files. Nothing in them has to be kept.
var errBrokerStore = errors.New("the built-in broker's store is damaged, and will be made anew")

func (b *broker) stop() {
	b.server.Shutdown()
	b.server.WaitForShutdown()
}

// disconnect ends a machine's connections, so that it has to ask for its rights again.
func (b *broker) disconnect(machine chat.MachineID) {
	found, err := b.server.Connz(&server.ConnzOptions{Username: true, User: string(machine)})
	if err != nil {
		return
	}
	for _, conn := range found.Conns {
		_ = b.server.DisconnectClientByID(conn.Cid) // it may have left just now
	}
}

// selfSigned makes a certificate whose only use is to carry the key that tokens pin.
func selfSigned(key ed25519.PrivateKey) (tls.Certificate, error) {
	const years = 100
	template := &x509.Certificate{SerialNumber: big.NewInt(1), NotAfter: time.Now().AddDate(years, 0, 0)}
	encoded, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	return tls.Certificate{Certificate: [][]byte{encoded}, PrivateKey: key}, err
}

// brokerLog passes the server's log on. Anyone who can reach the port can cause its errors, so they are only for debugging.
type brokerLog struct {
	log       *zap.SugaredLogger
	hasFailed atomic.Bool
}

func (l *brokerLog) Noticef(string, ...any)            {}
func (l *brokerLog) Debugf(string, ...any)             {}
func (l *brokerLog) Tracef(string, ...any)             {}
func (l *brokerLog) Warnf(format string, args ...any)  { l.log.Debugf(format, args...) }
func (l *brokerLog) Errorf(format string, args ...any) { l.log.Debugf(format, args...) }

func (l *brokerLog) Fatalf(format string, args ...any) {
	l.hasFailed.Store(true)
	l.log.Errorf(format, args...)
}
