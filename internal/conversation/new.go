package conversation

import (
	"cmp"
	"slices"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/conversation/notice"
)

// maxRecent is how many recent directories a bare /new offers beside the projects.
const maxRecent = 4

// checkStart finds where a conversation starts if it names no directory: in its chat's project, or else in the workdir.
func checkStart(s *step, opener *Input) (start place, known bool) {
	name, dir := opener.Content.Project, s.seen.Settings.Workdir
	project, exists := projectNamed(s, name)
	if exists {
		dir = project.Dir
	}
	s.plan.Look.Start = dir
	found := s.seen.Start
	found.Path = cmp.Or(found.Path, dir) // if it is gone, the first launch says so
	start = placeFor(s, found)
	if exists {
		start.agent = project.Agent // another project may have the same directory
	}
	if name != "" && !exists {
		start.warning = chat.SayProjectGone.With(chat.Text(name), chat.Text(dir))
	}
	return start, s.seen.Asked.Start == dir
}

// openAtStart opens a conversation for a message that says nothing of where.
func openAtStart(s *step, opener *Input) {
	start, known := checkStart(s, opener)
	if !known {
		return
	}
	openIn(s, opener, start, "")
	movesAtOnce := opener.verb() == chat.VerbCd || opener.verb() == chat.VerbResume
	if start.warning.Say != "" && !movesAtOnce {
		s.tell(opener.Content.To, chat.Reply{}.AddPhrase(start.warning))
	}
}

// opening is a /new, as far as it has been read.
type opening struct {
	command *Input
	// chosen is the agent that it names, if any, and words are those that are yet to be read.
	chosen chat.AgentName
	words  string
}

// openNew is /new [agent] [project or directory] [prompt], in which the agent may also follow the place.
// A word that names both a place and an agent is taken for the place, if it comes first.
func openNew(s *step, opener *Input) {
	o := opening{command: opener, words: opener.Content.Command.Args}
	first, rest := chat.CutWord(o.words)
	if spellsCommand(first, chat.VerbResume) && rest != "" {
		openResumed(s, opener, rest)
		return
	}
	start, known := checkStart(s, opener)
	if chat.AgentCalled(first) != "" {
		isPlace, isChecked := checkPlaceNamedLikeAgent(s, first)
		if !isChecked {
			return
		}
		if !isPlace {
			o = o.withAgentRead()
		}
	}
	openAtPlace(s, o, start, known)
}

// withAgentRead takes the next word for the agent, if it names one and none is chosen yet.
func (o opening) withAgentRead() opening {
	word, rest := chat.CutWord(o.words)
	if named := chat.AgentCalled(word); named != "" && o.chosen == "" {
		o.chosen = named
		o.words = rest
	}
	return o
}

// checkPlaceNamedLikeAgent finds out whether a project or a directory has the name of an agent.
func checkPlaceNamedLikeAgent(s *step, word string) (isPlace, known bool) {
	if _, isProject := projectNamed(s, word); isProject {
		return true, true
	}
	named := NamedPath{Base: s.plan.Look.Start, Path: word}
	s.plan.Look.Namesake = named
	return s.seen.Namesake.Problem == "", s.seen.Asked.Namesake == named
}

// openAtPlace reads the place of a /new. The next word names one if there is one of that
// name, or if it is written as a path. Otherwise it is the start of the prompt.
func openAtPlace(s *step, o opening, start place, known bool) {
	first, rest, isPath := cutPath(o.words)
	if first == "" {
		openWithMenu(s, o, start, known)
		return
	}
	if spellsCommand(first, chat.VerbPlan) && known {
		finishOpening(s, o, start, notice.Menu{Reply: startedNotice(s, start)})
		return
	}
	name := first
	project, isProject := projectNamed(s, first)
	if isProject {
		name = project.Dir
		isPath = true
	}
	found, isChecked := checkPath(s, s.plan.Look.Start, name)
	switch {
	case !known || !isChecked: // the next observation says
	case found.Problem == "":
		to := placeFor(s, found)
		if isProject {
			to.agent = project.Agent // another project may have the same directory
		}
		o.words = rest
		finishOpening(s, o.withAgentRead(), to, notice.Menu{Reply: startedNotice(s, to)})
	case isPath:
		s.reply(o.command, chat.Refused, badPathNotice(s, first, found.Problem))
		declineToOpen(s)
	default:
		openWithUnknownWord(s, o, start)
	}
}

func startedNotice(s *step, to place) chat.Reply {
	return describeStart(s, to, chat.Notice(chat.SayStarted, chat.Text(to.name)))
}

// describeStart adds what there is to say of a new conversation: its agent, if that could have been another, and its place.
func describeStart(s *step, to place, reply chat.Reply) chat.Reply {
	if len(s.seen.Settings.Agents) > 1 {
		reply = reply.Add(chat.SayWithAgent)
	}
	return to.describe(reply)
}

// openWithMenu is a /new with no place and no prompt. The conversation is ready
// at once, and its card offers to move it, and to change an agent that was not chosen.
func openWithMenu(s *step, o opening, start place, known bool) {
	inChat := o.command.Content.To.Chat
	s.plan.Look.RecentIn = inChat
	if !known || s.seen.Asked.RecentIn != inChat {
		return
	}
	dirs := directoriesToOffer(s, start.chosen)
	menu := notice.Menu{Reply: startedNotice(s, start)}
	if len(dirs) > 0 {
		menu.Reply = describeStart(s, start, chat.Reply{Title: chat.SayStartedIn.With(chat.Text(start.name)), Tone: chat.ToneAsk})
	}
	menu = menu.WithDestinations(chat.SayReplyOrMove, destinations(s, dirs))
	if o.chosen == "" {
		menu = menu.WithAgents(agentsOtherThan(s, agentIn(s, start)))
	}
	finishOpening(s, o, start, menu)
}

// directoriesToOffer are those of the projects, and then a few where the chat has worked lately. The current one is left out.
func directoriesToOffer(s *step, current string) []string {
	var projects, recent []string
	for _, project := range s.seen.Settings.Projects {
		if project.Dir != current {
			projects = append(projects, project.Dir)
		}
	}
	for _, dir := range s.seen.Recent {
		if dir != current && !slices.Contains(projects, dir) && len(recent) < maxRecent {
			recent = append(recent, dir)
		}
	}
	return append(projects, recent...)
}

// openWithUnknownWord is a /new whose next word names no place. It is a prompt, unless it is only a misspelt name.
func openWithUnknownWord(s *step, o opening, start place) {
	word, rest := chat.CutWord(o.words)
	search := FindNearMisses{For: o.command.Key(), Name: word, Depth: depthForFirstWord}
	if rest == "" {
		search.Depth = depthForName
	}
	similar, isDone := s.runErrand(search)
	if !isDone {
		return
	}
	menu := notice.Menu{Reply: startedNotice(s, start)}
	shown := chat.Text(chat.Clip(word, maxPathShown))
	hasNearMisses := len(similar.Directories) > 0
	mayBeAProject := rest == "" && len(s.seen.Settings.Projects) > 0 && skillName.MatchString(word)
	switch {
	case hasNearMisses && rest == "":
		o.words = ""
		menu.Reply = menu.Reply.Add(chat.SayNoSuchPlace, shown)
	case hasNearMisses, mayBeAProject:
		menu.Reply = menu.Reply.Add(chat.SayTakenAsPrompt, shown)
	}
	finishOpening(s, o, start, menu.WithNearMisses(destinations(s, similar.Directories)))
}

// finishOpening opens the conversation, says where, and leaves the words that are left for the agent.
func finishOpening(s *step, o opening, to place, menu notice.Menu) {
	opener, prompt := o.command, o.words
	if o.chosen != "" && !isInstalled(s, o.chosen) {
		s.reply(opener, chat.Refused, notInstalledNotice(s, o.chosen))
		declineToOpen(s)
		return
	}
	openIn(s, opener, to, o.chosen)
	if chat.IsBlank(prompt) && !opener.Content.HasExtras {
		s.offerShortcuts(opener, chat.Obeyed, menu)
		return
	}
	s.postMenu(opener, chat.PostKind(chat.SayStarted), menu)
	if word, rest := chat.CutWord(prompt); spellsCommand(word, chat.VerbPlan) {
		opener.becomeCommand(chat.VerbPlan.With(rest))
		return
	}
	opener.becomePrompt(prompt)
}
