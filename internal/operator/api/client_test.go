package api_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"github.com/botmux/botmux/internal/operator/api"
	"github.com/botmux/botmux/internal/operator/control"
)

// socket leads to a handler, once its troubles are used up.
type socket struct {
	handler  http.Handler
	troubles []error
}

func (s *socket) RoundTrip(r *http.Request) (*http.Response, error) {
	if len(s.troubles) > 0 {
		trouble := s.troubles[0]
		s.troubles = s.troubles[1:]
		return nil, trouble
	}
	response := httptest.NewRecorder()
	s.handler.ServeHTTP(response, r)
	return response.Result(), nil
}

// frozen is a daemon that takes a call and never answers.
type frozen struct{}

func (frozen) RoundTrip(r *http.Request) (*http.Response, error) {
	<-r.Context().Done()
	return nil, r.Context().Err()
}

func TestAClientOutlastsARestartButDoesNotWaitForADaemonThatNeverHadItsMessage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in := &intake{}
		s := &socket{handler: newServer(in, func(*http.Request) (string, error) { return "local", nil }).Handler()}
		client := api.Client{Socket: s}

		s.troubles = []error{control.ErrDown}
		if _, err := client.Send(t.Context(), "k", api.NewMessage{Text: "runs"}); !errors.Is(err, control.ErrDown) {
			t.Errorf("with no daemon: %v", err)
		}
		s.troubles = []error{io.EOF, control.ErrDown, control.ErrDown}
		sent, err := client.Send(t.Context(), "k", api.NewMessage{Text: "runs"})
		if err != nil || sent.State != api.Pending || in.asked.Key != "k" {
			t.Errorf("through a restart: %+v, %v, asking %+v", sent, err, in.asked)
		}
		s.troubles = []error{control.ErrDown, io.EOF}
		if done, err := client.Await(t.Context(), api.Message{ID: "answered"}); err != nil || done.Answer != "**Yes.**" {
			t.Errorf("waiting through a restart: %+v, %v", done, err)
		}
		if _, err := client.Send(t.Context(), "k", api.NewMessage{Text: "reused"}); err == nil || err.Error() != "it is reused" {
			t.Errorf("a refusal: %v", err)
		}
	})
}

func TestAClientTellsAFrozenDaemonFromItsOwnTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client := api.Client{Socket: frozen{}}
		if _, err := client.Await(t.Context(), api.Message{ID: "runs"}); !errors.Is(err, control.ErrFrozen) {
			t.Errorf("with no timeout: %v", err)
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, err := client.Await(ctx, api.Message{ID: "runs"}); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("with a timeout: %v", err)
		}
	})
}
