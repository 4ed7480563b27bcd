package control

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"sync"

	"github.com/botmux/botmux/internal/chat"
)

// connKey finds a request's connection in its context.
type connKey struct{}

// Serve answers requests until ctx ends. A hook that is still waiting then is cut off, and calls the next daemon.
func Serve(ctx context.Context, listener *net.UnixListener, daemon Daemon) error {
	var inUse sync.RWMutex // each running handler holds it for reading
	routes := newRoutes(daemon)
	server := http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			inUse.RLock()
			defer inUse.RUnlock()
			routes.ServeHTTP(w, r)
		}),
		BaseContext: func(net.Listener) context.Context { return ctx },
		ConnContext: func(ctx context.Context, conn net.Conn) context.Context {
			return context.WithValue(ctx, connKey{}, conn)
		},
	}
	stopWatching := context.AfterFunc(ctx, func() { _ = server.Close() })
	defer stopWatching()

	err := server.Serve(oldClientListener{listener})
	if !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	inUse.Lock() // this waits for the handlers
	defer inUse.Unlock()
	return nil
}

func newRoutes(daemon Daemon) *http.ServeMux {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /status", func(w http.ResponseWriter, r *http.Request) {
		describe := daemon.Status
		if r.URL.Query().Has("brief") {
			describe = daemon.BriefStatus
		}
		status, err := describe()
		respond(w, r, status, err)
	})
	routes.HandleFunc("POST /wake/{id}", func(w http.ResponseWriter, r *http.Request) {
		respond(w, r, struct{}{}, daemon.Wake(chat.ConversationID(r.PathValue("id"))))
	})
	routes.HandleFunc("POST /mend/{id}", func(w http.ResponseWriter, r *http.Request) {
		respond(w, r, struct{}{}, daemon.MendStream(r.Context(), chat.ConversationID(r.PathValue("id"))))
	})
	routes.HandleFunc("POST /stream/{id}", func(w http.ResponseWriter, r *http.Request) {
		var result json.RawMessage
		read, _, err := readRequest[json.RawMessage](w, r)
		if err == nil {
			result, err = daemon.ReadRemoteStream(r.Context(), chat.ConversationID(r.PathValue("id")), read)
		}
		respond(w, r, result, err)
	})
	routes.HandleFunc("POST /send", func(w http.ResponseWriter, r *http.Request) {
		note, caller, err := readRequest[Note](w, r)
		if err == nil {
			err = daemon.Send(caller, note)
		}
		respond(w, r, struct{}{}, err)
	})
	routes.HandleFunc("POST /hook", func(w http.ResponseWriter, r *http.Request) {
		var decision json.RawMessage
		call, caller, err := readRequest[json.RawMessage](w, r)
		if err == nil {
			decision, err = daemon.Hook(r.Context(), caller, call)
		}
		respond(w, r, decision, err)
	})
	addScheduleRoutes(routes, daemon)
	serveMessages := func(w http.ResponseWriter, r *http.Request) { daemon.Messages().ServeHTTP(w, r) }
	routes.HandleFunc("/v1/messages", serveMessages)
	routes.HandleFunc("/v1/messages/", serveMessages)
	routes.HandleFunc("POST "+larkTestPath, func(w http.ResponseWriter, r *http.Request) { serveLarkTest(w, r, daemon) })
	routes.HandleFunc("GET "+oldClientPath, func(w http.ResponseWriter, r *http.Request) { serveOldClient(w, r, daemon) })
	return routes
}

// readRequest reads the whole body, since only then does the server notice that a caller has hung up.
func readRequest[T any](w http.ResponseWriter, r *http.Request) (body T, caller int, err error) {
	encoded, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequestMB<<20))
	if err == nil {
		err = json.Unmarshal(encoded, &body)
	}
	if err != nil {
		return body, 0, errTooLarge
	}
	caller, err = CallerOf(r)
	return body, caller, err
}

func respond[T any](w http.ResponseWriter, r *http.Request, result T, err error) {
	if r.Context().Err() != nil {
		panic(http.ErrAbortHandler) // a hook must lose its connection and call again, rather than take this for "no decision"
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(result) // a caller that has left needs no answer
}
