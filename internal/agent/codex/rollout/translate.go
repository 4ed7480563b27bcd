package rollout

import (
	"cmp"
	"fmt"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/transcript"
)

// The texts of the entries that stand for something that Codex does.
const (
	GoalText     = "Working towards the goal"
	SentBackText = "A Stop hook sent Codex back to work"
)

// Translate visits what r is among the records that any agent's path is made of: one, or a step's calls and
// then their results. fileStart is where r's file begins in its history. It reports whether visit wants more.
func (r Record) Translate(fileStart int64, visit func(transcript.Record) bool) bool {
	// Item ids come from the model's provider, and need not be unique. Ordinals repeat after a rewind, at another time.
	id := fmt.Sprintf("%d-%d", r.Time.UnixMilli(), cmp.Or(r.Ordinal, r.Offset))
	records := r.translated(id)
	for i, record := range records {
		record.Time = r.Time
		record.Offset = fileStart + r.Offset
		record.End = record.Offset
		if i == len(records)-1 {
			record.End = fileStart + r.End
		}
		if record.Kind != transcript.KindOther && record.Kind != transcript.KindBranch {
			record.ID = cmp.Or(record.ID, transcript.ID(id))
			record.Parent = transcript.Previous
		}
		wantsMore := visit(record)
		if !wantsMore {
			return false
		}
	}
	return true
}

func (r Record) translated(id string) []transcript.Record {
	var record transcript.Record
	switch r.Kind {
	case KindStep:
		return r.callsAndResults(id)
	case KindThread:
		record = transcript.Record{Kind: transcript.KindBranch}
	case KindTurnStart:
		if r.Trigger == ByGoal {
			record = transcript.Record{Kind: transcript.KindPrompt, Origin: transcript.OriginAuto, Text: GoalText}
		}
	case KindPrompt:
		record = transcript.Record{Kind: transcript.KindPrompt, Origin: transcript.OriginHuman, Text: r.taggedText()}
		if r.Client == NoteClient {
			record.Kind = transcript.KindAbsorbed // so its turn still serves the same chat message
		}
	case KindText, KindMessage, KindPlan:
		record = transcript.Record{Kind: transcript.KindReply, Text: r.Text}
	case KindShell:
		record = transcript.Record{Kind: transcript.KindCommand, Text: "!" + r.Text}
	case KindSentBack:
		record = transcript.Record{Kind: transcript.KindRejected, Text: SentBackText}
	case KindCompacted:
		record = transcript.Record{Kind: transcript.KindCompacted}
	case KindInterrupt:
		record = transcript.Record{Kind: transcript.KindInterrupt}
	case KindTurnEnd:
		if r.Failure.Code != "" {
			record = transcript.Record{Kind: transcript.KindError, Text: cmp.Or(r.Text, string(r.Failure.Code))}
		}
	default:
	}
	return []transcript.Record{record}
}

// taggedText opens a chat message with its tag, by which a stream's readers know it whatever the agent.
func (r Record) taggedText() string {
	if r.Client.Tag() == "" {
		return r.Text
	}
	return "[" + string(r.Client) + "] " + r.Text
}

func (r Record) callsAndResults(id string) []transcript.Record {
	if len(r.Calls) == 0 {
		return []transcript.Record{{}}
	}
	calls := transcript.Record{Kind: transcript.KindReply}
	results := transcript.Record{Kind: transcript.KindToolResult, ID: transcript.ID(id + "-result")}
	for i, call := range r.Calls {
		callID := fmt.Sprintf("%s-call%d", id, i+1)
		output := call.Output
		if call.Outcome == chat.CallRefused {
			output = transcript.Declined
		}
		calls.Calls = append(calls.Calls, transcript.ToolCall{ID: callID, Name: call.Tool, Input: call.Input})
		results.Results = append(results.Results, transcript.TextResult(callID, output, call.Outcome != chat.CallDone))
	}
	return []transcript.Record{calls, results}
}
