package conversation

import (
	"slices"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/conversation/notice"
)

// maxTargetShown is how many characters of an unknown /adopt target a notice repeats.
const maxTargetShown = 100

// openAdopted is /adopt [target], and the click that picks an agent from its list.
func openAdopted(s *step, opener *Input) {
	pick, direct := opener.Content.Pick, opener.Content.To.Direct
	target := chat.AdoptTarget(opener.Content.Command.Args)
	if target == "" && !direct {
		s.refuse(opener, chat.SayAdoptNameIt) // the list would show a whole group what runs on this machine
		declineToOpen(s)
		return
	}
	s.plan.Look.Candidates = true
	if pick == "" {
		s.plan.Look.Target = target
	}
	if !s.seen.Asked.Candidates {
		return
	}

	free, holder := freeCandidates(s.seen.Candidates, pick)
	isNamed := pick != "" || target != ""
	// In a group, the person confirms by a click even if the target is clear.
	isConfirmed := pick != "" || (target != "" && direct)
	switch {
	case len(free) == 1 && isNamed && free[0].Agent.Hindrance != "":
		refuseHindered(s, opener, free[0])
	case len(free) == 1 && isConfirmed:
		adopt(s, opener, free[0])
		return
	case len(free) > 0:
		offerCandidates(s, opener, free)
	case !isNamed:
		s.refuse(opener, chat.SayAdoptNone)
	case holder != "":
		s.refuse(opener, chat.SayAdoptTaken, chat.Text(holder))
	case pick != "":
		s.refuse(opener, chat.SayAdoptGone)
	default:
		s.refuse(opener, chat.SayAdoptNoTarget, chat.Text(chat.Clip(target, maxTargetShown)))
	}
	declineToOpen(s)
}

// freeCandidates returns those that no conversation has, the most recently used first.
// holder is a conversation that has one of the others. With a pick, only that candidate counts.
func freeCandidates(candidates []Candidate, pick chat.Pick) (free []Candidate, holder chat.ConversationID) {
	for _, candidate := range candidates {
		if pick != "" && candidate.Agent.Pick != pick {
			continue
		}
		if candidate.Holder != "" {
			holder = candidate.Holder
		} else {
			free = append(free, candidate)
		}
	}
	slices.SortFunc(free, func(a, b Candidate) int { return b.Agent.Changed.Compare(a.Agent.Changed) })
	return free, holder
}

// Adoptable describes the candidates that are free, for a list that the front makes of several machines'.
func Adoptable(now time.Time, candidates []Candidate) []chat.Adoptable {
	free, _ := freeCandidates(candidates, "")
	return describeCandidates(now, free)
}

func describeCandidates(now time.Time, candidates []Candidate) []chat.Adoptable {
	var described []chat.Adoptable
	for _, candidate := range candidates {
		described = append(described, notice.Adoptable(candidate.Kind, candidate.Agent, statusOf(candidate.Agent.Activity), now))
	}
	return described
}

func offerCandidates(s *step, opener *Input, candidates []Candidate) {
	card := chat.NewAdoptCard(s.newID(), *opener.Content, anyInstalledAgent(s), describeCandidates(s.now, candidates))
	s.postCard(&card)
	s.settle(opener, chat.Obeyed)
}

// refuseHindered says why a candidate cannot be adopted, and how to go on with its session all the same.
func refuseHindered(s *step, opener *Input, candidate Candidate) {
	menu := notice.Hindered(candidate.Agent, mayResumeFromDesk(opener))
	menu.Reply = menu.Reply.About(candidate.Kind)
	if len(menu.Shortcuts) == 0 {
		s.reply(opener, chat.Refused, menu.Reply)
		return
	}
	card := chat.NewShortcutCard(s.newID(), *opener.Content, menu.Reply, menu.Shortcuts)
	card.Need = chat.NeedOwner
	s.postCard(&card)
	s.settle(opener, chat.Refused)
}

func adopt(s *step, opener *Input, chosen Candidate) {
	candidate := chosen.Agent
	s.plan.Look.Adopt = candidate.Pick
	s.plan.Look.AdoptKind = chosen.Kind
	if s.seen.Asked.Adopt != candidate.Pick {
		return
	}
	if problem := s.seen.AdoptionProblem; problem != "" {
		s.refuse(opener, chat.SayVerbatim, chat.Text(problem))
		declineToOpen(s)
		return
	}
	openIn(s, opener, place{chosen: candidate.Directory, workdir: candidate.Directory}, chosen.Kind)
	adoption, record := s.seen.Adoption, s.record()
	record.Adopted = true
	record.Title = titleOf(candidate.Title)
	record.Session = adoption.Session
	record.ProcessID = candidate.Process
	record.Checkpoint = adoption.Checkpoint
	s.process().enter(InUse, s.now)
	s.reply(opener, chat.Obeyed, notice.Adopted(candidate, adoption.LastTurn))
}

// isLettingGo reports whether the conversation is leaving an adopted agent, which works on without it.
func isLettingGo(s *step) bool { return s.record().Adopted && s.process().isEnding() }
