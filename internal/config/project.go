package config

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// Project is a directory that people can name in the chat.
type Project struct {
	Name string `toml:"name"`
	Dir  string `toml:"dir"`
	// Worktree gives each conversation in Dir a git worktree of its own.
	Worktree bool `toml:"worktree"`
	// Chats are the groups whose new conversations start here.
	Chats []string `toml:"chats"`
	Agent string   `toml:"agent"`
	// Machine, if set, is where all of its conversations start. On any but this one, that machine's own configuration has its Dir.
	Machine string `toml:"machine"`
}

// NoProject is what /project takes to undo a binding, so no project may be called that.
const NoProject = "none"

// Projects are in the order of the file.
type Projects []Project

// OwnProjects are those that have their directory on this machine.
func (c Config) OwnProjects() Projects {
	return slices.DeleteFunc(slices.Clone(c.Projects), func(p Project) bool { return p.isElsewhere(c.Fleet) })
}

func (p Project) isElsewhere(fleet Fleet) bool {
	return p.Machine != "" && !strings.EqualFold(p.Machine, fleet.Name)
}

// Names returns their names.
func (ps Projects) Names() []string {
	var names []string
	for _, project := range ps {
		names = append(names, project.Name)
	}
	return names
}

// Named finds a project by its name, in any case.
func (ps Projects) Named(name string) (Project, bool) {
	return ps.first(func(p Project) bool { return strings.EqualFold(p.Name, name) })
}

// OfChat finds the project that lists a chat.
func (ps Projects) OfChat(chat string) (Project, bool) {
	return ps.first(func(p Project) bool { return slices.Contains(p.Chats, chat) })
}

func (ps Projects) first(matches func(Project) bool) (Project, bool) {
	if i := slices.IndexFunc(ps, matches); i >= 0 {
		return ps[i], true
	}
	return Project{}, false
}

func (p *Project) tidy(base string) {
	p.Name = strings.TrimSpace(p.Name)
	p.Machine = strings.TrimSpace(p.Machine)
	p.Dir = resolveTrimmed(base, p.Dir)
	p.Agent = strings.ToLower(strings.TrimSpace(p.Agent))
	trimEach(p.Chats)
}

// word leaves the length to longestWord, since a counted repeat of all letters takes megabytes to compile.
var word = regexp.MustCompile(`^[\pL\pN][\pL\pN_.-]*$`)

const longestWord = 40

// isOneWord reports whether a name is fit for a project or a caller.
func isOneWord(name string) bool {
	return word.MatchString(name) && utf8.RuneCountInString(name) <= longestWord
}

func (ps Projects) check(p *problems, fleet Fleet) {
	for i, project := range ps {
		p.need(isOneWord(project.Name) && !strings.EqualFold(project.Name, NoProject),
			`projects.name is %q: use one word of up to %d letters, digits, "-", "_" and ".", other than %q`, project.Name, longestWord, NoProject)
		_, isRepeated := ps[:i].Named(project.Name)
		p.need(!isRepeated, "projects.name %q is used twice: give each project its own", project.Name)
		if project.isElsewhere(fleet) {
			p.need(fleet.HasHosts(), "projects.machine of %s is for a front with other machines: remove it, or set fleet.listen", project.Name)
			p.need(project.Dir == "" && !project.Worktree,
				"%s is on %s: move its projects.dir and projects.worktree to a project of the same name in that machine's configuration", project.Name, project.Machine)
		} else {
			p.need(isDir(project.Dir), "projects.dir of %s is %q, which is not a directory: create it, or name another", project.Name, project.Dir)
		}
		p.needIDs("projects.chats", "oc_", project.Chats)
		for _, chat := range project.Chats {
			other, isTaken := ps[:i].OfChat(chat)
			p.need(!isTaken, "projects.chats has %s for both %s and %s: keep it in one", chat, other.Name, project.Name)
		}
	}
}
