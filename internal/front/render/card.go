package render

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/botmux/botmux/internal/chat"
)

// card is Lark's card JSON 2.0.
type card struct {
	Schema string `json:"schema"`
	Config struct {
		UpdateMulti bool `json:"update_multi"` // without it a card cannot be patched
		Summary     struct {
			Content string `json:"content"`
		} `json:"summary"`
	} `json:"config"`
	Header *header `json:"header,omitempty"`
	Body   struct {
		Elements []element `json:"elements"`
	} `json:"body"`
}

type header struct {
	Template string     `json:"template"`
	Title    *plainText `json:"title"`
}

type plainText struct {
	Tag     string `json:"tag"`
	Content string `json:"content"`
}

// element is any component of a card; its tag says which fields apply.
type element struct {
	Tag        string     `json:"tag"`
	Content    string     `json:"content,omitempty"`
	Text       *plainText `json:"text,omitempty"`
	Name       string     `json:"name,omitempty"`
	Type       string     `json:"type,omitempty"`
	Width      string     `json:"width,omitempty"`
	FlexMode   string     `json:"flex_mode,omitempty"`
	FormAction string     `json:"form_action_type,omitempty"`
	Behaviors  []behavior `json:"behaviors,omitempty"`
	Options    []option   `json:"options,omitempty"`
	Columns    []element  `json:"columns,omitempty"`
	Elements   []element  `json:"elements,omitempty"`
}

type behavior struct {
	Type  string   `json:"type"`
	Value callback `json:"value"`
}

type callback struct {
	Card   chat.CardID `json:"card"`
	Choice chat.Choice `json:"choice"`
}

type option struct {
	Text  *plainText `json:"text"`
	Value string     `json:"value"`
}

type textContent struct {
	Text string `json:"text"`
}

var (
	headerColours = map[chat.Tone]string{"": "blue", chat.ToneAsk: "orange", chat.ToneGood: "green", chat.ToneBad: "red"}
	buttonTypes   = map[chat.Tone]string{"": "default", chat.ToneAsk: "primary", chat.ToneGood: "primary", chat.ToneBad: "danger"}
)

// filter is applied to all the text of a body: asIs, or mask.
type filter func(string) string

func plain(s string) *plainText { return &plainText{Tag: "plain_text", Content: defuse(s)} }

func div(s string) element { return element{Tag: "div", Text: plain(s)} }

func markdown(s string) element { return element{Tag: "markdown", Content: s} }

// buttonRow sets buttons side by side; the row wraps on a narrow screen.
func (r *Renderer) buttonRow(buttons []chat.Button, submit bool, f filter) element {
	row := element{Tag: "column_set", FlexMode: "flow"}
	for i, b := range buttons {
		button := element{
			Tag:       "button",
			Type:      buttonTypes[b.Tone],
			Text:      plain(clip(f(r.Phrase(b.Label)), maxLabel)),
			Behaviors: []behavior{{Type: "callback", Value: callback{b.Card, b.Choice}}},
		}
		if submit { // the underscore keeps the name apart from every field's
			button.Name, button.FormAction = "submit_"+strconv.Itoa(i), "submit"
		}
		row.Columns = append(row.Columns, element{Tag: "column", Width: "auto", Elements: []element{button}})
	}
	return row
}

func (r *Renderer) form(fields []chat.Field, buttons []chat.Button, f filter) element {
	form := element{Tag: "form", Name: "form_0"}
	for _, field := range fields {
		control := element{Tag: "input", Name: field.Name, Width: "fill"}
		switch {
		case len(field.Options) > 0 && field.Multi:
			control.Tag = "multi_select_static"
		case len(field.Options) > 0:
			control.Tag = "select_static"
		}
		for i, o := range field.Options {
			control.Options = append(control.Options, option{plain(clip(f(o), maxLabel)), strconv.Itoa(i)})
		}
		if label := r.Phrase(field.Label); label != "" {
			form.Elements = append(form.Elements, div(f(label)))
		}
		form.Elements = append(form.Elements, control)
	}
	form.Elements = append(form.Elements, r.buttonRow(buttons, true, f))
	return form
}

// encode leaves < and & alone: the request is encoded once more, which escapes them.
func encode[T card | element | textContent](v T) string {
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(v) // strings and structs always encode
	return strings.TrimSuffix(b.String(), "\n")
}

// wireSize is how many bytes content takes in the request, where it is a JSON string.
func wireSize(content string) int {
	b, _ := json.Marshal(content)
	return len(b)
}

// clip shortens s to at most n characters.
func clip(s string, n int) string {
	count, last := 0, 0
	for i := range s {
		if count++; count > n {
			return s[:last] + "…"
		}
		last = i
	}
	return s
}

// Same reports whether a message read back from Lark shows what was sent. Lark
// may reorder a card's JSON and add to it, and it gives each upload a new key.
func Same(sent, seen chat.Body) bool { return sent.Type == seen.Type && shown(sent) == shown(seen) }

func shown(b chat.Body) string {
	var content struct {
		card
		textContent
	}
	_ = json.Unmarshal([]byte(b.Content), &content) // a field of another shape is skipped, the rest is read
	words := []string{content.Text, content.Config.Summary.Content}
	for _, e := range content.Body.Elements {
		words = append(words, e.Content)
		if e.Text != nil {
			words = append(words, e.Text.Content)
		}
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}
