package fleet

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/link"
	"github.com/botmux/botmux/internal/support/panics"
)

// greeting is what a member tells the front every few seconds.
type greeting struct {
	// Process is new at each start of the member. With it, two machines that have one key are told apart.
	Process string `json:"process"`
	// IsFirst says that the connection is new. Whatever made the last one fail may have to be set up again.
	IsFirst bool         `json:"is_first,omitempty"`
	Profile chat.Profile `json:"profile"`
	// HeldUp are the conversations whose updates have not got across in time.
	HeldUp []chat.ConversationID `json:"held_up,omitempty"`
}

// welcome is the front's reply.
type welcome struct {
	Now time.Time `json:"now"`
}

// peer is the front's view of one member. One goroutine answers its greetings, notices when they stop,
// and runs its carrier while it is online.
type peer struct {
	hub       *Hub
	id        chat.MachineID
	greetings chan call
	stop      context.CancelFunc
	isOnline  atomic.Bool

	// process is that of the last greeting which was welcomed.
	process string
	// online is nil unless the machine is online.
	online *onlinePeriod
}

// onlinePeriod is what a peer has from the time that its machine comes online until it is away.
type onlinePeriod struct {
	began   time.Time
	profile chat.Profile
	carrier *link.Carrier[chat.Input]
	// end returns once the carrier has stopped.
	end func()
}

func newPeer(h *Hub, id chat.MachineID) *peer {
	const room = 4
	return &peer{hub: h, id: id, greetings: make(chan call, room)}
}

// queueGreeting drops a greeting if too many wait.
func (p *peer) queueGreeting(c call) {
	select {
	case p.greetings <- c:
	default:
	}
}

func (p *peer) run(ctx context.Context) {
	defer p.stopCarrier()
	silence := time.NewTimer(awayAfter)
	for {
		select {
		case <-ctx.Done():
			return
		case <-silence.C:
			if err := p.goOffline(chat.Away); err != nil {
				silence.Reset(time.Second) // to try again
			}
		case c := <-p.greetings:
			err := panics.AsError(func() error { return p.takeGreeting(ctx, c) })
			answerCall(c, welcome{Now: time.Now()}, err)
			_, isOtherVersion := errors.AsType[versionError](err)
			if err == nil || isOtherVersion {
				silence.Reset(awayAfter)
			}
		}
	}
}

func (p *peer) takeGreeting(ctx context.Context, c call) error {
	g, err := readCall[greeting](c)
	if mismatch, isMismatch := errors.AsType[versionError](err); isMismatch {
		return cmp.Or(p.goOffline(mismatch.presence()), err)
	} else if err != nil {
		return err
	}
	s := p.hub.session.Load()
	if s == nil {
		return errNotConnected
	}
	if g.Process != p.process {
		if err := p.checkLastProcessIsGone(ctx); err != nil {
			return err
		}
	}
	if g.IsFirst {
		if err := s.prepareFor(p.id); err != nil {
			return err
		}
	}
	if err := p.noteOnline(ctx, g.Profile); err != nil {
		return err
	}
	p.process = g.Process
	return p.reportHeldUp(g.HeldUp)
}

func (e versionError) presence() chat.Presence {
	if e.theirs < e.ours {
		return chat.TooOldRelease
	}
	return chat.TooNewRelease
}

// checkLastProcessIsGone fails if the process that was welcomed last still answers a query.
// The answer cannot be from a new process, which takes no query until it is welcomed.
func (p *peer) checkLastProcessIsGone(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, greetEvery)
	defer cancel()
	_, err := p.hub.Ask(ctx, p.id, chat.Query{})
	if err == nil {
		return errKeyShared
	}
	return nil
}

var errKeyShared = refuse(KeyInUse,
	"another machine is connected with this one's key, as happens when state_dir is copied: stop one of the two, and %s", howToJoin)

func (p *peer) noteOnline(ctx context.Context, profile chat.Profile) error {
	if p.online != nil && reflect.DeepEqual(p.online.profile, profile) {
		return nil
	}
	if err := p.hub.options.Presence.Seen(p.id, profile); err != nil {
		return err
	}
	if p.online == nil {
		p.goOnline(ctx)
	}
	p.online.profile = profile
	return nil
}

func (p *peer) goOnline(ctx context.Context) {
	send := func(ctx context.Context, input chat.Input) error { return p.hub.sendInput(ctx, p.id, input) }
	carrier := link.NewCarrier(p.hub.options.Store.Downlink(p.id), send, p.log())
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { carrier.Run(ctx) })
	p.online = &onlinePeriod{began: time.Now(), carrier: carrier, end: func() {
		cancel()
		running.Wait()
	}}
	p.isOnline.Store(true)
	p.log().Info("a machine is online")
}

func (p *peer) stopCarrier() {
	if p.online != nil {
		p.isOnline.Store(false)
		p.online.end()
		p.online = nil
	}
}

// goOffline stops the carrier first. Once the front knows that a machine is away, it may take back what it queues for it.
func (p *peer) goOffline(why chat.Presence) error {
	if p.online != nil {
		p.log().Info("a machine is no longer online", zap.String("presence", string(why)))
	}
	p.stopCarrier()
	return p.hub.options.Presence.Lost(p.id, why)
}

// reportHeldUp tells the front which conversations wait for the link. A machine that has just come back gets time to catch up.
func (p *peer) reportHeldUp(onTheirSide []chat.ConversationID) error {
	heldUp := append(p.online.carrier.HeldUp(heldUpAfter), onTheirSide...)
	if len(heldUp) == 0 || time.Since(p.online.began) < heldUpAfter {
		return nil
	}
	return p.hub.options.Presence.HeldUp(p.id, heldUp)
}

func (p *peer) log() *zap.Logger {
	name := string(p.id)
	if machine, _ := p.hub.options.Store.Fleet().Machine(p.id); machine != nil { // the id will do
		name = machine.Name
	}
	return p.hub.options.Log.With(zap.String("machine", name))
}
