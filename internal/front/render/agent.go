package render

import (
	"cmp"
	"strings"

	"github.com/botmux/botmux/internal/chat"
)

// agentNames are the words for which the placeholders of a sentence stand.
type agentNames struct {
	// name is {agent}, and opening is {Agent}, which starts a sentence.
	name, opening text
	// kind is {kind}, which follows a word such as "that" or "no".
	kind text
	// product is {product}, which is what a person installs.
	product text
}

func properNames(agent chat.AgentName, product string) agentNames {
	title := text{agent.Title(), agent.Title()}
	return agentNames{name: title, opening: title, kind: title, product: text{product, product}}
}

var namesOfAgents = map[chat.AgentName]agentNames{
	chat.Claude: properNames(chat.Claude, "Claude Code"),
	chat.Codex:  properNames(chat.Codex, "Codex"),
	chat.AnyAgent: {
		name:    text{"the agent", "Agent"},
		opening: text{"The agent", "Agent"},
		kind:    text{"agent", "Agent"},
		product: text{"Claude Code or Codex", "Claude Code 或 Codex"},
	},
}

// About returns a Renderer whose sentences speak of an agent, or of r's own if that is empty.
// An unknown agent is from a newer release, and is spoken of as any.
func (r *Renderer) About(agent chat.AgentName) *Renderer {
	about := *r
	about.agent = cmp.Or(agent, r.agent)
	if _, isKnown := namesOfAgents[about.agent]; !isKnown {
		about.agent = chat.AnyAgent
	}
	return &about
}

// PhraseAbout is Phrase for one that is taken out of a reply about an agent.
func (r *Renderer) PhraseAbout(agent chat.AgentName, p chat.Phrase) string {
	return r.About(agent).Phrase(p)
}

// sentence returns the wording that is true of the Renderer's agent.
func (r *Renderer) sentence(say chat.Say) (wording text, isKnown bool) {
	if particular, hasOne := particularTexts[r.agent][say]; hasOne {
		return particular, true
	}
	wording, isKnown = texts[say]
	return wording, isKnown
}

// nameAgent fills the agent's names into one of botmux's own sentences, before that has its arguments.
func (r *Renderer) nameAgent(sentence string) string {
	names := namesOfAgents[r.agent]
	sentence = strings.ReplaceAll(sentence, "{agent}", r.inLanguage(names.name))
	sentence = strings.ReplaceAll(sentence, "{Agent}", r.inLanguage(names.opening))
	sentence = strings.ReplaceAll(sentence, "{kind}", r.inLanguage(names.kind))
	return strings.ReplaceAll(sentence, "{product}", r.inLanguage(names.product))
}
