// Package render turns a chat.Reply into the bodies that Lark takes, in English
// or Chinese. Text is divided to fit Lark's limits, and none that it is given can
// notify anyone or alter a card. It does no I/O, and the same reply always gives
// the same bodies, so that a restart can go on from the part where it stopped.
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
}

// New returns a Renderer for the language "en" or "zh".
func New(language string, zone *time.Location) *Renderer {
	return &Renderer{chinese: language == "zh", zone: zone}
}

// Phrase returns p as plain text. A person appears as their id.
func (r *Renderer) Phrase(p chat.Phrase) string {
	return r.spell(p, asIs, func(id chat.UserID) string { return string(id) })
}

func asIs(s string) string { return s }

var gap = regexp.MustCompile(`\{([1-9][0-9]?)\}`)

// spell fills the gaps of p in one pass, writing its words and its people as told.
func (r *Renderer) spell(p chat.Phrase, words func(string) string, person func(chat.UserID) string) string {
	args := make([]string, len(p.Args))
	for i, a := range p.Args {
		switch {
		case a.Person != "":
			args[i] = person(a.Person)
		case a.Phrase.Say != "":
			args[i] = r.spell(a.Phrase, words, person)
		case !a.Time.IsZero():
			args[i] = words(a.Time.In(r.zone).Format(r.pick(timeLayout)))
		case a.Span != 0:
			args[i] = words(r.span(a.Span))
		default:
			args[i] = words(a.Text)
		}
	}
	t, known := texts[p.Say]
	switch {
	case p.Say == chat.SayVerbatim:
		return strings.Join(args, "")
	case !known: // stored by a newer release
		return strings.Join(append([]string{words(string(p.Say))}, args...), " ")
	}
	return fill(words(r.pick(t)), args...)
}

// fill leaves a gap empty if it has no argument.
func fill(sentence string, args ...string) string {
	return gap.ReplaceAllStringFunc(sentence, func(g string) string {
		if n, _ := strconv.Atoi(g[1 : len(g)-1]); n <= len(args) {
			return args[n-1]
		}
		return ""
	})
}

func (r *Renderer) pick(t text) string {
	if r.chinese {
		return t.zh
	}
	return t.en
}

// span gives d in its largest unit and the one below that.
func (r *Renderer) span(d time.Duration) string {
	d = max(d, 0).Round(time.Second)
	var shown []string
	for _, u := range units {
		n := d / u.size
		d -= n * u.size
		second := len(shown) > 0
		if n > 0 || !second && u.size == time.Second {
			shown = append(shown, strconv.Itoa(int(n))+" "+r.pick(u.name))
		}
		if second {
			break
		}
	}
	return strings.Join(shown, " ")
}
