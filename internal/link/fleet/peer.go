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

// peer is the front's view of one member. One goroutine answers its greetings, misses them, and runs its carrier while it is online.
type peer struct {
	hub       *Hub
	id        chat.MachineID
	greetings chan call
	dismiss   context.CancelFunc
	isOnline  atomic.Bool

	// process is that of the last greeting which was welcomed.
	process string
	// visit is nil unless the machine is online.
	visit *visit
}

// visit is one stretch of being online.
type visit struct {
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

// offer drops a greeting if too many wait.
func (p *peer) offer(c call) {
	select {
	case p.greetings <- c:
	default:
	}
}

func (p *peer) run(ctx context.Context) {
	defer p.endVisit()
	silence := time.NewTimer(awayAfter)
	for {
		select {
		case <-ctx.Done():
			return
		case <-silence.C:
			if err := p.lose(chat.Away); err != nil {
				silence.Reset(time.Second)
			}
		case c := <-p.greetings:
			err := panics.AsError(func() error { return p.takeGreeting(ctx, c) })
			answerCall(c, welcome{Now: time.Now()}, err)
			if _, isOtherVersion := errors.AsType[versionError](err); err == nil || isOtherVersion {
				silence.Reset(awayAfter)
			}
		}
	}
}

func (p *peer) takeGreeting(ctx context.Context, c call) error {
	g, err := readCall[greeting](c)
	if mismatch, isMismatch := errors.AsType[versionError](err); isMismatch {
		return cmp.Or(p.lose(mismatch.presence()), err)
	} else if err != nil {
		return err
	}
	s := p.hub.session.Load()
	if s == nil {
		return errNotConnected
	}
	if g.Process != p.process && p.isStillThere(ctx) {
		return refuse(KeyInUse, "another machine is connected with this one's key, as happens when state_dir is copied: stop one of the two, and %s", howToJoin)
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

// isStillThere reports whether the process that was welcomed last answers a query. A newcomer takes none until it is welcomed.
func (p *peer) isStillThere(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, greetEvery)
	defer cancel()
	_, err := p.hub.Ask(ctx, p.id, chat.Query{})
	return err == nil
}

func (p *peer) noteOnline(ctx context.Context, profile chat.Profile) error {
	if p.visit != nil && reflect.DeepEqual(p.visit.profile, profile) {
		return nil
	}
	if err := p.hub.options.Presence.Seen(p.id, profile); err != nil {
		return err
	}
	if p.visit == nil {
		p.beginVisit(ctx)
	}
	p.visit.profile = profile
	return nil
}

func (p *peer) beginVisit(ctx context.Context) {
	send := func(ctx context.Context, input chat.Input) error { return p.hub.sendInput(ctx, p.id, input) }
	carrier := link.NewCarrier(p.hub.options.Store.Downlink(p.id), send, p.log())
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { carrier.Run(ctx) })
	p.visit = &visit{began: time.Now(), carrier: carrier, end: func() {
		cancel()
		running.Wait()
	}}
	p.isOnline.Store(true)
	p.log().Info("a machine is online")
}

func (p *peer) endVisit() {
	if p.visit != nil {
		p.isOnline.Store(false)
		p.visit.end()
		p.visit = nil
	}
}

// lose stops the carrier first, since the front takes all that it queues from then on to be unsent.
func (p *peer) lose(why chat.Presence) error {
	if p.visit != nil {
		p.log().Info("a machine is no longer online", zap.String("presence", string(why)))
	}
	p.endVisit()
	return p.hub.options.Presence.Lost(p.id, why)
}

// reportHeldUp leaves a machine that has just come back the time to catch up.
func (p *peer) reportHeldUp(onTheirSide []chat.ConversationID) error {
	heldUp := append(p.visit.carrier.HeldUp(heldUpAfter), onTheirSide...)
	if len(heldUp) == 0 || time.Since(p.visit.began) < heldUpAfter {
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
