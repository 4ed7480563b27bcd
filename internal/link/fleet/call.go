package fleet

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"github.com/nats-io/nats.go"

	"github.com/botmux/botmux/internal/chat"
)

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
