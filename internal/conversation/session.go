package conversation

import (
	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
)

// followSession lets the driver follow the agent to another session, unless that is another conversation's.
func followSession(s *step) {
	session, use := s.seen.Agent.MovedTo, s.seen.Destination
	if session == "" || !s.process().exists() {
		s.state.clashTold = ""
		return
	}
	if use.Holder == "" {
		s.do(agent.Follow{Session: session, TheirsUntil: use.LeftAt})
		return
	}
	if s.state.clashTold != session {
		s.state.clashTold = session
		s.send(chat.Topic(session), chat.PostKind(chat.SayClash), s.record().Home, chat.Notice(chat.SayClash, chat.Text(use.Holder)))
	}
}

func isInAnothersSession(s *step) bool {
	return s.seen.Agent.MovedTo != "" && s.seen.Destination.Holder != ""
}
