package codex

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/codex/appserver"
	"github.com/botmux/botmux/internal/agent/codex/rollout"
	"github.com/botmux/botmux/internal/chat"
)

// addressLength is how much of a thread's id names it after /adopt. That part is the millisecond in which it began.
const addressLength = 13

// Discover implements agent.Agent. A target is the start of a thread's id, its name, or the name of its directory.
//
// A plain `codex` runs its thread on a server that all of the person's share, and that botmux can join.
// With some flags it keeps the thread in its own process, where nobody else hears its requests.
func (a *Agent) Discover(ctx context.Context, target string) []agent.Candidate {
	shared := threadsAt(ctx, a.home().sharedSocket())
	mask := a.Mask()
	var candidates []agent.Candidate
	add := func(threads []appserver.Thread, hindrance agent.Hindrance) {
		for _, thread := range threads {
			if thread.IsForPeople() && isNamedBy(thread, target) {
				candidate := describeCandidate(thread)
				candidate.Title = mask.Text(candidate.Title)
				candidate.Hindrance = hindrance
				candidates = append(candidates, candidate)
			}
		}
	}
	add(shared, "")
	add(a.embeddedThreads(ctx, shared), agent.ApprovalsOutOfReach)
	return candidates
}

// threadsAt are those that the server at a socket has loaded. They are none if it does not run, or does not answer.
func threadsAt(ctx context.Context, socket string) []appserver.Thread {
	ctx, cancel := context.WithTimeout(ctx, lookTimeout)
	defer cancel()
	client, err := appserver.Dial(ctx, socket, ignoreMessage)
	if err != nil {
		return nil
	}
	defer client.Close()
	threads, _ := client.LoadedThreads(ctx)
	return threads
}

// embeddedThreads are those that are in use, but neither on the shared server nor on one of botmux's.
// One that has had no prompt yet is left out, since Codex has no record of it.
func (a *Agent) embeddedThreads(ctx context.Context, shared []appserver.Thread) []appserver.Thread {
	elsewhere := a.home().threadsInUse()
	for _, thread := range slices.Concat(shared, a.managedThreads(ctx)) {
		elsewhere = slices.DeleteFunc(elsewhere, func(id rollout.ThreadID) bool { return id == thread.ID })
	}
	if len(elsewhere) == 0 {
		return nil
	}

	var threads []appserver.Thread
	_ = a.askAboutThreads(ctx, func(ctx context.Context, client *appserver.Client) error { // if Codex cannot be asked, none is listed
		for _, id := range elsewhere {
			thread, err := client.ReadThread(ctx, id)
			if err == nil {
				threads = append(threads, thread)
			}
		}
		return nil
	})
	return threads
}

// managedThreads are those on the servers that botmux has launched.
func (a *Agent) managedThreads(ctx context.Context) []appserver.Thread {
	var threads []appserver.Thread
	for _, id := range a.Launched() {
		threads = append(threads, threadsAt(ctx, a.options.Launcher.socket(id))...)
	}
	return threads
}

func isNamedBy(thread appserver.Thread, target string) bool {
	const shortestAddress = 8
	isItsAddress := len(target) >= shortestAddress && strings.HasPrefix(string(thread.ID), target)
	isItsPlace := target == thread.Cwd || target == filepath.Base(thread.Cwd)
	return target == "" || isItsAddress || isItsPlace || strings.EqualFold(target, thread.Name)
}

func describeCandidate(thread appserver.Thread) agent.Candidate {
	return agent.Candidate{
		Pick:      chat.Pick(thread.ID),
		Process:   adoptedProcessID(thread.ID),
		Session:   agent.SessionID(thread.ID),
		Address:   string(thread.ID[:min(len(thread.ID), addressLength)]),
		Title:     titleOf(thread),
		Directory: thread.Cwd,
		Activity:  activityOf(thread.Status),
		Began:     thread.Created(),
		Changed:   thread.Updated(),
	}
}

// Adopt implements agent.Agent.
func (a *Agent) Adopt(ctx context.Context, pick chat.Pick) (agent.Adoption, error) {
	socket := a.home().sharedSocket()
	shared := threadsAt(ctx, socket)
	i := slices.IndexFunc(shared, func(thread appserver.Thread) bool { return chat.Pick(thread.ID) == pick })
	if i < 0 {
		return agent.Adoption{}, fmt.Errorf("the server of your Codex no longer has the thread %s", pick)
	}
	return a.adoptionOf(shared[i], server{Socket: socket, Directory: shared[i].Cwd})
}
