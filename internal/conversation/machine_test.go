package conversation_test

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/conversation"
)

const worktreeDir = "/state/worktrees"

// machine is the host's configuration and file system, and what its other conversations do.
type machine struct {
	settings    conversation.Settings
	directories []string
	sessions    map[agent.SessionID]conversation.SessionUse
	// isFull says that no slot is free, and needsSlot that another conversation waits for ours.
	isFull, needsSlot bool
	// keptByTimers is how many other agents stay awake for their timers.
	keptByTimers int
	// isSlow keeps errands from ending. trouble, if set, is what those on files and worktrees run into.
	isSlow  bool
	trouble chat.Trouble
	// sharedCheckout is one that another conversation works in.
	sharedCheckout string
	// chatsProject is the one that the chat is bound to, and recent are the directories where it has worked.
	chatsProject string
	recent       []string
}

// checkouts are the directories that are git repositories.
var checkouts = []string{"/code/shop", "/code/site", "/work/staging"}

func isBelow(root, dir string) bool { return strings.HasPrefix(dir+"/", root+"/") }

func (m machine) check(base, name string) conversation.Directory {
	if !path.IsAbs(name) {
		name = path.Join(base, name)
	}
	holdsIt := func(root string) bool { return isBelow(root, name) }
	roots := append([]string{m.settings.Workdir, worktreeDir}, m.settings.Roots...)
	for _, project := range m.settings.Projects {
		roots = append(roots, project.Dir)
	}
	switch {
	case !slices.ContainsFunc(roots, holdsIt):
		return conversation.Directory{Problem: conversation.DirectoryOutside}
	case !slices.Contains(m.directories, name):
		return conversation.Directory{Problem: conversation.DirectoryMissing}
	}
	found := conversation.Directory{Path: name}
	if i := slices.IndexFunc(checkouts, holdsIt); i >= 0 {
		found.Checkout = checkouts[i]
		found.IsShared = found.Checkout == m.sharedCheckout
	}
	return found
}

// runErrands keeps the findings that the plan still wants, and finds the others.
func (w *world) runErrands() {
	before := w.findings
	w.findings = map[conversation.Errand]conversation.Finding{}
	for _, errand := range w.plan.Errands {
		found, isDone := before[errand]
		if !isDone && w.machine.isSlow {
			continue
		}
		if !isDone {
			found = w.find(errand)
			w.onErrand(errand)
			w.plan.Wake = w.now
		}
		w.findings[errand] = found
	}
}

func (w *world) find(errand conversation.Errand) (found conversation.Finding) {
	m, ctx := &w.machine, context.Background()
	troubled := conversation.Finding{Trouble: m.trouble, Cause: "the machine's words"}
	switch errand := errand.(type) {
	case conversation.ReadCatalogue:
		found = troubled
		found.Catalogue, _ = w.fake.Catalogue(ctx, "", errand.Directory) // the fake's does not fail
	case conversation.ReadBranch:
		found.Branch = "main"
	case conversation.ReadChanges:
		found = troubled
		found.Changes = chat.Changes{Files: []chat.ChangedFile{{Path: "a.go", Added: 2, Removed: 1}, {Path: ".env", Private: true}}, Patch: "the patch"}
	case conversation.CopyFile:
		found = troubled
		found.File = chat.File{Path: "/spool/copy", Name: errand.Path}
	case conversation.FindNearMisses:
		isNear := func(dir string) bool { return strings.HasPrefix(path.Base(dir), errand.Name) }
		found.Directories = slices.DeleteFunc(slices.Clone(m.directories), func(dir string) bool { return !isNear(dir) })
	case conversation.ListSessions:
		found = w.listSessions(errand)
	case conversation.MakeWorktree:
		found = troubled
		if m.trouble == "" {
			found.Base = "commit1"
			m.directories = append(m.directories, errand.Worktree.Path, errand.Worktree.Path+"/api")
		}
	case conversation.RemoveWorktree:
		found = troubled
	}
	return found
}

func (w *world) listSessions(errand conversation.ListSessions) (found conversation.Finding) {
	isWanted := func(id agent.SessionID) bool {
		return strings.HasPrefix(string(id), errand.Prefix) && id != w.disk.record.Session && w.machine.sessions[id].Holder == ""
	}
	for _, name := range w.installed() {
		for _, session := range w.fakes[name].Sessions(context.Background(), isWanted, 10) {
			directory := w.machine.check("", session.Directory)
			found.Sessions = append(found.Sessions, conversation.PastSession{Session: session, Agent: name, Directory: directory})
		}
	}
	if errand.Prefix != "" && len(found.Sessions) == 1 && !found.Sessions[0].Session.InUse {
		past := found.Sessions[0]
		found.Adoption, _ = w.fakes[past.Agent].Resume(context.Background(), past.Session.ID) // it was just found
	}
	return found
}

// addProjects sets up two projects with worktrees, one without, and one that is no repository.
func (m *machine) addProjects() {
	m.settings.Projects = []conversation.Project{
		{Name: "shop", Dir: "/code/shop", Worktree: true},
		{Name: "site", Dir: "/code/site", Worktree: true},
		{Name: "staging", Dir: "/work/staging"},
		{Name: "notes", Dir: "/code/notes", Worktree: true},
	}
	m.directories = append(m.directories, "/code/shop", "/code/shop/api", "/code/site", "/code/notes")
	m.recent = []string{"/work/prod", "/code/shop", "/work"}
}
