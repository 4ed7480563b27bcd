package chat

import (
	"cmp"
	"slices"
	"strconv"
	"time"
)

// Reply is something to show in the chat, before it has a language or a Lark form.
type Reply struct {
	Title   Phrase   `json:"title,omitzero"`
	Tone    Tone     `json:"tone,omitempty"`
	Blocks  []Block  `json:"blocks,omitempty"`
	Fields  []Field  `json:"fields,omitempty"` // with fields, the buttons submit them
	Buttons []Button `json:"buttons,omitempty"`
	// File is sent after the blocks, if there are any.
	File File `json:"file,omitzero"`
	// Machine is named at the foot of each of its cards. The front sets it, in a fleet.
	Machine string `json:"machine,omitempty"`
	// Agent is the one that its phrases speak of. A reply that was stored with none is about Claude.
	Agent AgentName `json:"agent,omitempty"`
}

// About returns r with the agent that its phrases speak of, unless it has one already.
func (r Reply) About(agent AgentName) Reply {
	r.Agent = cmp.Or(r.Agent, agent)
	return r
}

// Tone colours a reply's title.
type Tone string

// The tones. The zero value is neutral.
const (
	ToneAsk  Tone = "ask"
	ToneGood Tone = "good"
	ToneBad  Tone = "bad"
)

// Block is one paragraph of a reply. One of Phrase, Markdown and Code is set.
type Block struct {
	Phrase   Phrase `json:"phrase,omitzero"`    // shown as plain text
	Markdown string `json:"markdown,omitempty"` // the model's text
	Code     string `json:"code,omitempty"`     // shown verbatim, in a fixed-width font
	Language string `json:"language,omitempty"` // of Code

	// Fold, if set, hides the block behind a line with these words until that is tapped.
	// Neighbours with the same words share one line.
	Fold Phrase `json:"fold,omitzero"`
	// Buttons stand right below this block, as in a list with a button per row.
	Buttons []Button `json:"buttons,omitempty"`
}

// Button comes back as a Click with the same Card and Choice.
type Button struct {
	Label  Phrase `json:"label"`
	Tone   Tone   `json:"tone,omitempty"`
	Card   CardID `json:"card"`
	Choice Choice `json:"choice"`
	// Requires has lists of field names. A click counts only if one field of each list is filled in.
	Requires [][]string `json:"requires,omitempty"`
	// NeedsWhole leaves the button out of a patch that is too long to be shown whole.
	NeedsWhole bool `json:"needs_whole,omitempty"`
	// Row sets a button of Reply.Buttons apart, above the fields, of which its click then carries none.
	// Buttons with the same Row stand side by side. Those with none stand below the fields.
	Row ButtonRow `json:"row,omitempty"`
}

// ButtonRow numbers a row of buttons, from 1 at the top.
type ButtonRow int

// Field is a form's input: free text, or a choice among Options.
type Field struct {
	Name    string   `json:"name"` // letters and digits
	Label   Phrase   `json:"label"`
	Options []string `json:"options,omitempty"` // a Click has their indexes, in decimal
	Multi   bool     `json:"multi,omitempty"`
}

// A reply that is too long for cards is shown as its first OpeningSize bytes, and sent whole in a file of this name.
const (
	OpeningSize   = 2000
	ReplyFileName = "reply.md"
)

// File is a copy, in the state directory, of a file to hand over.
type File struct {
	Path  string `json:"path"`
	Name  string `json:"name"`
	Image bool   `json:"image,omitempty"`
}

// Phrase is a sentence of botmux's own, with the values that fill its gaps.
type Phrase struct {
	Say  Say   `json:"say"`
	Args []Arg `json:"args,omitempty"`
}

// Arg fills one gap of a phrase. One of the first five fields is set.
type Arg struct {
	Text   string        `json:"text,omitempty"`
	Time   time.Time     `json:"time,omitzero"`  // shown in the configured zone
	Span   time.Duration `json:"span,omitempty"` // shown as "2 h 5 min"
	Person UserID        `json:"person,omitempty"`
	Phrase Phrase        `json:"phrase,omitzero"`

	// Rings makes a mention of Person, which notifies them. Otherwise they are only named.
	Rings bool `json:"rings,omitempty"`
	// InFull shows Time with its weekday and its year.
	InFull bool `json:"in_full,omitempty"`
	// Link makes a link of Text or Phrase. It is an address of botmux's own making.
	Link string `json:"link,omitempty"`
}

// With makes a phrase of s.
func (s Say) With(args ...Arg) Phrase { return Phrase{Say: s, Args: args} }

// Text is an argument that is shown as it is.
func Text[S ~string](s S) Arg { return Arg{Text: string(s)} }

// Verbatim is a phrase of someone else's words.
func Verbatim(s string) Phrase { return SayVerbatim.With(Text(s)) }

// Notice is a reply of one phrase.
func Notice(s Say, args ...Arg) Reply { return Reply{Blocks: []Block{{Phrase: s.With(args...)}}} }

// Add returns r with one more phrase.
func (r Reply) Add(s Say, args ...Arg) Reply {
	r.Blocks = append(slices.Clip(r.Blocks), Block{Phrase: s.With(args...)})
	return r
}

// AddCode returns r with a block of verbatim text, unless that is empty.
func (r Reply) AddCode(code string) Reply {
	if code != "" {
		r.Blocks = append(slices.Clip(r.Blocks), Block{Code: code})
	}
	return r
}

// AddMarkdown returns r with a block of the model's text, unless that is empty.
func (r Reply) AddMarkdown(text string) Reply {
	if text != "" {
		r.Blocks = append(slices.Clip(r.Blocks), Block{Markdown: text})
	}
	return r
}

// AddFolded returns r with blocks that are hidden behind one line.
func (r Reply) AddFolded(line Phrase, blocks ...Block) Reply {
	r.Blocks = slices.Clip(r.Blocks)
	for _, block := range blocks {
		block.Fold = line
		r.Blocks = append(r.Blocks, block)
	}
	return r
}

// Series is an argument that joins one or more others with the commas of the reader's language.
func Series(args ...Arg) Arg {
	if len(args) == 1 {
		return args[0]
	}
	return Arg{Phrase: SaySeries.With(args[0], Series(args[1:]...))}
}

// Lines is a phrase of one or more others, each on a line of its own.
func Lines(phrases ...Phrase) Phrase {
	if len(phrases) == 1 {
		return phrases[0]
	}
	half := len(phrases) / 2
	return SayLines.With(Arg{Phrase: Lines(phrases[:half]...)}, Arg{Phrase: Lines(phrases[half:]...)})
}

// AddPhrase is Add for a phrase that has its arguments.
func (r Reply) AddPhrase(phrase Phrase) Reply { return r.Add(phrase.Say, phrase.Args...) }

// Span is an argument that shows a length of time, of a second at least.
func Span(d time.Duration) Arg { return Arg{Span: max(d.Round(time.Second), time.Second)} }

// Age is a Span in its largest unit alone.
func Age(d time.Duration) Arg {
	for _, unit := range []time.Duration{24 * time.Hour, time.Hour, time.Minute} {
		if d >= unit {
			return Span(d.Truncate(unit))
		}
	}
	return Span(d)
}

// Number is an argument in decimal.
func Number[N int | int64](n N) Arg { return Text(strconv.FormatInt(int64(n), 10)) }
