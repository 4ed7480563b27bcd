package approval

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/botmux/botmux/internal/agent/claude/hook"
	"github.com/botmux/botmux/internal/chat"
)

type question struct {
	Question    string
	MultiSelect bool
	Options     []struct{ Label, Description string }
}

func questionsOf(h hook.Call) []question {
	var in struct{ Questions []question }
	if h.Tool != askTool || json.Unmarshal(h.Input, &in) != nil || len(in.Questions) == 0 {
		return nil
	}
	return in.Questions
}

func pickField(i int) string { return "pick" + strconv.Itoa(i) }
func ownField(i int) string  { return "own" + strconv.Itoa(i) }

// One question with one answer takes a single tap. Anything more is a form.
func isOneTap(questions []question) bool { return len(questions) == 1 && !questions[0].MultiSelect }

func questionCard(questions []question) chat.Reply {
	r := chat.Reply{Title: chat.SayAskQuestion.With(), Tone: chat.ToneAsk, Buttons: []chat.Button{button(chat.SaySend, "", submit)}}
	for i, q := range questions {
		block, lines := chat.Block{}, []string{q.Question}
		pick := chat.Field{Name: pickField(i), Label: chat.Verbatim(q.Question), Multi: q.MultiSelect}
		for j, o := range q.Options {
			lines = append(lines, strings.TrimSuffix("• "+o.Label+": "+o.Description, ": "))
			pick.Options = append(pick.Options, o.Label)
			block.Buttons = append(block.Buttons, chat.Button{Label: chat.Verbatim(o.Label), Choice: chat.Choice(strconv.Itoa(j))})
		}
		if !isOneTap(questions) {
			block.Buttons, r.Fields = nil, append(r.Fields, pick)
		}
		block.Phrase = chat.Verbatim(strings.Join(lines, "\n"))
		r.Blocks = append(r.Blocks, block)
		r.Fields = append(r.Fields, chat.Field{Name: ownField(i), Label: chat.SayOwnAnswer.With()})
	}
	return r
}

func answer(h hook.Call, questions []question, click chat.Click) (hook.Decision, string) {
	answers := map[string]string{}
	var said []string
	for i, q := range questions {
		picks, own := click.Fields[pickField(i)], field(click, ownField(i))
		if click.Choice != submit {
			picks, own = []string{string(click.Choice)}, ""
		}
		var parts []string
		for _, pick := range picks {
			if j, err := strconv.Atoi(pick); err == nil && j >= 0 && j < len(q.Options) {
				parts = append(parts, q.Options[j].Label)
			}
		}
		if own != "" {
			parts = append(parts, own)
		}
		if parts == nil {
			return hook.Decision{}, ""
		}
		answers[q.Question] = strings.Join(parts, ", ")
		if click.Choice == submit {
			said = append(said, answers[q.Question])
		}
	}
	in := parseInput(h.Input)
	in["answers"], _ = json.Marshal(answers) // strings always encode
	return hook.Decision{Behavior: hook.Allow, Input: json.RawMessage(in.String())}, strings.Join(said, "; ")
}
