package model

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const patchTool = "apply_patch"

// Patch is a reply that has Codex apply a patch, from "*** Begin Patch" to "*** End Patch".
// Codex asks first if the patch reaches outside its workspace.
func Patch(text string) Reply { return Use(patchTool, text) }

// serveResponses answers one call to the Responses API.
func serveResponses(w http.ResponseWriter, r *http.Request, id string, script Script) {
	call, err := readResponsesCall(r)
	if err != nil {
		sendResponsesError(w, Reply{Status: http.StatusBadRequest, Error: err.Error()})
		return
	}
	var reply Reply
	switch {
	case call.isForTitle():
		reply = Reply{Text: `{"title":"Scripted title"}`}
	case call.isForCompaction():
		reply = Reply{Text: "Scripted summary"}
	default:
		reply = script(call.summarise(r.Context()))
	}
	if reply.isError() {
		sendResponsesError(w, reply)
		return
	}
	sendResponsesStream(w, id, reply)
}

// sendResponsesError sends a reply that is an API error or a usage limit.
func sendResponsesError(w http.ResponseWriter, reply Reply) {
	w.Header().Set("Content-Type", "application/json")
	message := quote(cmp.Or(reply.Error, "Scripted error"))
	if reply.LimitUntil.IsZero() {
		w.WriteHeader(reply.Status)
		fmt.Fprintf(w, `{"error":{"type":"api_error","message":%s}}`, message)
		return
	}

	// A plan has a short window and a long one. The one that is not used up is half used.
	windows := []struct {
		header, limit string
		length        time.Duration
	}{
		{"X-Codex-Primary-", "five_hour", 5 * time.Hour},
		{"X-Codex-Secondary-", "seven_day", 7 * 24 * time.Hour},
	}
	for _, window := range windows {
		percent, reset := "50", time.Now().Add(window.length/2)
		if window.limit == cmp.Or(reply.Limit, "five_hour") {
			percent, reset = "100", reply.LimitUntil
		}
		w.Header().Set(window.header+"Used-Percent", percent)
		w.Header().Set(window.header+"Window-Minutes", strconv.Itoa(int(window.length.Minutes())))
		w.Header().Set(window.header+"Reset-At", strconv.FormatInt(reset.Unix(), 10))
	}
	w.WriteHeader(http.StatusTooManyRequests)
	fmt.Fprintf(w, `{"error":{"type":"usage_limit_reached","message":%s,"plan_type":"plus","resets_at":%d}}`,
		message, reply.LimitUntil.Unix())
}

// sendResponsesStream sends a reply as server-sent events.
func sendResponsesStream(w http.ResponseWriter, id string, reply Reply) {
	w.Header().Set("Content-Type", "text/event-stream")
	sendEvent(w, "response.created", `,"response":{"id":"resp_%s"}`, id)
	if reply.Thinking != "" {
		sendEvent(w, "response.output_item.done",
			`,"item":{"type":"reasoning","id":"rs_%s","summary":[{"type":"summary_text","text":%s}]}`, id, quote(reply.Thinking))
	}
	if reply.Text != "" {
		sendResponsesText(w, id, reply)
	}
	for i, call := range reply.Calls {
		sendEvent(w, "response.output_item.done", `,"item":%s`, call.responsesItem(fmt.Sprintf("call_%s_%d", id, i)))
	}
	sendEvent(w, "response.completed",
		`,"response":{"id":"resp_%s","usage":{"input_tokens":100,"output_tokens":10,"total_tokens":110}}`, id)
	finishStream(w, reply)
}

func sendResponsesText(w http.ResponseWriter, id string, reply Reply) {
	phase := "final_answer"
	if len(reply.Calls) > 0 {
		phase = "commentary"
	}
	const item = `,"item":{"type":"message","role":"assistant","id":"msg_%s","phase":%q,"content":[{"type":"output_text","text":%s}]}`
	sendEvent(w, "response.output_item.added", item, id, phase, quote(""))
	for i, piece := range reply.pieces() {
		if i > 0 {
			pauseStream(w, reply)
		}
		sendEvent(w, "response.output_text.delta", `,"item_id":"msg_%s","delta":%s`, id, quote(piece))
	}
	sendEvent(w, "response.output_item.done", item, id, phase, quote(reply.Text))
}

// responsesItem is the call as Codex takes it.
func (c Call) responsesItem(id string) string {
	switch c.Name {
	case patchTool:
		return fmt.Sprintf(`{"type":"custom_tool_call","call_id":%q,"name":%q,"input":%s}`, id, c.Name, quote(c.Input))
	case bashTool:
		c = escalatedCommand(c.Input)
	}
	namespace, name, hasNamespace := strings.Cut(c.Name, ".")
	if !hasNamespace {
		return fmt.Sprintf(`{"type":"function_call","call_id":%q,"name":%q,"arguments":%s}`, id, c.Name, quote(c.Input))
	}
	return fmt.Sprintf(`{"type":"function_call","call_id":%q,"namespace":%q,"name":%q,"arguments":%s}`,
		id, namespace, name, quote(c.Input))
}

// escalatedCommand turns the input of Claude's Bash tool into a command that Codex asks about, and then waits for.
func escalatedCommand(bashInput string) Call {
	const longestWait = 30 * time.Second // Codex allows no more
	var input struct{ Command string }
	_ = json.Unmarshal([]byte(bashInput), &input) // with bad input the command is empty
	const arguments = `{"cmd":%s,"sandbox_permissions":"require_escalated","justification":"Scripted reason","yield_time_ms":%d}`
	return Call{"exec_command", fmt.Sprintf(arguments, quote(input.Command), longestWait.Milliseconds())}
}
