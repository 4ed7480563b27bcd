package conversation

import (
	"cmp"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/conversation/notice"
)

// LimitPhase is where a conversation stands with a usage limit.
//
//	none ─► hit ─► announced ◄─► overruled
//	 ▲                 │
//	 └─────────────────┘ it has reset, or the model was heard from
type LimitPhase string

// The phases of a limit.
const (
	NoLimit        LimitPhase = ""
	LimitHit       LimitPhase = "hit" // the notice waits to learn whether the agent will resume by itself
	LimitAnnounced LimitPhase = "announced"
	LimitOverruled LimitPhase = "overruled" // a person wants messages to be tried all the same
)

const (
	// announceDelay is how long the notice waits for the agent to say that it will resume.
	announceDelay = time.Second
	// resumeGrace is how long after the reset the agent may take to resume. Claude Code was seen to take 53 s.
	resumeGrace = 3 * time.Minute
)

// Limit is the machine of a usage limit. The zero value is none.
type Limit struct {
	Phase LimitPhase
	Limit agent.Limit
	// Words are the provider's own, for a limit of no known kind.
	Words string
	HitAt time.Time
	// Resumes says that the agent will go on by itself after the reset.
	Resumes bool
	// To is where the limit's notices go.
	To chat.Target
}

func (l Limit) exists() bool        { return l.Phase != NoLimit }
func (l Limit) isOverruled() bool   { return l.Phase == LimitOverruled }
func (l Limit) willResume() bool    { return l.Resumes }
func (l Limit) resetsAt() time.Time { return l.Limit.ResetsAt }

// covers reports whether other is this very limit, hit once more.
func (l Limit) covers(other agent.Limit) bool {
	return l.exists() && l.resetsAt().Equal(other.ResetsAt)
}

// holdsMessages reports whether a message would only run into the limit, or get in
// the way of the resume. With no reset time, trying is the only way to know.
func (l Limit) holdsMessages(now time.Time) bool {
	return !l.resetsAt().IsZero() && now.Before(l.endsAt())
}

func (l Limit) endsAt() time.Time {
	if l.Resumes {
		return l.resetsAt().Add(resumeGrace)
	}
	return l.resetsAt()
}

func (l Limit) announceAt() time.Time {
	if l.Resumes {
		return l.HitAt
	}
	return l.HitAt.Add(announceDelay)
}

// topic is the same for all the notices of one limit.
func (l Limit) topic() chat.Topic {
	return chat.Topic(l.HitAt.UTC().Truncate(time.Millisecond).String())
}

func (l *Limit) hit(turn *agent.Turn, at time.Time, to chat.Target) {
	*l = Limit{Phase: LimitHit, Limit: *turn.Limit, Words: notice.LimitWords(turn), HitAt: at, To: to}
}

// enforce is for a limit that has been announced. It also takes back an overruling.
func (l *Limit) enforce()      { l.Phase = LimitAnnounced }
func (l *Limit) overrule()     { l.Phase = LimitOverruled }
func (l *Limit) expectResume() { l.Resumes = l.exists() }
func (l *Limit) cancelResume() { l.Resumes = false }
func (l *Limit) end()          { *l = Limit{} }

// hitLimit deals with a turn that ran into a usage limit, whether a new one or the one that is known.
func hitLimit(s *step, turn *agent.Turn, to chat.Target) {
	limit := s.limit()
	if !limit.covers(*turn.Limit) {
		endLimit(s)
		limit.hit(turn, cmp.Or(turn.Ended, s.now), to)
		return
	}
	announceLimit(s)
	limit.enforce()
	if len(turn.Inputs) > 0 {
		s.send(chat.Topic(turn.ID), chat.PostReply, to, notice.LimitStill(turn))
	}
}

// announceLimit posts the limit's one notice, if that is still owed.
func announceLimit(s *step) {
	limit := s.limit()
	if limit.Phase != LimitHit {
		return
	}
	limit.enforce()
	s.send(limit.topic(), chat.PostKind(chat.SayLimitHit), limit.To, notice.Limit(limit.Limit, limit.Words, limit.Resumes, s.now))
}

func endLimit(s *step) {
	announceLimit(s)
	s.limit().end()
}

// followLimit follows a usage limit from its notice to its reset.
func followLimit(s *step) {
	limit, turn := s.limit(), s.seen.Agent.Turn
	modelAnswersAgain := turn != nil && turn.Replied && turn.Started.After(limit.HitAt)
	switch {
	case !limit.exists(): // there is nothing to follow
	case modelAnswersAgain:
		endLimit(s)
	case limit.Phase == LimitHit && s.now.Before(limit.announceAt()):
		s.wakeAt(limit.announceAt())
	case limit.Phase == LimitHit:
		announceLimit(s)
	case limit.resetsAt().IsZero(): // only an answer shows that it is over
	case s.now.Before(limit.resetsAt()):
		s.wakeAt(limit.resetsAt())
	case limit.holdsMessages(s.now):
		s.wakeAt(limit.endsAt())
	case turn == nil:
		offerContinue(s, limit.topic(), limit.To, chat.Notice(chat.SayLimitOver))
		limit.end()
	}
}
