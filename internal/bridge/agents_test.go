package bridge

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/agenttest"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/store"
	"github.com/botmux/botmux/internal/store/storetest"
)

func withBothAgents(t *testing.T, test func(*host)) {
	withHost(t, func(h *host) {
		h.restartWith(agenttest.NewOtherFake(time.Now, chat.Codex))
		test(h)
	})
}

// restartWith installs a Codex, or uninstalls it if that is nil.
func (h *host) restartWith(codex *agenttest.Fake) {
	h.stop()
	h.codex = codex
	h.start()
}

// order sends an owner's command, and lets the agents work for a minute.
func (h *host) order(id chat.ConversationID, key chat.InputKey, command chat.Command) {
	home := chat.Target{Chat: chat.ChatID(id), Direct: true}
	from := chat.Principal{User: "ann", Owner: true}
	h.check(h.Receive(chat.Input{Key: key, Conversation: id, Kind: chat.InputCommand, Created: time.Now(), Command: command, From: from, Home: home, To: home}))
	h.letAgentsWork()
}

// expectAgent checks the agent of a conversation in its status, its listing, its last update and its last reply.
func (h *host) expectAgent(id chat.ConversationID, want chat.AgentName) {
	h.t.Helper()
	all, statusErr := h.Status()
	listings, listingsErr := h.listings(chat.ListingQuery{Only: id})
	updates, updatesErr := storetest.Pending(h.store.Host().Uplink())
	h.check(statusErr, listingsErr, updatesErr)
	status := all[slices.IndexFunc(all, func(s Status) bool { return s.Summary.ID == id })]
	var last chat.Update
	for _, update := range updates {
		if update.Conversation == id && len(update.Payload.Posts) > 0 {
			last = update.Payload
		}
	}
	got := []chat.AgentName{status.Summary.Agent, listings[0].Agent, last.Agent, last.Posts[0].Reply.Agent}
	if chat.AgentAmong(got) != want {
		h.t.Errorf("%s has the agents %q, want %s", id, got, want)
	}
}

func TestEachConversationKeepsItsAgentThroughRestartsAndReopening(t *testing.T) {
	withBothAgents(t, func(h *host) {
		h.say("a", "m1")
		h.order("b", "m2", chat.VerbNew.With("codex hello"))
		h.restartWith(h.codex)
		h.say("a", "m3")
		h.say("b", "m4")
		h.expectPosts("a", "re: m1", "re: m3")
		h.expectPosts("b", "started", "codex re: m2", "codex re: m4")
		h.expectAgent("a", chat.Claude)
		h.expectAgent("b", chat.Codex)
		screen, err := h.screen(t.Context(), "b")
		if err != nil || len(screen.Rows) == 0 {
			t.Errorf("the screen of Codex is %+v, %v", screen, err)
		}

		h.order("b", "m5", chat.VerbClose.With(""))
		home := chat.Target{Chat: "b", Direct: true}
		h.check(h.Receive(chat.Input{
			Key: "m6", Conversation: "c", Kind: chat.InputCommand, Created: time.Now(), Command: chat.VerbReopen.With(""), Reopens: "b", Home: home, To: home,
		}))
		h.say("c", "m7")
		h.expectPosts("c", "reopened", "codex re: m7")
	})
}

func TestTheConfigurationAndTheDiskDecideWhatNewMeans(t *testing.T) {
	withBothAgents(t, func(h *host) {
		h.check(os.Mkdir(filepath.Join(h.cfg.Claude.Workdir, "claude"), 0o700))
		h.stop()
		h.cfg.Agent = config.AgentCodex
		h.cfg.Projects = config.Projects{{Name: "shop", Dir: t.TempDir(), Agent: config.AgentClaude}}
		h.start()
		h.say("a", "m1")
		h.order("b", "m2", chat.VerbNew.With("shop"))
		h.order("c", "m3", chat.VerbNew.With("claude"))
		h.expectAgent("a", chat.Codex)
		h.expectAgent("b", chat.Claude)
		h.expectAgent("c", chat.Codex)
	})
}

func TestASwitchLeavesTheOldAgentsGrantsAndResumeGoesBack(t *testing.T) {
	withBothAgents(t, func(h *host) {
		h.say("a", "m1")
		h.stop()
		h.exec(`INSERT INTO grants VALUES ('a', '', 'Bash(npm *)', 1)`)
		h.start()
		first, err := h.store.Host().Conversation("a")
		h.check(err)

		h.order("a", "m2", chat.VerbAgent.With("codex"))
		h.say("a", "m3")
		grants, err := h.store.Host().Grants("a")
		if err != nil || len(grants) > 0 || len(h.agent.Launched()) > 0 {
			t.Errorf("Claude has left %+v and %q behind (%v)", grants, h.agent.Launched(), err)
		}

		h.order("a", "m4", chat.VerbResume.With(first.Session))
		h.say("a", "m5")
		h.expectPosts("a", "re: m1", "agent_switched", "codex re: m3", "resumed", "re: m5")
		h.expectAgent("a", chat.Claude)
	})
}

func TestAConversationWaitsForItsAgentToBeInstalledAgain(t *testing.T) {
	withBothAgents(t, func(h *host) {
		h.order("a", "m1", chat.VerbNew.With("codex hello"))
		before, err := h.store.Host().Conversation("a")
		h.check(err)
		codex := h.codex

		h.restartWith(nil)
		h.letAgentsWork()
		h.say("a", "m2")
		h.order("a", "m3", chat.VerbCommands.With(""))
		h.restartWith(codex)
		h.say("a", "m4")
		h.expectPosts("a", "started", "codex re: m1", "died", "not_installed", "no_skill_list", "codex re: m4")
		after, err := h.store.Host().Conversation("a")
		if err != nil || after.Session != before.Session {
			t.Errorf("its session was %s, and is %s (%v)", before.Session, after.Session, err)
		}
	})
}

func TestEveryAgentIsAskedWhatCanBeAdopted(t *testing.T) {
	withBothAgents(t, func(h *host) {
		h.agent.Play(func() { h.agent.StartAtDesk("work:0.1", h.cfg.Claude.Workdir) })
		h.codex.Play(func() { h.codex.StartAtDesk("019a", h.cfg.Claude.Workdir) })
		answer, err := h.Answer(t.Context(), chat.Query{Adoptable: new("")})
		h.check(err)
		if found := answer.Adoptable; len(found) != 2 || found[0].Agent != chat.Claude || found[1].Agent != chat.Codex {
			t.Errorf("it finds %+v", found)
		}
		h.order("a", "m1", chat.VerbAdopt.With("019a"))
		h.expectPosts("a", "adopted")
		h.expectAgent("a", chat.Codex)
	})
}

func TestASessionIsResumedInANewConversationOnceItsProcessHasEnded(t *testing.T) {
	withBothAgents(t, func(h *host) {
		var atDesk *agenttest.Process
		h.codex.Play(func() {
			atDesk = h.codex.StartAtDesk("019a", h.cfg.Claude.Workdir)
			atDesk.Hindrance = agent.ApprovalsOutOfReach
			atDesk.TypeAtDesk("hello")
			atDesk.Answer("Hi.")
		})
		resume := chat.VerbNew.With("/resume " + string(atDesk.Session))
		h.order("a", "m1", chat.VerbAdopt.With("019a"))
		h.order("b", "m2", resume)
		h.codex.Play(atDesk.Exit)
		h.order("c", "m3", resume)
		h.say("c", "m4")
		h.expectPosts("a", "approvals_out_of_reach")
		h.expectPosts("b", "session_in_use")
		h.expectPosts("c", "resumed", "codex re: m4")
	})
}

func TestASweepEndsTheOrphansOfEveryAgent(t *testing.T) {
	withBothAgents(t, func(h *host) {
		h.say("a", "m1")
		h.order("b", "m2", chat.VerbNew.With("codex hello"))
		h.stop()
		h.check(os.Remove(filepath.Join(h.cfg.StateDir, store.FileName)))
		h.start()
		h.check(h.Sweep(t.Context()))
		if left := slices.Concat(h.agent.Launched(), h.codex.Launched()); len(left) > 0 {
			t.Errorf("%q still run", left)
		}
	})
}
