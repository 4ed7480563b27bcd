package fleet

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/link"
	"github.com/botmux/botmux/internal/store"
	"github.com/botmux/botmux/internal/support/panics"
	"github.com/botmux/botmux/internal/support/wakeup"
)

// MemberOptions are what a member is made of.
type MemberOptions struct {
	Config config.Config
	Keys   Keys
	Store  store.Host
	Host   link.Host
	// Release is this program's version.
	Release string
	Log     *zap.Logger
}

// Member is a host's end of the link to its front. It is safe for concurrent use.
type Member struct {
	options MemberOptions
	names   names
	sealer  sealer
	process string
	agents  []chat.AgentName
	status  *statusTracker
	carrier *link.Carrier[chat.Update]

	access        atomic.Pointer[chat.Access]
	accessChanged wakeup.Signal
	// line is nil unless the front has welcomed the current connection.
	line atomic.Pointer[line]
	// frontAhead is by how much the front's clock is ahead of ours.
	frontAhead atomic.Int64
}

// NewMember starts nothing.
func NewMember(options MemberOptions) *Member {
	keys := options.Keys
	m := &Member{
		options:       options,
		names:         namesOf(keys.Front.Sealing),
		sealer:        sealer{own: keys.sealing, peer: keys.Front.Sealing, version: version},
		process:       rand.Text(),
		agents:        chat.AgentsCalled(options.Config.InstalledAgents()),
		status:        newStatusTracker(options.Log),
		accessChanged: wakeup.New(),
	}
	m.carrier = link.NewCarrier(options.Store.Uplink(), m.sendUpdate, options.Log)
	m.SetAccess(options.Config.Access)
	return m
}

// SetAccess changes who may work on this machine, from the next input on.
func (m *Member) SetAccess(access config.Access) {
	m.access.Store(new(chat.NewAccess(access.Owners, access.Users, access.Chats, access.UsersApprove)))
	m.accessChanged.Raise()
}

// Status is the state of the connection to the front.
func (m *Member) Status() Status { return m.status.get() }

// Run works until ctx ends, or until the front refuses this machine for good.
func (m *Member) Run(ctx context.Context) error {
	var running sync.WaitGroup
	defer running.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	running.Go(func() { m.carrier.Run(ctx) })
	return m.status.keepConnected(ctx, m.serve, func(err error) bool {
		refusal, isRefusal := errors.AsType[*Refusal](err)
		return isRefusal && refusal.EndsMembership()
	})
}

// serve makes one connection, and returns why it has ended. Until the front has welcomed it, nothing is sent or taken.
func (m *Member) serve(ctx context.Context) error {
	id := m.options.Keys.ID()
	conn, err := dialAsHost(ctx, m.options.Config.Fleet.Front, m.options.Keys)
	if err != nil {
		return err
	}
	var running sync.WaitGroup
	defer running.Wait()
	defer conn.end(nil)
	if err := m.greet(conn, true); err != nil {
		return err
	}
	calls, callsErr := conn.subscribe(m.names.toHost(id, verbReceipt), m.names.toHost(id, verbQuery))
	consumer, consumerErr := conn.jetStream.Consumer(conn.ctx, m.names.stream(inputs), string(id))
	if err := errors.Join(callsErr, consumerErr); err != nil {
		return err
	}
	l := newLine(conn, m.sealer, m.names.bucket(id), m.names.inStream(updates, id), m.names.toFront(id, verbReceipt))
	m.line.Store(l)
	defer m.line.Store(nil)
	m.status.connected()

	commit := func(ctx context.Context, e envelope) error { return m.commitInput(ctx, l, e) }
	running.Go(func() {
		conn.end(conn.consume(consumer, func(message jetstream.Msg) { l.take(message, &running, commit) }))
	})
	running.Go(func() { conn.end(m.keepGreeting(conn)) })
	for {
		select {
		case <-conn.ctx.Done():
			return context.Cause(conn.ctx)
		case message := <-calls:
			if _, v := parseSubject(message.Subject); v == verbReceipt {
				l.takeReceipt(message)
			} else {
				running.Go(func() { m.answer(l, message) })
			}
		}
	}
}

func (m *Member) keepGreeting(conn *connection) error {
	for {
		select {
		case <-conn.ctx.Done():
			return nil
		case <-m.accessChanged:
		case <-time.After(greetEvery):
		}
		if err := m.greet(conn, false); err != nil {
			return err
		}
	}
}

func (m *Member) greet(conn *connection, isFirst bool) error {
	profile := chat.Profile{
		Access:   *m.access.Load(),
		Projects: m.options.Config.Projects.Names(),
		Agents:   m.agents,
		Release:  m.options.Release,
	}
	g := greeting{Process: m.process, IsFirst: isFirst, Profile: profile, HeldUp: m.carrier.HeldUp(heldUpAfter)}
	reply, err := callFront[greeting, welcome](conn.ctx, m.sealer, conn.nats, m.names.toFront(m.options.Keys.ID(), verbGreet), g)
	if err == nil {
		m.frontAhead.Store(int64(time.Until(reply.Now)))
	}
	return err
}

// commitInput hands an input to the host. First it saves the input's files here, converts its time
// to this machine's clock, and gives its sender the rights that this machine's [access] gives.
func (m *Member) commitInput(ctx context.Context, l *line, e envelope) error {
	input, err := unpack[chat.Input](ctx, l.parcels, e)
	if err != nil {
		return err
	}
	id := string(input.Conversation)
	isDirectoryName := id == filepath.Base(id) && filepath.IsLocal(id)
	if !isDirectoryName {
		return fmt.Errorf("%.50q cannot be the id of a conversation", id)
	}
	input.Extras, err = saveAttachments(ctx, l.parcels, input.Extras, e.Files, m.options.Config.AttachmentDir(id))
	if err != nil {
		return err
	}
	input.ClockAhead += time.Duration(m.frontAhead.Load())
	return m.options.Host.Receive(m.access.Load().Confirm(input))
}

// answer replies to a query. If the reply is lost, the front does without.
func (m *Member) answer(l *line, message *nats.Msg) {
	request, err := l.sealer.open(message.Subject, message.Data)
	if err != nil {
		return
	}
	ctx, cancel := context.WithTimeout(l.conn.ctx, queryPatience)
	defer cancel()
	var reply envelope
	err = panics.AsError(func() error {
		query, err := unpack[chat.Query](ctx, l.parcels, request)
		if err != nil {
			return err
		}
		answer, err := m.options.Host.Answer(ctx, query)
		if err != nil {
			return err
		}
		reply, err = pack(ctx, l.parcels, answer)
		return err
	})
	reply.Refusal = asRefusal(err)
	_ = l.sealer.publish(l.conn.nats, message.Reply, reply)
}

// sendUpdate returns nil once the front has committed the update, or has said that it never will.
func (m *Member) sendUpdate(ctx context.Context, update chat.Update) error {
	l := m.line.Load()
	if l == nil {
		return errNotConnected
	}
	files := filesOf(update)
	err := deliver(ctx, l, update, files)
	log := m.options.Log.With(zap.String("conversation", string(update.Conversation)))
	if isRefused(err, TooLarge) {
		log.Warn("a reply is replaced by a notice", zap.Error(err))
		err = deliver(ctx, l, withoutLargeParts(update), nil)
	}
	switch {
	case isRefused(err, NotYours):
		log.Error("the front has refused an update, which is dropped: read the conversation with botmux log", zap.Error(err))
	case errors.Is(err, errBroker):
		l.conn.end(err) // the first greeting of the next connection has the front set all up again
		return err
	case err != nil:
		return err
	}
	removeFiles(files)
	return nil
}
