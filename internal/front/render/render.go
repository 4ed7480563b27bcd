// Package render turns a chat.Reply into the bodies that Lark takes, in English
// or Chinese. Text is divided to fit Lark's limits, and is escaped so that it cannot
// notify anyone or alter a card. The package does no I/O, and the same reply always
// gives the same bodies, so that a restart can go on from the part where it stopped.
//
// A reply is first taken apart into pieces, each of which becomes one element of a
// card. The pieces are then packed into parts, each of which becomes one message.
package render

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/botmux/botmux/internal/chat"
)

// Renderer renders in one language and one time zone. It is safe for concurrent use.
type Renderer struct {
	chinese bool
	zone    *time.Location
	agent   chat.AgentName
}

// New returns a Renderer for the language "en" or "zh". It speaks of Claude in a reply that names no agent.
func New(language string, zone *time.Location) *Renderer {
	return &Renderer{chinese: language == "zh", zone: zone, agent: chat.Claude}
}

// Phrase returns p as plain text. A person appears as their id.
func (r *Renderer) Phrase(p chat.Phrase) string {
	return r.formatPhrase(p, unchanged, func(_ chat.Arg, text string) string { return text })
}

// filter rewrites text before it is shown. It is usually unchanged or mask.
type filter func(string) string

func unchanged(s string) string { return s }

// formatPhrase translates p and fills in its arguments. All text goes through filterText exactly
// once. People and links then go through markUp.
func (r *Renderer) formatPhrase(p chat.Phrase, filterText filter, markUp func(arg chat.Arg, text string) string) string {
	args := make([]string, len(p.Args))
	for i, arg := range p.Args {
		switch {
		case arg.Link != "" && arg.Phrase.Say != "":
			args[i] = markUp(arg, filterText(r.Phrase(arg.Phrase)))
		case arg.Person != "", arg.Link != "":
			args[i] = markUp(arg, filterText(string(arg.Person)+arg.Text))
		case arg.Phrase.Say != "":
			args[i] = r.formatPhrase(arg.Phrase, filterText, markUp)
		case !arg.Time.IsZero():
			args[i] = filterText(r.formatTime(arg.Time.In(r.zone), arg.InFull))
		case arg.Span != 0:
			args[i] = filterText(r.formatDuration(arg.Span))
		default:
			args[i] = filterText(arg.Text)
		}
	}
	if p.Say == chat.SayVerbatim {
		return strings.Join(args, "")
	}
	sentence, known := r.sentence(p.Say)
	if !known {
		// A newer release stored this phrase. Its key and its arguments are better than nothing.
		words := append([]string{filterText(string(p.Say))}, args...)
		return strings.Join(words, " ")
	}
	return fill(filterText(r.translate(sentence)), args...)
}

// placeholder matches {1} to {99} in a sentence.
var placeholder = regexp.MustCompile(`\{([1-9][0-9]?)\}`)

// fill replaces each placeholder with its argument, or with nothing if it has none.
// It makes a single pass, so a placeholder inside an argument stays as it is.
func fill(sentence string, args ...string) string {
	return placeholder.ReplaceAllStringFunc(sentence, func(match string) string {
		n, _ := strconv.Atoi(strings.Trim(match, "{}")) // The pattern admits only numbers.
		if n > len(args) {
			return ""
		}
		return args[n-1]
	})
}

// translate returns t in the Renderer's language, with its agent named.
func (r *Renderer) translate(t text) string { return r.nameAgent(r.inLanguage(t)) }

func (r *Renderer) inLanguage(t text) string {
	if r.chinese {
		return t.zh
	}
	return t.en
}

func (r *Renderer) formatTime(t time.Time, inFull bool) string {
	if !inFull {
		return t.Format(r.translate(timeLayout))
	}
	weekday := chineseWeekdays[t.Weekday()]
	return t.Format(fill(r.translate(fullTimeLayout), weekday))
}

// formatDuration writes d in its largest unit and the one below that, such as "2 h 5 min".
func (r *Renderer) formatDuration(d time.Duration) string {
	d = max(d, 0).Round(time.Second)
	var shown []string
	for _, unit := range durationUnits {
		count := d / unit.size
		d -= count * unit.size
		isLastToShow := len(shown) > 0
		isLastChance := len(shown) == 0 && unit.size == time.Second // A duration of zero is "0 s".
		if count > 0 || isLastChance {
			shown = append(shown, strconv.Itoa(int(count))+" "+r.translate(unit.name))
		}
		if isLastToShow {
			break
		}
	}
	return strings.Join(shown, " ")
}
