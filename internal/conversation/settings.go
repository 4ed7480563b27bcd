package conversation

import (
	"path"
	"slices"
	"strings"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/support/paths"
)

// Settings are the parts of the configuration that decisions depend on.
type Settings struct {
	// Agents are those that are installed. DefaultAgent is for a conversation that is given no other.
	Agents       map[chat.AgentName]agent.Traits
	DefaultAgent chat.AgentName
	// Workdir is where conversations start. They may move to any directory below it, or below one of Roots.
	Workdir string
	Roots   []string
	// Projects are roots too.
	Projects []Project
	// WorktreeDir is where conversations get their worktrees.
	WorktreeDir string
	// Machine is the name of this one.
	Machine string
	// MaxAge is how old a message may be when its turn comes, and MaxWaiting how many may be unsettled.
	MaxAge     time.Duration
	MaxWaiting int
	// IdleTimeout is how long an unused agent keeps running. Zero means for ever.
	IdleTimeout time.Duration
	Progress    ProgressStyle
}

// Project is a directory that people can name. Dir has its symbolic links resolved.
type Project struct {
	Name, Dir string
	// Worktree says that each conversation in Dir gets one of its own.
	Worktree bool
	// Agent is empty if the project names none.
	Agent chat.AgentName
}

func projectNamed(s *step, name string) (Project, bool) {
	projects := s.seen.Settings.Projects
	if i := slices.IndexFunc(projects, func(p Project) bool { return strings.EqualFold(p.Name, name) }); i >= 0 {
		return projects[i], true
	}
	return Project{}, false
}

// worksInOneOf reports whether the conversation is in one of the named projects, or no project is named.
func worksInOneOf(s *step, names []string) bool {
	current := ProjectAround(s.seen.Settings.Projects, s.record().ChosenDir)
	hasItsDirectory := func(name string) bool { // two projects can have the same one
		named, exists := projectNamed(s, name)
		return exists && named.Dir == current.Dir
	}
	return len(names) == 0 || slices.ContainsFunc(names, hasItsDirectory)
}

// ProjectAround returns the innermost project that holds a directory. It is zero if none does.
func ProjectAround(projects []Project, dir string) Project {
	var innermost Project
	for _, project := range projects {
		if paths.IsWithin(project.Dir, dir) && len(project.Dir) > len(innermost.Dir) {
			innermost = project
		}
	}
	return innermost
}

// nameOf puts the project's name for its part of a directory. The zero project leaves that as it is.
func (p Project) nameOf(dir string) string { return p.Name + strings.TrimPrefix(dir, p.Dir) }

// ShortName is what titles and lists call a directory: "shop/api" within a project, and otherwise the last part of its path.
func ShortName(projects []Project, dir string) string {
	project := ProjectAround(projects, dir)
	if project.Name == "" {
		return path.Base(dir)
	}
	return project.nameOf(dir)
}
