package larksim

import (
	"context"
	"errors"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"time"

	larkws "github.com/larksuite/oapi-sdk-go/v3/ws"
)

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
	// onEnd, if set, gets the response once the event is acked, or nothing once it is given up.
	onEnd func(response []byte)
}

// deliver starts to push an event, which is redelivered after each wait in ladder until it is acked.
func (h *hub) deliver(eventType string, event object, ladder []time.Duration) *delivery {
	return h.start(eventType, &delivery{payload: h.wrap(eventType, event), ladder: ladder})
}

// call starts to push a callback, which is never redelivered.
func (h *hub) call(eventType string, event object, onEnd func(response []byte)) *delivery {
	return h.start(eventType, &delivery{payload: h.wrap(eventType, event), onEnd: onEnd})
}

func (h *hub) start(eventType string, d *delivery) *delivery {
	if slices.Contains(h.world.opts.MissingSubscriptions, eventType) {
		d.end(dropped, nil)
	} else {
		h.attempt(d)
	}
	return d
}

func (d *delivery) end(state deliveryState, response []byte) {
	d.state = state
	d.payload = nil
	if d.onEnd != nil {
		d.onEnd(response)
	}
}

// wrap returns an event with its header.
func (h *hub) wrap(eventType string, event object) []byte {
	header := object{
		"event_id":    h.world.newID("ev"),
		"event_type":  eventType,
		"create_time": millis(h.world.stamp()),
		"token":       "",
		"app_id":      AppID,
		"tenant_key":  tenantKey,
	}
	return []byte(encode(object{"schema": "2.0", "header": header, "event": event}))
}

// attempt sends the event to one random connection.
func (h *hub) attempt(d *delivery) {
	if len(h.sockets) == 0 {
		h.retry(d)
		return
	}
	id := h.world.newID("frame")
	d.socket = h.sockets[rand.IntN(len(h.sockets))]
	d.deadline = time.AfterFunc(ackDeadline, func() {
		h.world.update(func() { h.endAttempt(id, larkws.Response{}) })
	})
	h.inFlight[id] = d

	parts := [][]byte{d.payload}
	if h.world.opts.SplitAt > 0 {
		parts = slices.Collect(slices.Chunk(d.payload, h.world.opts.SplitAt))
	}
	frames := make([]larkws.Frame, len(parts))
	for i, part := range parts {
		frames[i] = larkws.Frame{
			SeqID:   uint64(h.world.serial),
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
func (h *hub) endAttempt(id string, ack larkws.Response) {
	d := h.inFlight[id]
	if d == nil {
		return
	}
	delete(h.inFlight, id)
	d.deadline.Stop()
	if ack.StatusCode != http.StatusOK {
		h.retry(d)
		return
	}
	d.ackedAt = time.Now()
	d.end(acked, ack.Data)
}

func (h *hub) retry(d *delivery) {
	if len(d.ladder) == 0 || h.world.isClosed() {
		d.end(dropped, nil)
		return
	}
	time.AfterFunc(d.ladder[0], func() { h.world.update(func() { h.attempt(d) }) })
	d.ladder = d.ladder[1:]
}

// ErrNotAcked means that an event which is never redelivered got no good ack in time.
var ErrNotAcked = errors.New("the bot did not answer within 3 s")

// awaitAck waits until d has been acked or given up.
func (h *hub) awaitAck(ctx context.Context, d *delivery) error {
	state := func() deliveryState { return read(h.world, func() deliveryState { return d.state }) }
	if err := h.world.wait(ctx, func() bool { return state() != pending }); err != nil {
		return err
	}
	if state() != acked {
		return ErrNotAcked
	}
	return nil
}
