package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/link"
	"github.com/botmux/botmux/internal/support/retry"
)

// session is all that the hub does with one connection to the broker.
type session struct {
	hub    *Hub
	conn   *connection
	layout layout
	// broker is nil unless it is the built-in one.
	broker *broker

	mu    sync.Mutex
	lines map[chat.MachineID]*line
}

func newSession(h *Hub, conn *connection, builtIn *broker) *session {
	s := &session{
		hub:    h,
		conn:   conn,
		layout: layout{jetStream: conn.jetStream, names: h.names, replicas: h.options.Config.Fleet.Replicas},
		broker: builtIn,
		lines:  map[chat.MachineID]*line{},
	}
	if builtIn != nil {
		s.layout.bucketLimit = bucketBytes
	}
	return s
}

// run returns why the connection has ended. The peers that it starts live until hubCtx ends.
func (s *session) run(hubCtx context.Context) error {
	var running sync.WaitGroup
	defer running.Wait()
	defer s.conn.end(nil)
	consumer, err := s.layout.ensureShared(s.conn.ctx)
	if err != nil {
		return s.explainSetupFailure(err)
	}
	calls, err := s.conn.subscribe(s.hub.names.toFront(anyMachine, anyVerb))
	if err != nil {
		return err
	}
	s.hub.session.Store(s)
	defer s.hub.session.Store(nil)
	s.hub.status.connected()

	running.Go(func() { s.cleanUpRemoved() })
	running.Go(func() {
		s.conn.end(s.conn.consume(consumer, func(message jetstream.Msg) { s.takeUpdate(message, &running) }))
	})
	for {
		select {
		case <-s.conn.ctx.Done():
			return context.Cause(s.conn.ctx)
		case message := <-calls:
			s.takeCall(hubCtx, message)
		}
	}
}

// explainSetupFailure says what a failure to set JetStream up means.
func (s *session) explainSetupFailure(err error) error {
	isOnlySlow := errors.Is(err, context.DeadlineExceeded) || s.conn.ctx.Err() != nil
	switch {
	case s.broker == nil:
		return fmt.Errorf("%w: check that the account of the front's fleet.url has room in JetStream, "+
			"and that its fleet.replicas fits the cluster", err)
	case isOnlySlow:
		return err
	}
	return fmt.Errorf("%w: %w", errBrokerStore, err)
}

// prepareFor sets JetStream up for a machine, for the first time or because something has been lost.
func (s *session) prepareFor(machine chat.MachineID) error {
	err := s.layout.ensureFor(s.conn.ctx, machine)
	if err == nil {
		return nil
	}
	err = s.explainSetupFailure(err)
	if errors.Is(err, errBrokerStore) {
		s.conn.end(err)
	}
	return err
}

func (s *session) sealerFor(key string) sealer {
	return sealer{own: s.hub.options.Keys.sealing, peer: key, version: s.hub.version}
}

// lineTo fails for a machine that has never joined.
func (s *session) lineTo(id chat.MachineID) (*line, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if l := s.lines[id]; l != nil {
		return l, nil
	}
	machine, err := s.hub.options.Store.Fleet().Machine(id)
	if machine == nil {
		return nil, cmp.Or(err, error(errStranger))
	}
	n := s.hub.names
	s.lines[id] = newLine(s.conn, s.sealerFor(machine.SealingKey), n.bucket(id), n.inStream(inputs, id), n.toHost(id, verbReceipt))
	return s.lines[id], nil
}

func (s *session) takeCall(hubCtx context.Context, message *nats.Msg) {
	from, v := parseSubject(message.Subject)
	if v == verbReceipt {
		if l, err := s.lineTo(from); err == nil {
			l.takeReceipt(message)
		}
		return
	}
	// The front may publish anywhere, so it replies only where the caller itself could listen.
	if !strings.HasPrefix(message.Reply, s.hub.names.toHost(from, verbReply)+".") {
		return
	}
	c := call{conn: s.conn.nats, message: message, from: from, sealer: s.sealerFor(message.Header.Get(keyHeader))}
	switch v {
	case verbJoin:
		admission, err := s.hub.admit(c)
		answerCall(c, admission, err)
	case verbGreet:
		if err := s.hub.checkMember(c); err != nil {
			answerCall(c, welcome{}, err)
			return
		}
		s.hub.startPeer(hubCtx, from).queueGreeting(c)
	default:
	}
}

func (s *session) takeUpdate(message jetstream.Msg, running *sync.WaitGroup) {
	from, _ := parseSubject(message.Subject())
	l, err := s.lineTo(from)
	if err != nil {
		_ = message.Ack() // a member sends it again
		return
	}
	l.take(message, running, func(ctx context.Context, e envelope) error {
		err := s.commitUpdate(ctx, from, l, e)
		if errors.Is(err, link.ErrNotItsConversation) {
			s.hub.options.Log.Warn("a machine's update was refused", zap.String("machine", string(from)), zap.Error(err))
			return refuse(NotYours, "%s", err)
		}
		return err
	})
}

func (s *session) commitUpdate(ctx context.Context, from chat.MachineID, l *line, e envelope) error {
	options := s.hub.options
	update, err := unpack[chat.Update](ctx, l.parcels, e)
	if err != nil {
		return err
	}
	movePostedFiles(&update, options.Config.SpoolDir())
	paths := filesOf(update)
	if len(paths) == 0 {
		return options.Front.Apply(from, update)
	}

	isRepeat, repeatErr := options.Store.Fleet().HasApplied(update.Key)
	machine, machineErr := options.Store.Fleet().MachineOf(update.Conversation)
	if err := errors.Join(repeatErr, machineErr); err != nil {
		return err
	}
	switch {
	case isRepeat: // its files may have been sent and removed since
		return nil
	case machine != from:
		return link.ErrNotItsConversation
	}
	err = savePostedFiles(ctx, l.parcels, paths, e.Files)
	if err == nil {
		err = options.Front.Apply(from, update)
	}
	if errors.Is(err, link.ErrNotItsConversation) || isRefused(err, TooLarge) {
		removeFiles(paths)
	}
	return err
}

func (s *session) ask(ctx context.Context, machine chat.MachineID, query chat.Query) (chat.Answer, error) {
	l, err := s.lineTo(machine)
	if err != nil {
		return chat.Answer{}, err
	}
	ctx, stop := l.whileConnected(ctx)
	defer stop()
	ctx, cancel := context.WithTimeout(ctx, queryPatience)
	defer cancel()
	request, err := pack(ctx, l.parcels, query)
	if err != nil {
		return chat.Answer{}, err
	}
	reply, err := l.sealer.request(ctx, s.conn.nats, s.hub.names.toHost(machine, verbQuery), request)
	if errors.Is(err, nats.ErrNoResponders) {
		return chat.Answer{}, ErrAway
	} else if err != nil {
		return chat.Answer{}, err
	}
	defer l.parcels.discard(ctx, reply)
	return unpack[chat.Answer](ctx, l.parcels, reply)
}

// cleanUpRemoved shuts each removed machine out of the broker, and deletes what it had there.
func (s *session) cleanUpRemoved() {
	isCleared := map[chat.MachineID]bool{}
	for retry.Sleep(s.conn.ctx, time.Second) == nil {
		removed, _ := s.hub.options.Store.Fleet().WithPresence(chat.Removed) // the store's health shows a failure
		for _, id := range removed {
			if isCleared[id] {
				continue
			}
			s.hub.stopPeer(id)
			if s.broker != nil {
				s.broker.disconnect(id)
			}
			err := s.layout.removeFor(s.conn.ctx, id)
			isCleared[id] = err == nil
		}
	}
}
