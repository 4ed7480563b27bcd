package api

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/request"
	"github.com/botmux/botmux/internal/store"
)

// transferTimeout is how long a caller may take to send its body, and to take its response.
const transferTimeout = 30 * time.Second

// Intake is the front's side of the API. If the caller is at fault, the error is a *request.Refusal.
type Intake interface {
	Ask(ctx context.Context, ask request.Ask, wait time.Duration) (store.Request, error)
	Await(ctx context.Context, caller string, id chat.RequestID, wait time.Duration) (store.Request, error)
}

// Server answers the routes at and below /v1/messages.
type Server struct {
	Intake Intake
	// Identify names the caller of a request, or returns the *request.Refusal that it gets.
	Identify func(*http.Request) (caller string, err error)
	// Phrase words a notice in the configured language.
	Phrase func(chat.AgentName, chat.Phrase) string
	Log    *zap.Logger
}

var statusOf = map[request.Fault]int{
	request.Malformed:    http.StatusBadRequest,
	request.Unidentified: http.StatusUnauthorized,
	request.Forbidden:    http.StatusForbidden,
	request.NotFound:     http.StatusNotFound,
	request.Ended:        http.StatusConflict,
	request.TooLarge:     http.StatusRequestEntityTooLarge,
	request.KeyReused:    http.StatusUnprocessableEntity,
	request.TooMany:      http.StatusTooManyRequests,
}

// Handler returns the routes.
func (s Server) Handler() http.Handler {
	routes := http.NewServeMux()
	routes.Handle("POST "+path, s.serve(s.post))
	routes.Handle("GET "+path+"/{id}", s.serve(s.get))
	return routes
}

// call is one request of a known caller.
type call struct {
	w      http.ResponseWriter
	r      *http.Request
	caller string
	wait   time.Duration
}

func (s Server) serve(handle func(call) (store.Request, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var found store.Request
		c, err := s.begin(w, r)
		if err == nil {
			found, err = handle(c)
		}
		switch {
		case err != nil:
			s.fail(w, r, err)
		case found.Outcome == "":
			respond(w, http.StatusAccepted, describe(found, s.Phrase))
		default:
			respond(w, http.StatusOK, describe(found, s.Phrase))
		}
	}
}

func (s Server) begin(w http.ResponseWriter, r *http.Request) (c call, err error) {
	c = call{w: w, r: r}
	c.caller, err = s.Identify(r)
	if err != nil {
		return c, err
	}
	c.wait, err = readWait(r)
	return c, err
}

func (s Server) post(c call) (store.Request, error) {
	message, err := readMessage(c.w, c.r)
	if err != nil {
		return store.Request{}, err
	}
	ask := request.Ask{
		Caller:       c.caller,
		Key:          c.r.Header.Get(keyHeader),
		Text:         message.Text,
		Chat:         trimmed(message.Chat),
		Project:      trimmed(message.Project),
		Conversation: trimmed(message.Conversation),
	}
	asked, err := s.Intake.Ask(c.r.Context(), ask, c.wait)
	if asked.Outcome == chat.Unposted {
		return asked, request.Refuse(request.NotFound, "%s", describe(asked, s.Phrase).Reason)
	}
	return asked, err
}

func trimmed[S ~string](s S) S { return S(strings.TrimSpace(string(s))) }

func (s Server) get(c call) (store.Request, error) {
	return s.Intake.Await(c.r.Context(), c.caller, chat.RequestID(c.r.PathValue("id")), c.wait)
}

func (s Server) fail(w http.ResponseWriter, r *http.Request, err error) {
	refusal, isRefusal := errors.AsType[*request.Refusal](err)
	switch {
	case isRefusal:
		refuse(w, refusal)
	case r.Context().Err() != nil:
		w.Header().Set("Retry-After", "1")
		respond(w, http.StatusServiceUnavailable, failure{"botmux is shutting down: call again, with the same " + keyHeader})
	default:
		s.Log.Error("a call of the API failed", zap.Error(err))
		respond(w, http.StatusInternalServerError, failure{"botmux cannot use its database: see its log, and call again with the same " + keyHeader})
	}
}

func refuse(w http.ResponseWriter, refusal *request.Refusal) {
	switch refusal.Fault {
	case request.Unidentified:
		w.Header().Set("WWW-Authenticate", "Bearer")
	case request.TooMany:
		w.Header().Set("Retry-After", "5")
	default:
	}
	respond(w, statusOf[refusal.Fault], failure{refusal.Sentence})
}

func respond[Body Message | failure](w http.ResponseWriter, status int, body Body) {
	// The server's own deadline may have passed during a wait. If this fails, so does the write.
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(transferTimeout))
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // a caller that has left needs no answer
}
