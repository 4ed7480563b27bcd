package fleet

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nkeys"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/link"
)

const (
	// maxInline is the largest body that goes in the envelope itself. A full window of them is as much as a piece of a file.
	maxInline = pieceSize / link.Window
	// maxBodyMB is the largest that can be sent at all.
	maxBodyMB = 32
	// keyHeader has the sender's public sealing key, for a front that may not know the sender.
	keyHeader = "Botmux-Key"
)

var errBodyTooLarge = refuse(TooLarge, "it is larger than the %d MB that one envelope can hold", maxBodyMB)

// label is the part of an envelope that is the same in every version.
type label struct {
	Version int `json:"version"`
	// Subject is where the envelope was sent. So nobody can pass it off as one for another purpose.
	Subject string   `json:"subject"`
	Refusal *Refusal `json:"refusal,omitempty"`
}

// envelope is what one end seals for the other.
type envelope struct {
	label
	// ID ties a receipt to the delivery that it is for.
	ID deliveryID `json:"id,omitempty"`
	// Body is in Bulk instead if it is too large for one message.
	Body  json.RawMessage `json:"body,omitempty"`
	Bulk  *parcel         `json:"bulk,omitempty"`
	Files []parcel        `json:"files,omitempty"`
}

type deliveryID string

// versionError is for an envelope of another version.
type versionError struct{ theirs, ours int }

func (e versionError) Error() string {
	return fmt.Sprintf("the other end speaks version %d of the link, and this one %d", e.theirs, e.ours)
}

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

// callFront makes a request whose body and reply are small.
func callFront[Body, Reply any](ctx context.Context, s sealer, conn *nats.Conn, subject string, body Body) (reply Reply, err error) {
	ctx, cancel := context.WithTimeout(ctx, callPatience)
	defer cancel()
	encoded, err := json.Marshal(body)
	if err != nil {
		return reply, err
	}
	response, err := s.request(ctx, conn, subject, envelope{Body: encoded})
	if errors.Is(err, nats.ErrNoResponders) || errors.Is(err, context.DeadlineExceeded) {
		return reply, errFrontSilent
	} else if err != nil {
		return reply, err
	}
	err = json.Unmarshal(response.Body, &reply)
	return reply, err
}

var errFrontSilent = errors.New("the broker answers, but the front does not: check that botmux runs there")

// call is a request from a machine, which may be unknown, that the front has yet to answer.
type call struct {
	conn    *nats.Conn
	message *nats.Msg
	from    chat.MachineID
	sealer  sealer
}

// readCall fails with a versionError for a call of another version.
func readCall[Body any](c call) (body Body, err error) {
	const maxSize = 64 << 10
	if len(c.message.Data) > maxSize {
		return body, refuse(TooLarge, "this machine's [access] and projects take more than %d KB: shorten them", maxSize>>10)
	}
	e, err := c.sealer.open(c.message.Subject, c.message.Data)
	if err != nil {
		return body, err
	}
	err = json.Unmarshal(e.Body, &body)
	return body, err
}

// answerCall sends the reply, or the failure if there is one. A caller that does not get it asks again.
func answerCall[Reply any](c call, reply Reply, failure error) {
	if mismatch, isMismatch := errors.AsType[versionError](failure); isMismatch {
		failure = mismatch.refusal()
	}
	encoded, err := json.Marshal(reply)
	_ = c.sealer.publish(c.conn, c.message.Reply, envelope{label: label{Refusal: asRefusal(cmp.Or(failure, err))}, Body: encoded})
}

// refusal is what the front tells a machine.
func (e versionError) refusal() *Refusal {
	const versions = "this machine speaks version %d of the link, and the front %d: "
	if e.theirs < e.ours {
		return refuse(OtherVersion, versions+"upgrade botmux here; nothing is lost meanwhile", e.theirs, e.ours)
	}
	return refuse(OtherVersion, versions+"have the front upgraded; nothing is lost meanwhile", e.theirs, e.ours)
}
