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
	admission, err := applyUntilAnswered(ctx, token, keys, name)
	keys.Name = admission.Name
	return keys, admission, err
}

// applyUntilAnswered tries for some seconds. The front may be just starting. It may also have admitted this machine, and only the reply be lost.
func applyUntilAnswered(ctx context.Context, token Token, keys Keys, name string) (Admission, error) {
	deadline := time.Now().Add(2 * callPatience)
	for {
		admission, err := apply(ctx, token, keys, name)
		_, isRefusal := errors.AsType[*Refusal](err)
		isAnswered := err == nil || isRefusal || errors.Is(err, ErrWrongCertificate)
		if isAnswered || time.Now().After(deadline) {
			return admission, err
		}
		if err := retry.Sleep(ctx, 200*time.Millisecond); err != nil {
			return Admission{}, err
		}
	}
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
