package fleet

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nkeys"
)

// sealer seals for one other end, and opens what that has sealed.
type sealer struct {
	own     nkeys.KeyPair
	peer    string
	version int
}

// errBadSealingKey is for the key of the other end, which a caller names itself.
var errBadSealingKey = errors.New("the other end's sealing key is malformed")

// isSealingKey reports whether text is a public sealing key. Package nkeys does not
// check the length, and panics if it has to seal or open with a key that is too long.
func isSealingKey(text string) bool {
	const length = 56
	return len(text) == length && nkeys.IsValidPublicCurveKey(text)
}

func (s sealer) sealBytes(plain []byte) ([]byte, error) {
	if !isSealingKey(s.peer) {
		return nil, errBadSealingKey
	}
	return s.own.Seal(plain, s.peer)
}

func (s sealer) openBytes(sealed []byte) ([]byte, error) {
	if !isSealingKey(s.peer) {
		return nil, errBadSealingKey
	}
	return s.own.Open(sealed, s.peer)
}

func (s sealer) seal(subject string, e envelope) (*nats.Msg, error) {
	e.Version = s.version
	e.Subject = subject
	plain, err := json.Marshal(e)
	if err != nil {
		return nil, err
	}
	sealed, err := s.sealBytes(plain)
	return &nats.Msg{Subject: subject, Data: sealed}, err
}

// open returns an envelope even if it holds a refusal, whatever the version of that.
func (s sealer) open(subject string, sealed []byte) (envelope, error) {
	plain, err := s.openBytes(sealed)
	if err != nil {
		return envelope{}, fmt.Errorf("an envelope is not from the end that it claims to be from: %w", err)
	}
	var e envelope
	err = json.Unmarshal(plain, &e.label)
	switch {
	case err != nil:
		return envelope{}, err
	case e.Subject != subject:
		return envelope{}, errors.New("an envelope has come by another subject than it was sent to")
	case e.Version == s.version:
		err = json.Unmarshal(plain, &e)
	case e.Refusal == nil:
		err = versionError{theirs: e.Version, ours: s.version}
	}
	return e, err
}

func (s sealer) publish(conn *nats.Conn, subject string, e envelope) error {
	message, err := s.seal(subject, e)
	if err != nil {
		return err
	}
	return conn.PublishMsg(message)
}

// request returns the other end's refusal as an error.
func (s sealer) request(ctx context.Context, conn *nats.Conn, subject string, e envelope) (envelope, error) {
	message, err := s.seal(subject, e)
	if err != nil {
		return envelope{}, err
	}
	message.Header = nats.Header{keyHeader: {publicKey(s.own)}}
	response, err := conn.RequestMsgWithContext(ctx, message)
	if err != nil {
		return envelope{}, err
	}
	reply, err := s.open(response.Subject, response.Data)
	if reply.Refusal != nil {
		return envelope{}, reply.Refusal
	}
	return reply, err
}
