package conversation

import (
	"slices"
	"strconv"
	"strings"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/conversation/notice"
)

const (
	maxCandidatesListed = 20
	// maxTargetShown is how many characters of an unknown /adopt target a notice repeats.
	maxTargetShown = 100
)

// open deals with the input that the front has made this conversation for.
func open(s *step) {
	opener := s.inputs().first(func(i Input) bool { return i.isOpen() && i.Content.Home != chat.Target{} })
	if opener == nil { // it was recalled
		declineToOpen(s)
		return
	}
	switch opener.verb() {
	case chat.VerbNew:
		openNew(s, opener)
	case chat.VerbAdopt:
		openAdopted(s, opener)
	default:
		openIn(s, opener, s.seen.Settings.Workdir)
	}
}

func openIn(s *step, opener *Input, directory string) {
	record := s.record()
	record.Home = opener.Content.Home
	record.ChosenDir = directory
	record.Workdir = directory
	record.Active = s.now
	s.process().enter(Asleep, s.now)
}

// declineToOpen leaves the thread without a conversation.
func declineToOpen(s *step) {
	s.process().enter(Closed, s.now)
	s.record().Closed = s.now
	s.plan.Commit.Update.Ending = chat.EndingNeverOpened
	returnInputsAfterClose(s)
}

// openNew is /new [dir] [prompt]. The first word is a directory if one of that
// name exists, or if it is written as a path.
func openNew(s *step, opener *Input) {
	directory, prompt := s.seen.Settings.Workdir, opener.Content.Command.Args
	if first, rest, isPath := cutPath(prompt); first != "" {
		found, known := checkPath(s, directory, first)
		switch {
		case !known:
			return
		case found.Problem == "":
			directory = found.Path
			prompt = rest
		case isPath:
			s.reply(opener, chat.Refused, badPathNotice(s, first, found.Problem))
			declineToOpen(s)
			return
		}
	}
	openIn(s, opener, directory)
	if chat.IsBlank(prompt) && !opener.Content.HasExtras {
		s.reply(opener, chat.Obeyed, chat.Notice(chat.SayStarted, chat.Text(directory)))
		return
	}
	opener.becomePrompt(prompt)
}

// openAdopted is /adopt [target], and the click that picks an agent from its list.
func openAdopted(s *step, opener *Input) {
	pick, direct := opener.Content.Pick, opener.Content.To.Direct
	target := strings.Trim(opener.Content.Command.Args, `"'“”`)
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

	free, holder := sortCandidates(s.seen.Candidates, pick)
	// In a group, the person confirms by a click even if the target is clear.
	isConfirmed := pick != "" || target != "" && direct
	switch {
	case len(free) == 1 && isConfirmed:
		adopt(s, opener, free[0])
		return
	case len(free) > 0:
		offerCandidates(s, opener, free)
	case target == "" && pick == "":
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

// sortCandidates returns those that are free, the most recently used first, and
// the holder of one that is not. With a pick, only that candidate counts.
func sortCandidates(candidates []Candidate, pick chat.Pick) (free []agent.Candidate, holder chat.ConversationID) {
	for _, candidate := range candidates {
		switch {
		case pick != "" && candidate.Agent.Pick != pick:
		case candidate.Holder != "":
			holder = candidate.Holder
		default:
			free = append(free, candidate.Agent)
		}
	}
	slices.SortFunc(free, func(a, b agent.Candidate) int { return b.Changed.Compare(a.Changed) })
	return free, holder
}

func offerCandidates(s *step, opener *Input, candidates []agent.Candidate) {
	list := notice.AdoptList(opener.Content.To.Direct)
	offer := &chat.Offer{Input: opener.Key(), Picks: map[chat.Choice]chat.Pick{}}
	for i, candidate := range candidates[:min(len(candidates), maxCandidatesListed)] {
		choice := chat.Choice(strconv.Itoa(i))
		offer.Picks[choice] = candidate.Pick
		list.Blocks = append(list.Blocks, notice.AdoptRow(candidate, statusOf(candidate.Activity), s.now, choice))
	}
	card := s.newCard(opener.Content.To, chat.NeedOwner, list)
	card.Offer = offer
	s.postCard(card)
	s.settle(opener, chat.Obeyed)
}

func adopt(s *step, opener *Input, candidate agent.Candidate) {
	s.plan.Look.Adopt = candidate.Pick
	if s.seen.Asked.Adopt != candidate.Pick {
		return
	}
	if problem := s.seen.AdoptionProblem; problem != "" {
		s.refuse(opener, chat.SayVerbatim, chat.Text(problem))
		declineToOpen(s)
		return
	}
	openIn(s, opener, candidate.Directory)
	adoption, record := s.seen.Adoption, s.record()
	record.Adopted = true
	record.Session = adoption.Session
	record.ProcessID = candidate.Process
	record.Checkpoint = adoption.Checkpoint
	s.process().enter(InUse, s.now)
	s.reply(opener, chat.Obeyed, notice.Adopted(candidate, adoption.LastTurn))
}
