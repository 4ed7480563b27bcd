package front

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/render"
)

var bothAgents = []chat.AgentName{chat.Claude, chat.Codex}

// takeWords finishes the waiting posts, and returns what their blocks say in English.
func (f fixture) takeWords() string {
	var lines []string
	for _, post := range f.waitingPosts() {
		for _, block := range post.Reply.Blocks {
			lines = append(lines, render.New("en", time.UTC).PhraseAbout(post.Reply.Agent, block.Phrase))
		}
	}
	f.takeNotices()
	return strings.Join(lines, "\n")
}

func (f fixture) expectWords(want ...string) {
	f.t.Helper()
	said := f.takeWords()
	for _, words := range want {
		if !strings.Contains(said, words) {
			f.t.Errorf("%q is missing from %q", words, said)
		}
	}
}

func TestTheHelpIsTrueOfTheAgentsThatAreInstalled(t *testing.T) {
	for _, c := range []struct {
		agents          []chat.AgentName
		says, neverSays string
	}{
		{[]chat.AgentName{chat.Claude}, "/stop – interrupt Claude", "/agent"},
		{[]chat.AgentName{chat.Codex}, "/stop – interrupt Codex", "Claude"},
		{bothAgents, "/new claude, /new codex", "Claude"},
	} {
		withFront(t, func(f fixture) {
			f.agents = c.agents
			f.say("ann", "m1", "/help")
			if help := f.takeWords(); !strings.Contains(help, c.says) || strings.Contains(help, c.neverSays) {
				t.Errorf("with %q the help is %s", c.agents, help)
			}
		})
	}
}

func TestTheFrontsOwnNoticesNameTheAgentOfTheirConversation(t *testing.T) {
	withFront(t, func(f fixture) {
		f.agents = bothAgents
		f.say("ann", "m1", "/stop")
		f.expectWords("so the agent is not running")

		id := f.send(direct("ann", "m2")).Conversation
		for _, name := range []chat.AgentName{chat.Codex, chat.Claude} {
			f.check(f.Apply(chat.FrontMachine, chat.Update{Key: chat.UpdateKey(name), Conversation: id, Agent: name}))
			f.say("ann", chat.MessageID(name), "/clear the table")
			f.expectWords("to ask " + name.Title())
		}
	})
}

func TestAListNamesAgentsOnlyIfThereAreSeveral(t *testing.T) {
	withFront(t, func(f fixture) {
		f.listWith(func(chat.ListQuery) (chat.List, error) {
			return chat.List{Conversations: []chat.Summary{{ID: "c1", Agent: chat.Codex, State: chat.Idle}}}, nil
		})
		f.agents = []chat.AgentName{chat.Codex}
		f.say("ann", "m1", "/list")
		f.expectWords("Untitled conversation\nidle · ")
		f.agents = bothAgents
		f.say("ann", "m2", "/list")
		f.expectWords("Untitled conversation\nCodex · idle · ")
	})
}

// giveGPUOnlyCodex leaves the laptop with a release that names no agent.
func (f fixture) giveGPUOnlyCodex() {
	profile := profiles[sharedGPU]
	profile.Agents = []chat.AgentName{chat.Codex}
	f.check(f.Presence().Seen(sharedGPU, profile))
}

func TestTheAgentsOfSeveralMachinesAreToldApartForAdopting(t *testing.T) {
	withFleet(t, func(f fixture) {
		f.giveGPUOnlyCodex()
		f.options.Ask = func(_ context.Context, machine chat.MachineID, _ chat.Query) (chat.Answer, error) {
			found := map[chat.MachineID]chat.Adoptable{
				bobsLaptop: {Pick: "1", About: chat.Verbatim("work:0.1")},
				sharedGPU:  {Pick: "2", About: chat.Verbatim("019a"), Agent: chat.Codex},
			}
			return chat.Answer{Adoptable: []chat.Adoptable{found[machine]}}, nil
		}
		f.say("bob", "m1", "/adopt")
		f.expectWords("Claude · work:0.1", "Codex · 019a")
	})
}

func TestAMachineThatWouldMisreadTheAgentCommandDoesNotGetIt(t *testing.T) {
	withFleet(t, func(f fixture) {
		f.say("bob", "m1", "/agent codex")
		f.expectNotices(chat.SayNoAgentChoice)
		f.expectInputs(bobsLaptop)

		profile := profiles[bobsLaptop]
		profile.Agents = bothAgents
		f.check(f.Presence().Seen(bobsLaptop, profile))
		f.say("bob", "m2", "/agent codex")
		f.expectInputs(bobsLaptop, "m2")
	})
}

func TestTheButtonOfARefusedAdoptionOpensAThreadOnItsOwnMachine(t *testing.T) {
	withFleet(t, func(f fixture) {
		f.giveGPUOnlyCodex()
		f.say("bob", "m1", "hello")
		chatsOwn := f.expectInputs(bobsLaptop, "m1")[0].Conversation
		f.say("bob", "m2", "/adopt gpu:019a")
		refused := f.expectInputs(sharedGPU, "m2")[0]

		resume := chat.VerbNew.With("/resume 019a")
		card := chat.NewShortcutCard("card", refused, chat.Notice(chat.SayQuitAndResume), []chat.Shortcut{{Command: resume}})
		f.check(f.Apply(sharedGPU, chat.Update{
			Key:          "u1",
			Conversation: refused.Conversation,
			Cards:        []chat.Card{card},
			Results:      []chat.Result{{Input: refused.Key, Outcome: chat.Refused}},
			Ending:       chat.EndingNeverOpened,
		}))
		f.expectToast("the button", clickOn(card.Reply, "bob"), chat.SayClickTaken)
		f.check(f.router.routeAll())

		got := f.expectInputs(sharedGPU, "card")[0]
		isNew := !slices.Contains([]chat.ConversationID{chatsOwn, refused.Conversation}, got.Conversation)
		if !isNew || got.Command != resume || got.Home.Root != "m2" || !got.From.Owner || !got.To.Direct {
			t.Errorf("the machine gets %+v", got)
		}
	})
}
