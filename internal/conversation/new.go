package conversation

import (
	"cmp"
	"slices"
	"strings"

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
	openIn(s, opener, start)
	if start.warning.Say != "" && opener.verb() != chat.VerbCd && opener.verb() != chat.VerbResume {
		s.tell(opener.Content.To, chat.Reply{}.AddPhrase(start.warning))
	}
}

// openNew is /new [project or directory] [prompt]. The first word names a place if there is one of that
// name, or if it is written as a path. Otherwise it is the start of the prompt.
func openNew(s *step, opener *Input) {
	start, known := checkStart(s, opener)
	first, rest, isPath := cutPath(opener.Content.Command.Args)
	if first == "" {
		openWithChoice(s, opener, start, known)
		return
	}
	if isPlan(first) && known {
		begin(s, opener, start, opener.Content.Command.Args, notice.Menu{Reply: started(start)})
		return
	}
	name := first
	if project, isProject := projectNamed(s, first); isProject {
		name = project.Dir
		isPath = true
	}
	found, isFound := checkPath(s, s.plan.Look.Start, name)
	switch {
	case !known || !isFound:
	case found.Problem == "":
		to := placeFor(s, found)
		begin(s, opener, to, rest, notice.Menu{Reply: started(to)})
	case isPath:
		s.reply(opener, chat.Refused, badPathNotice(s, first, found.Problem))
		declineToOpen(s)
	default:
		openWithUnknownWord(s, opener, start)
	}
}

func isPlan(word string) bool { return strings.EqualFold(word, "/"+string(chat.VerbPlan)) }

func started(to place) chat.Reply {
	return to.describe(chat.Notice(chat.SayStarted, chat.Text(to.name)))
}

// openWithChoice is a bare /new. The conversation is ready at once, and its card offers to move it.
func openWithChoice(s *step, opener *Input, start place, known bool) {
	s.plan.Look.RecentIn = opener.Content.To.Chat
	if !known {
		return
	}
	var dirs []string
	for _, project := range s.seen.Settings.Projects {
		dirs = append(dirs, project.Dir)
	}
	recent := slices.DeleteFunc(slices.Clone(s.seen.Recent), func(dir string) bool { return dir == start.chosen || slices.Contains(dirs, dir) })
	dirs = slices.DeleteFunc(dirs, func(dir string) bool { return dir == start.chosen })
	dirs = append(dirs, recent[:min(len(recent), maxRecent)]...)
	menu := notice.Menu{Reply: started(start)}
	if len(dirs) > 0 {
		menu.Reply = start.describe(chat.Reply{Title: chat.SayStartedIn.With(chat.Text(start.name)), Tone: chat.ToneAsk})
	}
	begin(s, opener, start, "", menu.WithDestinations(chat.SayReplyOrMove, destinations(s, dirs)))
}

// openWithUnknownWord is a /new whose first word names no place. It is a prompt, unless it is only a misspelt name.
func openWithUnknownWord(s *step, opener *Input, start place) {
	prompt := opener.Content.Command.Args
	word, rest := chat.CutWord(prompt)
	search := FindNearMisses{For: opener.Key(), Name: word, Depth: depthForFirstWord}
	if rest == "" {
		search.Depth = depthForName
	}
	similar, isDone := s.runErrand(search)
	if !isDone {
		return
	}
	menu, shown := notice.Menu{Reply: started(start)}, chat.Text(chat.Clip(word, maxPathShown))
	hasNearMisses := len(similar.Directories) > 0
	mayBeAProject := rest == "" && len(s.seen.Settings.Projects) > 0 && skillName.MatchString(word)
	switch {
	case hasNearMisses && rest == "":
		prompt = ""
		menu.Reply = menu.Reply.Add(chat.SayNoSuchPlace, shown)
	case hasNearMisses, mayBeAProject:
		menu.Reply = menu.Reply.Add(chat.SayTakenAsPrompt, shown)
	}
	begin(s, opener, start, prompt, menu.WithNearMisses(destinations(s, similar.Directories)))
}

// begin opens the conversation, says where, and leaves the prompt for the agent if there is one.
func begin(s *step, opener *Input, to place, prompt string, menu notice.Menu) {
	openIn(s, opener, to)
	if chat.IsBlank(prompt) && !opener.Content.HasExtras {
		s.offerShortcuts(opener, chat.Obeyed, menu)
		return
	}
	s.postMenu(opener, chat.PostKind(chat.SayStarted), menu)
	if word, rest := chat.CutWord(prompt); isPlan(word) {
		opener.becomeCommand(chat.VerbPlan.With(rest))
		return
	}
	opener.becomePrompt(prompt)
}
