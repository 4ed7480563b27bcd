package larksim

import (
	"encoding/json"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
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

type deliveryState int

const (
	pending deliveryState = iota
	acked
	dropped
)

// delivery is one event on its way, through all its attempts.
type delivery struct {
	payload  []byte
	ladder   []time.Duration // the waits before the redeliveries that are left
	socket   *socket         // where the current attempt went
	deadline *time.Timer
	state    deliveryState
	ackedAt  time.Time
	response []byte
}

// deliver starts to push an event, which is redelivered after each wait in ladder until it is acked.
func (s *Sim) deliver(eventType string, event object, ladder []time.Duration) *delivery {
	header := object{
		"event_id":    s.newID("ev"),
		"event_type":  eventType,
		"create_time": millis(time.Now()),
		"token":       "",
		"app_id":      AppID,
		"tenant_key":  tenantKey,
	}
	payload := encode(object{"schema": "2.0", "header": header, "event": event})
	d := &delivery{payload: []byte(payload), ladder: ladder}
	s.attempt(d)
	return d
}

// attempt sends the event to one random connection.
func (s *Sim) attempt(d *delivery) {
	if len(s.sockets) == 0 {
		s.retry(d)
		return
	}
	id := s.newID("frame")
	d.socket = s.sockets[rand.IntN(len(s.sockets))]
	d.deadline = time.AfterFunc(ackDeadline, func() {
		s.update(func() { s.endAttempt(id, larkws.Response{}) })
	})
	s.inFlight[id] = d

	parts := [][]byte{d.payload}
	if s.opts.SplitAt > 0 {
		parts = slices.Collect(slices.Chunk(d.payload, s.opts.SplitAt))
	}
	frames := make([]larkws.Frame, len(parts))
	for i, part := range parts {
		frames[i] = larkws.Frame{
			SeqID:   uint64(s.serial),
			Service: 1,
			Method:  int32(larkws.FrameTypeData),
			Payload: part,
			Headers: []larkws.Header{
				{Key: "type", Value: "event"},
				{Key: "message_id", Value: id},
				{Key: "trace_id", Value: id},
				{Key: "sum", Value: strconv.Itoa(len(parts))},
				{Key: "seq", Value: strconv.Itoa(i)},
			},
		}
	}
	slices.Reverse(frames) // Lark may send the parts in any order.
	d.socket.send(frames...)
}

// endAttempt ends an attempt, which has failed unless ack says 200. Late and unknown acks are ignored.
func (s *Sim) endAttempt(id string, ack larkws.Response) {
	d := s.inFlight[id]
	if d == nil {
		return
	}
	delete(s.inFlight, id)
	d.deadline.Stop()
	if ack.StatusCode != http.StatusOK {
		s.retry(d)
		return
	}
	d.state = acked
	d.ackedAt = time.Now()
	d.response = ack.Data
	d.payload = nil
}

func (s *Sim) retry(d *delivery) {
	if len(d.ladder) == 0 || s.isClosed() {
		d.state = dropped
		return
	}
	time.AfterFunc(d.ladder[0], func() { s.update(func() { s.attempt(d) }) })
	d.ladder = d.ladder[1:]
}

// clientConfig returns what Lark was seen to tell its clients. The times are in seconds.
func (s *Sim) clientConfig() object {
	return object{
		"ReconnectCount":    -1, // without end
		"ReconnectInterval": 90,
		"ReconnectNonce":    25,
		"PingInterval":      int(s.opts.PingInterval.Seconds()),
	}
}

type bootstrapRequest struct {
	AppID     string `json:"AppID"`
	AppSecret string `json:"AppSecret"`
}

// bootstrap tells a client the address of the long connection.
func (s *Sim) bootstrap(r request) response {
	var credentials bootstrapRequest
	decode(r.body, &credentials)
	switch {
	case s.opts.WrongBrand:
		return response{code: codeWrongBrand, msg: "Incorrect domain name"}
	case credentials.AppID != AppID || credentials.AppSecret != AppSecret:
		return response{code: codeSocketCredentials, msg: "app_id or app_secret is invalid"}
	case len(s.sockets) >= maxSockets:
		return response{code: codeTooManyConnections, msg: "the number of connections exceeded the limit"}
	}
	url := strings.Replace(s.url, "http", "ws", 1) + "/ws?device_id=1&service_id=1&ticket=" + Ticket
	return success(object{"URL": url, "ClientConfig": s.clientConfig()})
}

func (s *Sim) serveSocket(w http.ResponseWriter, r *http.Request) {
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
	s.update(func() {
		if s.isClosed() || s.down {
			_ = conn.Close()
			return
		}
		s.sockets = append(s.sockets, sock)
		s.connects++
		s.running.Go(func() { s.write(sock) })
		s.running.Go(func() { s.read(sock) })
	})
}

func (s *Sim) write(sock *socket) {
	for range sock.wake {
		s.mu.Lock()
		queue := sock.queue
		sock.queue = nil
		s.mu.Unlock()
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

func (s *Sim) read(sock *socket) {
	defer s.update(func() { s.hangUp(sock) })
	for {
		_, data, err := sock.conn.ReadMessage()
		if err != nil {
			return
		}
		var frame larkws.Frame
		if err := frame.Unmarshal(data); err != nil {
			return
		}
		s.update(func() { s.receive(sock, frame) })
	}
}

// receive handles a frame from a client, which is a ping or an ack.
func (s *Sim) receive(sock *socket, frame larkws.Frame) {
	if sock.muted {
		return
	}
	headers := larkws.Headers(frame.Headers)
	if headers.GetString("type") == "ping" {
		sock.send(larkws.Frame{
			Service: frame.Service,
			Headers: []larkws.Header{{Key: "type", Value: "pong"}},
			Payload: []byte(encode(s.clientConfig())),
		})
		return
	}
	var ack larkws.Response
	if err := json.Unmarshal(frame.Payload, &ack); err != nil {
		return
	}
	s.endAttempt(headers.GetString("message_id"), ack)
}

// hangUp closes a connection. The events that it has not acked count as failed.
func (s *Sim) hangUp(sock *socket) {
	i := slices.Index(s.sockets, sock)
	if i < 0 {
		return
	}
	s.sockets = slices.Delete(s.sockets, i, i+1)
	sock.muted = true
	close(sock.wake)
	_ = sock.conn.Close()
	for id, d := range s.inFlight {
		if d.socket == sock {
			s.endAttempt(id, larkws.Response{})
		}
	}
}

// Connections counts the long connections that are open and not muted.
func (s *Sim) Connections() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	n := 0
	for _, sock := range s.sockets {
		if !sock.muted {
			n++
		}
	}
	return n
}

// Connects counts the long connections that were ever made.
func (s *Sim) Connects() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.connects
}
