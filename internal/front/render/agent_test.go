package render

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/chat"
)

var (
	outrightName = regexp.MustCompile(`(?i)claude|codex|anthropic|openai|opus|sonnet`)
	// aboutAllAgents are the general sentences that say what holds for each agent by name.
	aboutAllAgents = []chat.Say{chat.SayAdoptNone, chat.SayAdoptNameIt, chat.SayHelpAgents}
)

func TestNoSentenceNamesAnAgentUnlessItIsParticularToIt(t *testing.T) {
	for say, sentence := range texts {
		if outrightName.MatchString(sentence.en+sentence.zh) != slices.Contains(aboutAllAgents, say) {
			t.Errorf("%s: use a placeholder, or move the wording to texts_particular.go: %q", say, sentence)
		}
	}
	for agent, other := range map[chat.AgentName]chat.AgentName{chat.Claude: chat.Codex, chat.Codex: chat.Claude} {
		for say := range texts {
			for _, language := range []string{"en", "zh"} {
				said := New(language, time.UTC).About(agent).Phrase(say.With())
				if strings.Contains(strings.ToLower(said), string(other)) && say != chat.SayHelpAgents {
					t.Errorf("%s says of %s: %s", say, agent, said)
				}
			}
		}
	}
}

func TestAParticularSentenceTakesTheArgumentsOfTheGeneralOne(t *testing.T) {
	for agent, particular := range particularTexts {
		for say, sentence := range particular {
			general, exists := texts[say]
			want := placeholder.FindAllString(general.en, -1)
			for _, wording := range []string{sentence.en, sentence.zh} {
				if !exists || wording == "" || !slices.Equal(placeholder.FindAllString(wording, -1), want) {
					t.Errorf("%s of %s: %q does not match %q", say, agent, wording, general.en)
				}
			}
		}
	}
}

func TestEverySentenceReadsWellOfAnyAgent(t *testing.T) {
	slip := regexp.MustCompile(`\{[A-Za-z]+\}|\b(a|No|That|[Tt]his|Which) the agent|(^|\. )the agent`)
	for say := range texts {
		for _, language := range []string{"en", "zh"} {
			if said := New(language, time.UTC).About(chat.AnyAgent).Phrase(say.With()); slip.MatchString(said) {
				t.Errorf("%s: %s", say, said)
			}
		}
	}
}

func TestAReplySpeaksOfItsAgent(t *testing.T) {
	for agent, want := range map[chat.AgentName]string{
		"":               "Stopping Claude.",
		chat.Claude:      "Stopping Claude.",
		chat.Codex:       "Stopping Codex.",
		chat.AnyAgent:    "Stopping the agent.",
		"of_a_later_day": "Stopping the agent.",
	} {
		reply := chat.Notice(chat.SayStopping).About(agent)
		for _, part := range []Part{english.Parts(reply)[0], english.Patch(reply), english.Patch(reply.Closed(chat.SayCancel.With()))} {
			if card := part.In(FormCard, false).Body.Content; !strings.Contains(card, want) {
				t.Errorf("of %q it says %s", agent, card)
			}
		}
	}
}

func TestOthersWordsAreNoPlaceholders(t *testing.T) {
	const words = "{agent} {Agent} {kind} {product}"
	reply := chat.Reply{Title: chat.Verbatim(words), Agent: chat.Codex}.AddMarkdown(words).AddCode(words).Add(chat.SayAgentSays, chat.Text(words))
	sent := english.Parts(reply)[0].In(FormText, false).Body.Content
	if strings.Count(sent, words) != 4 || strings.Count(sent, "Codex") != 1 {
		t.Errorf("it says %s", sent)
	}
}

func TestTheHelpOfCodexLeavesOutWhatItLacks(t *testing.T) {
	help := english.About(chat.Codex).Phrase(chat.SayHelpRest.With())
	if strings.Contains(help, "/rewind") || !strings.Contains(help, "/resume – go on with an earlier session\n/clear") {
		t.Error(help)
	}
}
