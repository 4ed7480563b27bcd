package larksim

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"

	"github.com/botmux/botmux/internal/chat"
)

// Lark's limits on a card.
const (
	maxElements         = 200
	maxNesting          = 5
	maxTablesPerElement = 4
	maxTablesPerCard    = 5
)

var elementID = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]{0,19}$`)

// cardJSON is a card of schema 2.0.
type cardJSON struct {
	Schema string `json:"schema"`
	Config struct {
		UpdateMulti any `json:"update_multi"` // true, false or absent, and Lark treats each differently
	} `json:"config"`
	Header cardHeader `json:"header"`
	Body   struct {
		Elements elementList `json:"elements"`
	} `json:"body"`
}

func decodeCard(content string) cardJSON {
	var card cardJSON
	decode([]byte(content), &card)
	return card
}

func (c cardJSON) canBePatched() bool { return c.Config.UpdateMulti == true }

type cardHeader struct {
	Title    elementList `json:"title"`
	Subtitle elementList `json:"subtitle"`
}

// cardElement is any component of a card. Its Tag says which of the other fields apply.
type cardElement struct {
	Tag        string     `json:"tag"`
	ID         *string    `json:"element_id"`
	Name       string     `json:"name"`
	Content    string     `json:"content"`
	ImageKey   string     `json:"img_key"`
	UserID     string     `json:"user_id"`
	FormAction string     `json:"form_action_type"`
	Required   *bool      `json:"required"`
	Behaviors  []behavior `json:"behaviors"`

	Header      cardHeader  `json:"header"`
	Text        elementList `json:"text"`
	Label       elementList `json:"label"`
	Placeholder elementList `json:"placeholder"`
	Options     elementList `json:"options"`
	Columns     elementList `json:"columns"`
	Elements    elementList `json:"elements"`
}

// isRequired reports whether a form can be submitted only with this control filled in.
func (e cardElement) isRequired() bool {
	if e.Required == nil {
		return e.Tag == "multi_select_static"
	}
	return *e.Required
}

// behavior is something that a button does when it is pressed.
type behavior struct {
	Type  string          `json:"type"`
	Value json.RawMessage `json:"value"`
}

// elementList is an array of elements, or a single element.
type elementList []cardElement

func (l *elementList) UnmarshalJSON(data []byte) error {
	var elements []cardElement
	switch {
	case bytes.HasPrefix(data, []byte("[")):
		decode(data, &elements)
	case string(data) != "null":
		elements = make([]cardElement, 1)
		decode(data, &elements[0])
	}
	*l = elements
	return nil
}

// button is a Button with what its callback needs.
type button struct {
	shown Button
	name  string
	value json.RawMessage
	form  form // set if it submits one
}

// form has a form's controls, by their names.
type form map[string]cardElement

// checkCard checks a card of schema 2.0, the only one that botmux sends.
func (in *inspection) checkCard(card cardJSON) {
	if card.Schema != "2.0" {
		in.refuseCard(cardMalformed, "only schema 2.0 is simulated")
	}
	if card.Config.UpdateMulti == false {
		in.refuseCard(cardNotShared, "update_multi is false")
	}
	in.checkElements(card.Header.Title, 0, nil)
	in.checkElements(card.Header.Subtitle, 0, nil)
	in.checkElements(card.Body.Elements, 0, nil)
	if in.elements > maxElements {
		in.refuseCard(cardOverLimit, "element exceeds the limit")
	}
	if in.tables > maxTablesPerCard {
		in.refuseCard(cardOverLimit, "card table number over limit")
	}
}

// checkElements checks elements that are inside depth containers. Outside a form, inForm is nil.
func (in *inspection) checkElements(elements elementList, depth int, inForm form) {
	if depth > maxNesting {
		in.refuseCard(cardOverLimit, "containers are nested too deep")
		return
	}
	for _, e := range elements {
		in.checkElement(e, depth, inForm)
	}
}

func (in *inspection) checkElement(e cardElement, depth int, inForm form) {
	in.elements++
	if e.ID != nil {
		in.checkID(*e.ID)
	}
	if depth > 0 && (e.Tag == "form" || e.Tag == "table") {
		in.refuseCard(cardMalformed, e.Tag+" must be at the top level")
	}
	switch e.Tag {
	case "plain_text":
		in.lines = append(in.lines, e.Content)
	case "markdown", "lark_md":
		in.checkMarkdown(e.Content)
	case "div":
		in.checkElements(e.Text, depth, inForm)
	case "hr":
	case "img":
		in.checkImage(e.ImageKey)
	case "person":
		in.checkMarkdown("<person id=" + e.UserID + "></person>")
	case "table":
		in.tables++
	case "column_set":
		in.checkElements(e.Columns, depth, inForm)
	case "column", "collapsible_panel", "interactive_container":
		in.checkElements(e.Header.Title, depth, inForm)
		in.checkElements(e.Elements, depth+1, inForm)
	case "form":
		in.checkForm(e, depth)
	case "button", "input", "select_static", "multi_select_static":
		in.checkControl(e, inForm)
	case "action", "note":
		in.refuseCard(cardObsoleteTag, "cards of schema V2 no longer support this capability; unsupported tag "+e.Tag)
	default:
		in.refuseCard(cardMalformed, "not support tag: "+e.Tag)
	}
}

func (in *inspection) checkForm(e cardElement, depth int) {
	in.checkName(e.Name)
	buttonsBefore := len(in.buttons)
	in.checkElements(e.Elements, depth+1, form{})
	submits := func(b button) bool { return b.form != nil }
	if !slices.ContainsFunc(in.buttons[buttonsBefore:], submits) {
		in.refuseCard(cardNoSubmitButton, "there is no submit button in the form container")
	}
}

func (in *inspection) checkControl(e cardElement, inForm form) {
	if inForm != nil {
		in.checkName(e.Name)
	} else if e.Tag == "multi_select_static" {
		in.refuseCard(cardMalformed, e.Tag+" must be inside a form")
	}
	in.checkElements(e.Label, 0, nil)
	in.elements += len(e.Text) + len(e.Placeholder) + len(e.Options)
	switch {
	case e.Tag == "button":
		in.buttons = append(in.buttons, newButton(e, inForm))
	case inForm != nil:
		inForm[e.Name] = e
	}
}

// buttonValue is what botmux puts on a button, to be sent back when it is pressed.
type buttonValue struct {
	Card   chat.CardID `json:"card"`
	Choice chat.Choice `json:"choice"`
}

func newButton(e cardElement, inForm form) button {
	b := button{name: e.Name}
	for _, behavior := range e.Behaviors {
		if behavior.Type == "callback" {
			b.value = behavior.Value
			break
		}
	}
	var value buttonValue
	decode(b.value, &value)
	b.shown = Button{Card: value.Card, Choice: value.Choice}
	if len(e.Text) > 0 {
		b.shown.Label = e.Text[0].Content
	}
	if e.FormAction == "submit" {
		b.form = inForm
	}
	return b
}

func (in *inspection) checkID(id string) {
	if !elementID.MatchString(id) || in.usedIDs[id] {
		in.refuseCard(cardBadElementID, "element_id is invalid or used twice")
	}
	in.usedIDs[id] = true
}

func (in *inspection) checkName(name string) {
	if name == "" || in.usedNames[name] {
		in.refuseCard(cardBadName, "a form and each of its controls need a name of their own")
	}
	in.usedNames[name] = true
}
