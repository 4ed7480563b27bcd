package rollout

// A thread that an older Codex began stays in "legacy" history mode when it is resumed. Its rollout has
// an event of its own for each type of item, and none for a command or for a Stop hook's refusal.

// The legacy events that hold a text.
const (
	legacyPrompt = "user_message"
	legacyText   = "agent_message"
)

// legacyItems names the type of item that each legacy event stands for.
var legacyItems = map[string]string{
	legacyPrompt:        "UserMessage",
	legacyText:          "AgentMessage",
	"agent_reasoning":   "Reasoning",
	"context_compacted": "ContextCompaction",
	"patch_apply_end":   "FileChange",
}

// legacyEvent has the fields of those events.
type legacyEvent struct {
	Message         string
	Client          ClientID `json:"client_id"`
	Phase, Delivery string

	Changes        map[string]fileChange
	Status         status
	Stdout, Stderr string
}

// asItem has no type if the event is not one of them.
func (e legacyEvent) asItem(eventType string) item {
	return item{
		Type:     legacyItems[eventType],
		Client:   e.Client,
		Content:  []part{{Text: e.Message}},
		Phase:    e.Phase,
		Delivery: e.Delivery,
		Changes:  e.Changes,
		Status:   e.Status,
		Stdout:   e.Stdout,
		Stderr:   e.Stderr,
	}
}
