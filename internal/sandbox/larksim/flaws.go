package larksim

import "regexp"

// Flaw is a way in which a tenant differs from all that is published of Lark. botmux cannot work
// well with any of them. They are there to show that its self-test would notice.
type Flaw string

// The flaws.
const (
	ForgetsUUIDs         Flaw = "forgets uuids"
	OpensNoThreads       Flaw = "takes the bot's reply in a thread for a quotation"
	ListsNoFiles         Flaw = "leaves messages with a file out of a list"
	StripsElementIDs     Flaw = "gives a card back without its element ids"
	DropsPatches         Flaw = "takes a patch, and does not show it"
	UndoesLatePatches    Flaw = "undoes every patch of a card that was ever clicked"
	IgnoresResponseCards Flaw = "does not show the card in the response to a click"
	HidesWhoClicked      Flaw = "leaves the person out of a click"
	DropsMultiSelects    Flaw = "leaves multi-selects out of a form's submit"
	HidesRoots           Flaw = "leaves root_id out of a reply's event"
)

func (w *world) has(flaw Flaw) bool { return w.opts.Flaw == flaw }

var elementIDField = regexp.MustCompile(`"element_id":"\w*",`)

// listed returns a message as a list has it, or false if a flaw leaves it out.
func (w *world) listed(m *stored, originalCards bool) (item object, isListed bool) {
	item = m.item(originalCards)
	if w.has(StripsElementIDs) {
		item["body"] = object{"content": elementIDField.ReplaceAllString(m.content(originalCards), "")}
	}
	return item, len(m.Files) == 0 || !w.has(ListsNoFiles)
}

// dropsPatchOf reports whether a flaw keeps a patch from showing.
func (w *world) dropsPatchOf(m *stored) bool {
	wasClicked := !m.clicks.answered.IsZero()
	return w.has(DropsPatches) || w.has(UndoesLatePatches) && wasClicked
}

// spoilClick takes out of a click's event what a flaw leaves out.
func (w *world) spoilClick(event object) {
	if w.has(HidesWhoClicked) {
		delete(event, "operator")
	}
	values, _ := event["action"].(object)["form_value"].(object)
	for name, value := range values {
		if _, isList := value.([]string); isList && w.has(DropsMultiSelects) {
			delete(values, name)
		}
	}
}
