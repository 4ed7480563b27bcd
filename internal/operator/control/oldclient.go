package control

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"

	"github.com/botmux/botmux/internal/chat"
)

// The first release spoke no HTTP on this socket, but one line of JSON in each
// direction. Its hook processes can wait for days, and the Claudes that it launched
// go on running its executable, so the daemon still answers them.

const oldClientPath = "/first-release"

type (
	// oldRequest has one field set. With none it asks for the status.
	oldRequest struct {
		Wake chat.ConversationID `json:"wake"`
		Hook json.RawMessage     `json:"hook"`
		Send *Note               `json:"send"`
	}
	oldResponse struct {
		Error    string          `json:"error,omitempty"`
		Status   Status          `json:"status,omitzero"`
		Decision json.RawMessage `json:"decision,omitempty"`
	}
)

// oldClientListener lets the HTTP server take the connections of old clients too.
type oldClientListener struct{ *net.UnixListener }

func (l oldClientListener) Accept() (net.Conn, error) {
	conn, err := l.AcceptUnix()
	if err != nil {
		return nil, err
	}
	return &oldClientConn{UnixConn: conn}, nil
}

// oldClientConn puts a request for oldClientPath in front of what an old client sends.
type oldClientConn struct {
	*net.UnixConn
	incoming io.Reader // nil until the first byte has come
}

func (c *oldClientConn) Read(p []byte) (int, error) {
	if c.incoming == nil {
		first := make([]byte, 1)
		if _, err := io.ReadFull(c.UnixConn, first); err != nil {
			return 0, err
		}
		var prefix string
		if first[0] == '{' {
			prefix = "GET " + oldClientPath + " HTTP/1.1\r\nHost: botmux\r\n\r\n"
		}
		c.incoming = io.MultiReader(strings.NewReader(prefix), bytes.NewReader(first), c.UnixConn)
	}
	return c.incoming.Read(p)
}

func serveOldClient(w http.ResponseWriter, r *http.Request, daemon Daemon) {
	caller, callerErr := CallerOf(r)
	conn, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	var watching sync.WaitGroup
	defer watching.Wait()
	ctx, hangUp := context.WithCancel(r.Context())
	defer hangUp()
	context.AfterFunc(ctx, func() { _ = conn.Close() })

	var request oldRequest
	if err := json.NewDecoder(io.LimitReader(buffered, maxRequestMB<<20)).Decode(&request); err != nil {
		// Without an answer, a hook would take this for a restart and call again.
		_ = json.NewEncoder(conn).Encode(oldResponse{Error: errTooLarge.Error()})
		return
	}
	watching.Go(func() {
		_, _ = io.Copy(io.Discard, conn) // it returns when the caller is gone
		hangUp()
	})

	var response oldResponse
	switch {
	case callerErr != nil:
		err = callerErr
	case request.Hook != nil:
		response.Decision, err = daemon.Hook(ctx, caller, request.Hook)
	case request.Send != nil:
		err = daemon.Send(caller, *request.Send)
	case request.Wake != "":
		err = daemon.Wake(request.Wake)
	default:
		response.Status, err = daemon.Status()
	}
	if err != nil {
		response.Error = err.Error()
	}
	if ctx.Err() == nil {
		_ = json.NewEncoder(conn).Encode(response) // a caller that has left needs no answer
	}
}
