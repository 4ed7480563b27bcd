package codex

import (
	"strings"
	"unicode"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/codex/appserver"
	"github.com/botmux/botmux/internal/agent/codex/rollout"
)

// liveTurn is what the protocol tells of a running turn before the rollout does. It is zero between turns.
type liveTurn struct {
	id    rollout.TurnID
	todos []agent.Todo
	// current is the text or the step that has started last, until it ends. written is that text so far.
	current appserver.Item
	written []byte
	// lead is the text that the model wrote just before its current step.
	lead string
	// patches are those under way. A request to approve one does not repeat it.
	patches map[rollout.ItemID][]appserver.Change
}

func (t *liveTurn) begin(turn appserver.Turn) {
	if t.id == turn.ID {
		return
	}
	*t = liveTurn{id: turn.ID}
	for _, item := range turn.Items {
		t.start(item)
		if item.Status != "inProgress" {
			t.complete(item)
		}
	}
}

func (t *liveTurn) apply(m appserver.Message) {
	switch m.Method {
	case appserver.TurnStarted:
		t.begin(m.Turn)
	case appserver.ItemStarted:
		t.start(m.Item)
	case appserver.ItemCompleted:
		t.complete(m.Item)
	case appserver.TextAdded:
		if m.ItemID == t.current.ID {
			t.written = append(t.written, m.Delta...)
		}
	case appserver.TodosUpdated:
		t.todos = todosOf(m.Plan)
	default:
	}
}

func (t *liveTurn) start(item appserver.Item) {
	t.current = item
	t.written = nil
	if item.Type != appserver.ItemPatch {
		return
	}
	if t.patches == nil {
		t.patches = map[rollout.ItemID][]appserver.Change{}
	}
	t.patches[item.ID] = item.Changes
}

func (t *liveTurn) complete(item appserver.Item) {
	delete(t.patches, item.ID)
	if item.ID == t.current.ID {
		t.current = appserver.Item{}
		t.written = nil
	}
	t.lead = ""
	if item.Type == appserver.ItemText && item.Delivery == "" {
		t.lead = item.Text
	}
}

var todoStates = map[string]agent.TodoState{"inProgress": agent.TodoActive, "completed": agent.TodoDone}

func todosOf(plan []appserver.Todo) []agent.Todo {
	var todos []agent.Todo
	for _, todo := range plan {
		todos = append(todos, agent.Todo{Text: todo.Step, State: todoStates[todo.Status]})
	}
	return todos
}

// addTo returns the work that the rollout shows, with what is under way.
func (t liveTurn) addTo(work agent.Work, directory string) agent.Work {
	work.Todos = append(work.Todos, t.todos...)
	if step := describeStep(t.current, directory); step != "" {
		work.Steps++
		work.Step = step
	}
	// The last word may be half a secret, which no mask would know.
	words := strings.TrimRightFunc(string(t.written), mayBeInSecret)
	if words != "" {
		work.Words = agent.Words{Text: words, Growing: string(t.current.ID)}
	}
	return work
}

func mayBeInSecret(r rune) bool { return r < unicode.MaxASCII && !unicode.IsSpace(r) }

// describeStep is empty for an item that is no step.
func describeStep(item appserver.Item, directory string) string {
	switch item.Type {
	case appserver.ItemCommand:
		return "Run " + withoutShell(item.Command)
	case appserver.ItemPatch:
		return "Edit " + namesOf(item.Changes, directory)
	case appserver.ItemTool:
		return item.Server + " " + item.Tool
	default:
		return ""
	}
}
