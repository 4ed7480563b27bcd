package route

import (
	"cmp"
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
	// Unknown is the name of the machine that was meant, if there is no such machine.
	Unknown string
}

// Place finds the machine for a new conversation: the one that the message names, or goes on from,
// or else the one that has its project, or else the person's own.
func (f Fleet) Place(o Opening) Placement {
	p := Placement{Command: o.Command, Pick: o.Pick}
	name, rest := f.CutMachine(o.Command)
	p.Command.Args = rest
	if pickedOn, pick, hasMachine := cutPick(o.Pick); hasMachine {
		name = pickedOn
		p.Pick = pick
	}
	var wanted string
	switch {
	case name != "":
		wanted = name
	case o.Origin != nil:
		p.Machine = *o.Origin
	case o.Command.Verb == chat.VerbAdopt:
		p.Machine = f.forAdopting(o.Person)
	default:
		wanted = f.forProject(o)
	}
	if wanted != "" {
		var exists bool
		p.Machine, exists = f.Named(wanted)
		if !exists {
			p.Unknown = wanted
		}
	}
	// A machine that was chosen for another reason is not troubled with a project that it has never had.
	isMeantForIt := name == "" && o.Origin == nil && f.projectNamedBy(o) == ""
	if isMeantForIt || p.Machine.HasProject(o.ChatProject) {
		p.Project = o.ChatProject
	}
	return p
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

// OwnedBy returns the machines that an /adopt covers if it names none. Another person's is never among them, whomever that calls its owner.
func (f Fleet) OwnedBy(person chat.UserID) Fleet {
	return slices.DeleteFunc(slices.Clone(f), func(m chat.Machine) bool {
		isAnothers := m.Person != "" && m.Person != person
		return isAnothers || !m.IsOwnedBy(person)
	})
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

// forProject returns the name of the machine for the project that the message or its chat names, or for none.
func (f Fleet) forProject(o Opening) string {
	usual := f.DefaultFor(o.Person)
	name := cmp.Or(f.projectNamedBy(o), o.ChatProject)
	project, isTheFronts := o.project(name)
	switch {
	case project.Machine != "":
		return project.Machine
	case isTheFronts && !usual.HasProject(name):
		return f[0].Name
	}
	return usual.Name
}

// projectNamedBy returns the first word of a /new, if that is a project of the front or of the person's own machine.
func (f Fleet) projectNamedBy(o Opening) string {
	word, _ := chat.CutWord(o.Command.Args)
	name, _, _ := strings.Cut(strings.Trim(word, `"'“”`), "/")
	_, isTheFronts := o.project(name)
	if o.Command.Verb == chat.VerbNew && (isTheFronts || f.DefaultFor(o.Person).HasProject(name)) {
		return name
	}
	return ""
}

func (o Opening) project(name string) (Project, bool) {
	if i := slices.IndexFunc(o.Projects, func(p Project) bool { return strings.EqualFold(p.Name, name) }); i >= 0 {
		return o.Projects[i], true
	}
	return Project{}, false
}

// CutMachine splits the arguments of /new or /adopt into the "machine:" at their start, and the rest.
// Before any other colon stands the start of a prompt or of a tmux target, unless it is only a slip away from a machine's name.
func (f Fleet) CutMachine(command chat.Command) (name, rest string) {
	before, after, hasColon := strings.Cut(command.Args, ":")
	if wideBefore, wideAfter, hasWide := strings.Cut(command.Args, "："); hasWide && len(wideBefore) < len(before) {
		before, after, hasColon = wideBefore, wideAfter, true
	}
	name = plainForm(strings.TrimFunc(before, chat.IsInvisible))
	if !hasColon || command.Verb.Rules().Scope != chat.ScopeOpening {
		return "", command.Args
	}
	_, isKnown := f.Named(name)
	_, isSlip := f.first(func(m chat.Machine) bool { return isSlipOf(name, m.Name) })
	if isKnown || isSlip && command.Verb == chat.VerbNew {
		return name, strings.TrimFunc(after, chat.IsInvisible)
	}
	return "", command.Args
}

func isSlipOf(written, name string) bool {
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
