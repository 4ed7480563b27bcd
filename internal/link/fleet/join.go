package fleet

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/support/retry"
)

// Join makes keys for this machine, and has the token's front admit it. The caller saves the keys.
// The name may be empty, to leave it to the token or else to the hostname.
func Join(ctx context.Context, token Token, name string) (Keys, Admission, error) {

	keys, err := newKeys()
	if err != nil {
		return keys, Admission{}, err
	}
	keys.Front = token.front
	var admission Admission
	// The front may be just starting. It may also have admitted this machine, and only the reply be lost.
	for deadline := time.Now().Add(2 * callPatience); ; {
		admission, err = apply(ctx, token, keys, name)
		_, isRefusal := errors.AsType[*Refusal](err)
		isFinal := err == nil || isRefusal || errors.Is(err, ErrWrongCertificate)
		if isFinal || time.Now().After(deadline) || retry.Sleep(ctx, 200*time.Millisecond) != nil {
			break
		}
	}
	keys.Name = admission.Name
	return keys, admission, err
}

func apply(ctx context.Context, token Token, keys Keys, name string) (Admission, error) {
	var options []nats.Option
	if token.front.Certificate != nil {
		options = append(options, nats.Token(token.secret))
	}
	conn, err := dialAsHost(ctx, token.URL, keys, options...)
	if errors.Is(err, errStranger) {
		return Admission{}, errUnknownToken
	} else if err != nil {
		return Admission{}, err
	}
	defer conn.end(nil)
	s := sealer{own: keys.sealing, peer: keys.Front.Sealing, version: version}
	request := application{Secret: token.secret, Name: name, Hostname: config.Hostname()}
	return callFront[application, Admission](ctx, s, conn.nats, namesOf(keys.Front.Sealing).toFront(keys.ID(), verbJoin), request)
}
