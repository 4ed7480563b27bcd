package larksim

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/gorilla/websocket"
	larkws "github.com/larksuite/oapi-sdk-go/v3/ws"

	"github.com/botmux/botmux/internal/support/wakeup"
)

const (
	ackDeadline = 3 * time.Second
	maxSockets  = 50
	// partGap spaces the frames of a split event: the SDK loses parts that come back to back.
	partGap = 20 * time.Millisecond
	// Ticket is the credential in the socket's URL, which must never reach a log.
	Ticket = "sim-socket-ticket"
)

// hub holds the long connections, and the events that are on their way through them.
type hub struct {
	world    *world
	sockets  []*socket
	connects int
	inFlight map[string]*delivery // by the frame's message_id
}

func newHub(w *world) *hub { return &hub{world: w, inFlight: map[string]*delivery{}} }

// socket is one long connection.
type socket struct {
	conn  *websocket.Conn
	muted bool
	queue [][]larkws.Frame // each entry holds the parts of one event
	wake  wakeup.Signal    // raised when queue has grown, and closed when the connection is
}

func (sock *socket) send(frames ...larkws.Frame) {
	if sock.muted {
		return
	}
	sock.queue = append(sock.queue, frames)
	sock.wake.Raise()
}

// clientConfig returns what Lark was seen to tell its clients. The times are in seconds.
func (h *hub) clientConfig() object {
	return object{
		"ReconnectCount":    -1, // without end
		"ReconnectInterval": 90,
		"ReconnectNonce":    25,
		"PingInterval":      int(h.world.opts.PingInterval.Seconds()),
	}
}

type bootstrapRequest struct {
	AppID     string `json:"AppID"`
	AppSecret string `json:"AppSecret"`
}

// bootstrap tells a client the address of the long connection.
func (h *hub) bootstrap(r request) response {
	var credentials bootstrapRequest
	decode(r.body, &credentials)
	switch {
	case h.world.opts.WrongBrand:
		return response{code: codeWrongBrand, msg: "Incorrect domain name"}
	case credentials.AppID != AppID || credentials.AppSecret != h.world.secret:
		return response{code: codeSocketCredentials, msg: "app_id or app_secret is invalid"}
	case len(h.sockets) >= maxSockets:
		return response{code: codeTooManyConnections, msg: "the number of connections exceeded the limit"}
	}
	url := strings.Replace(h.world.url, "http", "ws", 1) + "/ws?device_id=1&service_id=1&ticket=" + Ticket
	return success(object{"URL": url, "ClientConfig": h.clientConfig()})
}

func (h *hub) serveSocket(w http.ResponseWriter, r *http.Request) {
	if r.URL.Query().Get("ticket") != Ticket {
		w.Header().Set(larkws.HeaderHandshakeStatus, "403")
		w.WriteHeader(http.StatusForbidden)
		return
	}
	conn, err := new(websocket.Upgrader).Upgrade(w, r, nil)
	if err != nil {
		return // Upgrade has written the error response.
	}
	sock := &socket{conn: conn, wake: wakeup.New()}
	h.world.update(func() {
		if h.world.isClosed() || h.world.down {
			_ = conn.Close()
			return
		}
		h.sockets = append(h.sockets, sock)
		h.connects++
		h.world.running.Go(func() { h.write(sock) })
		h.world.running.Go(func() { h.read(sock) })
	})
}

func (h *hub) write(sock *socket) {
	for range sock.wake {
		h.world.mu.Lock()
		queue := sock.queue
		sock.queue = nil
		h.world.mu.Unlock()
		for _, parts := range queue {
			for i, frame := range parts {
				if i > 0 {
					time.Sleep(partGap)
				}
				data, err := frame.Marshal()
				if err != nil {
					return
				}
				if err := sock.conn.WriteMessage(websocket.BinaryMessage, data); err != nil {
					return // The reading goroutine sees the broken connection too, and cleans up.
				}
			}
		}
	}
}

func (h *hub) read(sock *socket) {
	defer h.world.update(func() { h.hangUp(sock) })
	for {
		_, data, err := sock.conn.ReadMessage()
		if err != nil {
			return
		}
		var frame larkws.Frame
		if err := frame.Unmarshal(data); err != nil {
			return
		}
		h.world.update(func() { h.receive(sock, frame) })
	}
}

// receive handles a frame from a client, which is a ping or an ack.
func (h *hub) receive(sock *socket, frame larkws.Frame) {
	if sock.muted {
		return
	}
	headers := larkws.Headers(frame.Headers)
	if headers.GetString("type") == "ping" {
		sock.send(larkws.Frame{
			Service: frame.Service,
			Headers: []larkws.Header{{Key: "type", Value: "pong"}},
			Payload: []byte(encode(h.clientConfig())),
		})
		return
	}
	var ack larkws.Response
	if err := json.Unmarshal(frame.Payload, &ack); err != nil {
		return
	}
	h.endAttempt(headers.GetString("message_id"), ack)
}

// hangUp closes a connection. The events that it has not acked count as failed.
func (h *hub) hangUp(sock *socket) {
	i := slices.Index(h.sockets, sock)
	if i < 0 {
		return
	}
	h.sockets = slices.Delete(h.sockets, i, i+1)
	sock.muted = true
	close(sock.wake)
	_ = sock.conn.Close()
	for id, d := range h.inFlight {
		if d.socket == sock {
			h.endAttempt(id, larkws.Response{})
		}
	}
}
