package bridge

import (
	"maps"
	"testing"
	"testing/synctest"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/conversation"
)

func (h *host) answerTo(query chat.Query) chat.Answer {
	h.t.Helper()
	answer, err := h.Answer(h.t.Context(), query)
	h.check(err)
	return answer
}

func (h *host) listing(id chat.ConversationID) chat.Listing {
	h.t.Helper()
	return h.answerTo(chat.Query{Listings: &chat.ListingQuery{Only: id}}).Listings[0]
}

func (h *host) closeConversation(id chat.ConversationID) {
	command := chat.Command{Verb: chat.VerbClose}
	h.check(h.Receive(chat.Input{Key: "close", Conversation: id, Kind: chat.InputCommand, Created: time.Now(), Command: command}))
	h.letAgentsWork()
}

func TestAListingNamesWhoStartedTheConversation(t *testing.T) {
	withHost(t, func(h *host) {
		home := chat.Target{Chat: "group"}
		first := chat.Input{Key: "z", Conversation: "a", Kind: chat.InputPrompt, Created: time.Now(), Text: "Nightly report", Home: home, To: home}
		first.From = chat.Principal{User: "ann", Name: "Schedule 1"}
		h.check(h.Receive(first))
		h.letAgentsWork()
		h.say("a", "later")
		got := h.listing("a")
		if got.Person != (chat.Person{ID: "ann", Name: "Schedule 1"}) || got.Title != "Nightly report" || got.State != chat.Idle || got.NeedsSomeone {
			t.Errorf("the listing is %+v", got)
		}
	})
}

func TestAHeldMessageIsNotListedAsIdle(t *testing.T) {
	for obstacle, want := range map[agent.Obstacle]conversation.HoldReason{
		agent.ObstacleDraft:       conversation.HoldDraft,
		agent.ObstacleSecondDraft: conversation.HoldSecondDraft,
		agent.ObstacleUnreachable: conversation.HoldUnreachable,
	} {
		withHost(t, func(h *host) {
			h.say("a", "first")
			h.agent.Play(func() { h.agent.Processes()[0].Obstacle = obstacle })
			h.say("a", "held")
			if got := h.listing("a"); got.State != chat.Held || got.Hold != chat.HoldReason(want) || !got.NeedsSomeone {
				t.Errorf("with the obstacle %s, the listing is %+v", obstacle, got)
			}
		})
	}
}

func TestAMessageThatWaitsForSlotsKeptByTimersIsListedAsHeld(t *testing.T) {
	withHost(t, func(h *host) {
		h.say("a", "first")
		h.say("b", "second")
		h.agent.Play(func() {
			for _, process := range h.agent.Processes() {
				process.SetTimer(agent.Timer{Prompt: "check the build", Repeats: true})
			}
		})
		h.letAgentsWork()
		h.say("c", "held")
		if got := h.listing("c"); got.State != chat.Held || got.Hold != chat.HoldReason(conversation.HoldTimers) {
			t.Errorf("the listing is %+v", got)
		}
	})
}

func TestAShortListHasThoseThatAreAwakeAndTheLatestClosed(t *testing.T) {
	withHost(t, func(h *host) {
		for _, id := range []chat.ConversationID{"closed first", "closed last"} {
			h.say(id, "hello")
			h.closeConversation(id)
		}
		for _, id := range []chat.ConversationID{"asleep", "awake", "awake too"} {
			h.say(id, "hello")
		}
		expect := func(limit int, want map[chat.ConversationID]chat.State) {
			got := map[chat.ConversationID]chat.State{}
			for _, listing := range h.answerTo(chat.Query{Listings: &chat.ListingQuery{Limit: limit}}).Listings {
				got[listing.ID] = listing.State
			}
			if !maps.Equal(got, want) {
				t.Errorf("the limit %d gives %v", limit, got)
			}
		}
		want := map[chat.ConversationID]chat.State{"closed last": chat.Closed, "awake": chat.Idle, "awake too": chat.Idle}
		expect(1, want)
		want["closed first"], want["asleep"] = chat.Closed, chat.Asleep
		expect(0, want)
	})
}

func TestALookAtTheScreenWakesNothing(t *testing.T) {
	withHost(t, func(h *host) {
		h.say("a", "hello")
		if screen := h.answerTo(chat.Query{Screen: "a"}).Screen; len(screen.Rows) == 0 {
			t.Error("a running agent has no screen")
		}
		time.Sleep(2 * h.cfg.Claude.IdleTimeout.Duration)
		screen := h.answerTo(chat.Query{Screen: "a"}).Screen
		h.letAgentsWork()
		if state := h.listing("a").State; len(screen.Rows) > 0 || state != chat.Asleep {
			t.Errorf("it is %s, and its screen is %+v", state, screen)
		}
	})
}

// botmux attach goes to the pane of the process that the status shows.
func TestTheStatusShowsNoProcessThatIsEndingOrHasEnded(t *testing.T) {
	withHost(t, func(h *host) {
		shown := func() agent.Process {
			synctest.Wait()
			all, err := h.Status()
			h.check(err)
			return all[0].Process
		}
		h.say("a", "hello")
		if shown().State != agent.Running {
			t.Fatalf("a running agent is shown as %+v", shown())
		}

		time.Sleep(h.cfg.Claude.IdleTimeout.Duration - time.Minute)
		for _, phase := range []conversation.Phase{conversation.FallingAsleep, conversation.Asleep} {
			h.awaitPhase("a", phase)
			if shown() != (agent.Process{}) {
				t.Errorf("%s, it shows %+v", phase, shown())
			}
		}
	})
}

func (h *host) awaitPhase(id chat.ConversationID, phase conversation.Phase) {
	h.t.Helper()
	for began := time.Now(); time.Since(began) < 2*time.Minute; time.Sleep(time.Second) {
		row, err := h.store.Host().Conversation(id)
		h.check(err)
		if conversation.Phase(row.Phase) == phase {
			return
		}
	}
	h.t.Fatalf("%s was never %s", id, phase)
}

func TestProjectName(t *testing.T) {
	projects := []conversation.Project{{Name: "api", Dir: "/code/shop/api"}, {Name: "store", Dir: "/code/shop"}}
	for directory, want := range map[string]string{"/code/shop": "store", "/code/shop/api/v1": "api", "/code/shopping": "shopping"} {
		if got := projectName(directory, projects); got != want {
			t.Errorf("%s is in %q, want %q", directory, got, want)
		}
	}
}

func TestAListCallsADirectoryByItsProject(t *testing.T) {
	withHost(t, func(h *host) {
		h.stop()
		h.cfg.Projects = []config.Project{{Name: "site", Dir: h.cfg.Claude.Workdir}}
		h.start()
		h.say("a", "hello")
		got := h.answerTo(chat.Query{List: &chat.ListQuery{Page: 1}}).List.Conversations
		if len(got) != 1 || got[0].Place != "site" {
			t.Errorf("the list is %+v", got)
		}
	})
}
