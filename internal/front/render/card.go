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
	Size    string `json:"text_size,omitempty"`
	Colour  string `json:"text_color,omitempty"`
}

// element is any component of a card; its tag says which fields apply.
type element struct {
	Tag        string       `json:"tag"`
	ID         string       `json:"element_id,omitempty"`
	Content    string       `json:"content,omitempty"`
	Text       *plainText   `json:"text,omitempty"`
	Name       string       `json:"name,omitempty"`
	Type       string       `json:"type,omitempty"`
	Width      string       `json:"width,omitempty"`
	Required   *bool        `json:"required,omitempty"`
	FlexMode   string       `json:"flex_mode,omitempty"`
	FormAction string       `json:"form_action_type,omitempty"`
	Behaviors  []behavior   `json:"behaviors,omitempty"`
	Options    []option     `json:"options,omitempty"`
	Expanded   *bool        `json:"expanded,omitempty"`
	Header     *panelHeader `json:"header,omitempty"`
	Columns    []element    `json:"columns,omitempty"`
	Elements   []element    `json:"elements,omitempty"`
}

// panelHeader is the line behind which a panel is folded.
type panelHeader struct {
	Title         *plainText `json:"title"`
	Icon          icon       `json:"icon"`
	IconPosition  string     `json:"icon_position"`
	ExpandedAngle int        `json:"icon_expanded_angle"`
}

type icon struct {
	Tag   string `json:"tag"`
	Token string `json:"token"`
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

var headerColours = map[chat.Tone]string{
	"":            "blue",
	chat.ToneAsk:  "orange",
	chat.ToneGood: "green",
	chat.ToneBad:  "red",
}

var buttonTypes = map[chat.Tone]string{
	"":            "default",
	chat.ToneAsk:  "primary",
	chat.ToneGood: "primary",
	chat.ToneBad:  "danger",
}

func newPlainText(s string) *plainText {
	return &plainText{Tag: "plain_text", Content: disableLarkTags(s)}
}

func plainElement(s string) element { return element{Tag: "div", Text: newPlainText(s)} }

func smallElement(s string) element {
	small := plainElement(s)
	small.Text.Size = "notation"
	small.Text.Colour = "grey"
	return small
}

// markdownElement takes Markdown that has been escaped.
func markdownElement(s string) element { return element{Tag: "markdown", Content: s} }

// foldedPanel hides elements behind a line with an arrow.
func foldedPanel(line string, elements ...element) element {
	const halfTurn = -180
	arrow := icon{Tag: "standard_icon", Token: "down-small-ccm_outlined"}
	header := &panelHeader{Title: newPlainText(line), Icon: arrow, IconPosition: "right", ExpandedAngle: halfTurn}
	return element{Tag: "collapsible_panel", Expanded: new(false), Header: header, Elements: elements}
}

// buttonRow sets buttons side by side, in a row that wraps on a narrow screen. If submit is set, they submit a form.
func (r *Renderer) buttonRow(buttons []chat.Button, submit bool, f filter) element {
	row := element{Tag: "column_set", FlexMode: "flow"}
	for _, b := range buttons {
		button := element{
			Tag:       "button",
			Type:      buttonTypes[b.Tone],
			Text:      newPlainText(truncate(f(r.Phrase(b.Label)), maxLabel)),
			Behaviors: []behavior{{Type: "callback", Value: callback{Card: b.Card, Choice: b.Choice}}},
		}
		if submit {
			button.Name = b.Name()
			button.FormAction = "submit"
		}
		row.Columns = append(row.Columns, element{Tag: "column", Width: "auto", Elements: []element{button}})
	}
	return row
}

// form has a labelled control for each field, and then the buttons. An option's value is its index.
func (r *Renderer) form(fields []chat.Field, buttons []chat.Button, f filter) element {
	form := element{Tag: "form", Name: "form_0"}
	for _, field := range fields {
		// Unless it is told otherwise, Lark does not submit a form with an empty multi-select.
		control := element{Tag: "input", Name: field.Name, Width: "fill", Required: new(false)}
		switch {
		case len(field.Options) > 0 && field.Multi:
			control.Tag = "multi_select_static"
		case len(field.Options) > 0:
			control.Tag = "select_static"
		}
		for i, label := range field.Options {
			shown := newPlainText(truncate(f(label), maxLabel))
			control.Options = append(control.Options, option{Text: shown, Value: strconv.Itoa(i)})
		}
		if label := r.Phrase(field.Label); label != "" {
			form.Elements = append(form.Elements, plainElement(f(label)))
		}
		form.Elements = append(form.Elements, control)
	}
	form.Elements = append(form.Elements, r.buttonRow(buttons, true, f))
	return form
}

// encode returns v as JSON. It does not escape < and &, because the request is encoded once more, which does.
func encode[T card | element | textContent](v T) string {
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(v) // Strings and structs always encode.
	return strings.TrimSuffix(b.String(), "\n")
}

// wireSize is how many bytes content takes in the request, where it is a JSON string.
func wireSize(content string) int {
	b, _ := json.Marshal(content)
	return len(b)
}

// truncate shortens s to at most limit characters, the last of which is then an ellipsis.
func truncate(s string, limit int) string {
	count := 0
	previousStart := 0
	for start := range s {
		count++
		if count > limit {
			return s[:previousStart] + "…"
		}
		previousStart = start
	}
	return s
}

func collapseSpaces(s string) string { return strings.Join(strings.Fields(s), " ") }
