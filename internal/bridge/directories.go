package bridge

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/conversation"
	"github.com/botmux/botmux/internal/support/paths"
	"github.com/botmux/botmux/internal/workspace"
)

// directories checks and finds the directories where conversations may work.
type directories struct {
	roots    workspace.Roots
	projects []conversation.Project
	// worktrees is the directory that holds the worktrees of all conversations.
	worktrees string
	// ownWorktree is the only one of those in which this conversation may work, even if a root holds the others.
	ownWorktree string
}

func newDirectories(cfg config.Config) directories {
	d := directories{roots: cfg.Roots(), worktrees: workspace.WithoutLinks(cfg.WorktreeDir())}
	for _, project := range cfg.OwnProjects() {
		d.projects = append(d.projects, conversation.Project{
			Name:     project.Name,
			Dir:      workspace.WithoutLinks(project.Dir),
			Worktree: project.Worktree,
			Agent:    chat.AgentName(project.Agent),
		})
	}
	return d
}

// of adds a conversation's own worktree to the roots.
func (d directories) of(record conversation.Record) directories {
	if path := record.Worktree.Path; path != "" {
		d.roots = append(slices.Clip(d.roots), path)
		d.ownWorktree = path
	}
	return d
}

func (d directories) check(base, path string) conversation.Directory {
	resolved, err := d.roots.Dir(base, path)
	isAnothersWorktree := err == nil && paths.IsWithin(d.worktrees, resolved) && !paths.IsWithin(d.ownWorktree, resolved)
	switch {
	case errors.Is(err, workspace.ErrOutsideRoots), isAnothersWorktree:
		return conversation.Directory{Problem: conversation.DirectoryOutside}
	case err != nil:
		return conversation.Directory{Problem: conversation.DirectoryMissing}
	}
	return conversation.Directory{Path: resolved}
}

// lookUp is check for a name that a person wrote. If there is no such directory below the name's
// base, it tries the projects, then the parents of the base, and then the roots.
func (d directories) lookUp(named conversation.NamedPath) conversation.Directory {
	found := d.check(named.Base, named.Path)
	if found.Problem == "" || !filepath.IsLocal(named.Path) || named.Path == "." {
		return found
	}
	var candidates []string
	name, below, _ := strings.Cut(named.Path, "/")
	for _, project := range d.projects {
		if strings.EqualFold(project.Name, name) {
			candidates = append(candidates, filepath.Join(project.Dir, below))
		}
	}
	for parent := filepath.Dir(named.Base); parent != filepath.Dir(parent); parent = filepath.Dir(parent) {
		candidates = append(candidates, filepath.Join(parent, named.Path))
	}
	for _, root := range d.roots {
		candidates = append(candidates, filepath.Join(root, named.Path))
	}
	for _, candidate := range candidates {
		if other := d.check("", candidate); other.Problem == "" {
			return other
		}
	}
	return found
}

// nearMisses finds the projects and then the directories whose names are like a given one.
func (d directories) nearMisses(name string, depth int) []string {
	var found []string
	for _, project := range d.projects {
		if workspace.IsNearMiss(name, project.Name) {
			found = append(found, project.Dir)
		}
	}
	return append(found, d.allowedAmong(workspace.NearMisses(d.roots, name, depth))...)
}

// allowedAmong returns those of some directories that can be worked in, with their links resolved.
func (d directories) allowedAmong(dirs []string) []string {
	var allowed []string
	for _, dir := range dirs {
		if found := d.check("", dir); found.Problem == "" {
			allowed = append(allowed, found.Path)
		}
	}
	return allowed
}
