package route

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"github.com/botmux/botmux/internal/chat"
)

// Fleet is the machines where a conversation could start. The front's own comes first, and the others in the order in which they joined.
type Fleet []chat.Machine

// Project is one of the front's configuration. Machine is the name of the one that it is tied to, if any.
type Project struct{ Name, Machine string }

// Opening is a message that opens a conversation.
type Opening struct {
	Person  chat.UserID
	Chat    chat.ChatID
	Command chat.Command
	Pick    chat.Pick
	// ChatProject is the project that its chat is bound to, and Projects are all that the front knows.
	ChatProject string
	Projects    []Project
	// Origin is the machine whose conversation or card the message goes on from, if there is one.
	Origin *chat.Machine
}

// Placement is where a conversation starts, with what its machine is to be told.
type Placement struct {
	Machine chat.Machine
	// Command and Pick no longer name the machine.
	Command chat.Command
	Pick    chat.Pick
	Project string
	// Obstacle says why the conversation cannot start. It is zero if it can.
	Obstacle chat.Phrase
}

// Place finds the machine for a new conversation: the one that the message names, or goes on from,
// or else the one that has its project, or else the person's own.
func (f Fleet) Place(o Opening) Placement {
	p := Placement{Command: o.Command, Pick: o.Pick}
	var name string
	name, p.Command.Args = f.cutMachineAroundAgent(o.Command)
	if pickedOn, pick, hasMachine := cutPick(o.Pick); hasMachine {
		name = pickedOn
		p.Pick = pick
	}
	switch {
	case name != "":
		p.Machine, p.Obstacle = f.find(name)
	case o.Origin != nil:
		p.Machine = *o.Origin
	case o.Command.Verb == chat.VerbAdopt:
		p.Machine = f.forAdopting(o.Person)
	default:
		return f.placeByProject(o, p)
	}
	if p.Machine.HasProject(o.ChatProject) {
		p.Project = o.ChatProject
	}
	return p
}

func (f Fleet) find(name string) (machine chat.Machine, obstacle chat.Phrase) {
	machine, exists := f.Named(name)
	if !exists {
		return machine, chat.SayUnknownMachine.With(chat.Text(name))
	}
	return machine, chat.Phrase{}
}

// placeByProject is for a message that names no machine.
func (f Fleet) placeByProject(o Opening, p Placement) Placement {
	word := f.placeWord(o)
	machine, obstacle, isProject := f.forProject(o, word)
	other, isMachine := f.Named(word)
	if isProject {
		p.Machine, p.Obstacle = machine, obstacle
		return p
	}
	p.Project = o.ChatProject
	p.Machine, p.Obstacle, _ = f.forProject(o, o.ChatProject)
	if isMachine && other.Name != p.Machine.Name {
		p.Obstacle = chat.SayColonMissing.With(chat.Text(other.Name))
	}
	return p
}

// placeWord is what a /new would take for the name of a project. It is empty for any other message.
// It follows the name of an agent, unless a project or a machine is called that too.
func (f Fleet) placeWord(o Opening) string {
	if o.Command.Verb != chat.VerbNew {
		return ""
	}
	word, rest := chat.CutWord(o.Command.Args)
	_, _, isProject := f.forProject(o, word)
	_, isMachine := f.Named(word)
	if chat.AgentCalled(word) != "" && !isProject && !isMachine {
		word, _ = chat.CutWord(rest)
	}
	name, _, _ := strings.Cut(strings.Trim(word, `"'“”`), "/")
	return name
}

// forProject returns the machine that a project is tied to, or else the first that has it, starting
// with the person's default machine. For a name that is no project's, it returns that default.
func (f Fleet) forProject(o Opening, name string) (machine chat.Machine, obstacle chat.Phrase, isProject bool) {
	isTied := func(p Project) bool { return p.Machine != "" && strings.EqualFold(p.Name, name) }
	if i := slices.IndexFunc(o.Projects, isTied); i >= 0 {
		machine, obstacle = f.find(o.Projects[i].Machine)
		if obstacle.Say == "" && machine.HasConnected() && !machine.HasProject(name) {
			obstacle = chat.SayLacksProject.With(chat.Text(machine.Name), chat.Text(o.Projects[i].Name))
		}
		return machine, obstacle, true
	}
	usual := f.DefaultFor(o.Person)
	nearestFirst := append(Fleet{usual}, f.withoutOthers(o.Person)...)
	machine, isProject = nearestFirst.first(func(m chat.Machine) bool { return m.HasProject(name) && m.LetsIn(o.Person, o.Chat) })
	if !isProject {
		machine = usual
	}
	return machine, chat.Phrase{}, isProject
}

// withoutOthers returns the shared machines and a person's own. Another person's is used only by its name, whatever it says of itself.
func (f Fleet) withoutOthers(person chat.UserID) Fleet {
	return slices.DeleteFunc(slices.Clone(f), func(m chat.Machine) bool { return m.Person != "" && m.Person != person })
}

// Named finds a machine by its name, in any case.
func (f Fleet) Named(name string) (chat.Machine, bool) {
	return f.first(func(m chat.Machine) bool { return strings.EqualFold(m.Name, name) })
}

// DefaultFor is the first machine that was invited for a person, or else the front's.
// What a machine says of its owners has no part in this, or it could take anyone's conversations.
func (f Fleet) DefaultFor(person chat.UserID) chat.Machine {
	if own, hasOne := f.first(func(m chat.Machine) bool { return m.Person == person }); hasOne {
		return own
	}
	return f[0]
}

// OwnedBy returns the machines that a person's /adopt covers if it names none.
func (f Fleet) OwnedBy(person chat.UserID) Fleet {
	return slices.DeleteFunc(f.withoutOthers(person), func(m chat.Machine) bool { return !m.IsOwnedBy(person) })
}

func (f Fleet) first(matches func(chat.Machine) bool) (chat.Machine, bool) {
	if i := slices.IndexFunc(f, matches); i >= 0 {
		return f[i], true
	}
	return chat.Machine{}, false
}

func (f Fleet) forAdopting(person chat.UserID) chat.Machine {
	usual, owned := f.DefaultFor(person), f.OwnedBy(person)
	if usual.IsOwnedBy(person) || len(owned) == 0 {
		return usual
	}
	return owned[0]
}

// CutMachine splits the arguments of /new or /adopt into the "machine:" at their start, and the rest.
// A word before a colon that names no machine is the start of a prompt or of a tmux target. But in a /new,
// a word that is one letter away from a machine's name is returned as a name, so that the typo is reported.
func (f Fleet) CutMachine(command chat.Command) (name, rest string) {
	before, after, hasColon := cutAtColon(command.Args)
	name = plainForm(strings.TrimFunc(before, chat.IsInvisible))
	if !hasColon || command.Verb.Rules().Scope != chat.ScopeOpening {
		return "", command.Args
	}
	_, isKnown := f.Named(name)
	_, isNearName := f.first(func(m chat.Machine) bool { return isTypoOf(name, m.Name) })
	isMistyped := isNearName && command.Verb == chat.VerbNew
	if isKnown || isMistyped {
		return name, strings.TrimFunc(after, chat.IsInvisible)
	}
	return "", command.Args
}

// cutAtColon is strings.Cut at the first colon, which may be a full-width one.
func cutAtColon(text string) (before, after string, hasColon bool) {
	at := strings.IndexAny(text, ":：")
	if at < 0 {
		return text, "", false
	}
	_, size := utf8.DecodeRuneInString(text[at:])
	return text[:at], text[at+size:], true
}

// cutMachineAroundAgent is CutMachine, but also finds the machine in "/new codex gpu: hello".
func (f Fleet) cutMachineAroundAgent(command chat.Command) (name, rest string) {
	word, afterWord := chat.CutWord(command.Args)
	if command.Verb == chat.VerbNew && chat.AgentCalled(word) != "" {
		name, rest = f.CutMachine(chat.VerbNew.With(afterWord))
	}
	if name == "" {
		return f.CutMachine(command)
	}
	return name, strings.TrimSpace(word + " " + rest)
}

func isTypoOf(written, name string) bool {
	const shortest, longest = 3, 100
	length := utf8.RuneCountInString(written)
	return length >= shortest && length <= longest && levenshtein.ComputeDistance(written, strings.ToLower(name)) == 1
}

// pickPrefix starts a pick that names its machine. Those that hosts make are ids of processes.
const pickPrefix = "on "

// PickOn makes a pick that names its machine, for a list of the agents of several.
func PickOn(machine string, pick chat.Pick) chat.Pick {
	return chat.Pick(pickPrefix+machine+":") + pick
}

func cutPick(pick chat.Pick) (machine string, own chat.Pick, hasMachine bool) {
	rest, hasMachine := strings.CutPrefix(string(pick), pickPrefix)
	machine, rest, _ = strings.Cut(rest, ":")
	return machine, chat.Pick(rest), hasMachine
}
