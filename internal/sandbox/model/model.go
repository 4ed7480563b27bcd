// Package model is a scripted stand-in for the Messages API and the Responses API, which
// the real Claude Code and Codex talk to over loopback in tests and in the demo. One script serves both.
package model

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
)

// Script decides the reply to each request of a conversation. It may block.
type Script func(Request) Reply

// Reply is one message of the model, or an API error if Status or LimitUntil is set.
type Reply struct {
	Thinking string
	Text     string
	Calls    []Call
	// LinePause is how long the model takes over each line of Text.
	LinePause time.Duration

	Status int
	// Error is the text of an API error, if it is not the usual one.
	Error string
	// LimitUntil makes it a usage limit of the type Limit: five_hour or seven_day.
	LimitUntil time.Time
	Limit      string

	// Sent is called once the last byte is out.
	Sent func()
}

func (r Reply) isError() bool { return r.Status != 0 || !r.LimitUntil.IsZero() }

func (r Reply) pieces() []string {
	if r.LinePause == 0 {
		return []string{r.Text}
	}
	return slices.Collect(strings.Lines(r.Text))
}

// Call asks the agent to run a tool. Input is JSON, but for a Patch.
// A tool of Codex's that is in a namespace is named with it, as in "collaboration.spawn_agent".
type Call struct{ Name, Input string }

// Use is a reply that calls one tool.
func Use(tool, input string) Reply { return Reply{Calls: []Call{{tool, input}}} }

const bashTool = "Bash"

// Bash is a reply that runs one command. Codex always asks first.
func Bash(command string) Reply { return Use(bashTool, fmt.Sprintf(`{"command":%s}`, quote(command))) }

// Handler serves both APIs by the script.
func Handler(script Script) http.Handler {
	var serial atomic.Int64
	nextID := func() string { return fmt.Sprintf("%d_%d", time.Now().UnixNano(), serial.Add(1)) }
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/responses", func(w http.ResponseWriter, r *http.Request) {
		serveResponses(w, r, nextID(), script)
	})
	mux.HandleFunc("POST /v1/messages", func(w http.ResponseWriter, r *http.Request) {
		var body request
		if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
			sendError(w, Reply{Status: http.StatusBadRequest})
			return
		}
		// A request without tools is one of Claude Code's own, such as for a title. The script does not see it.
		reply := Reply{Text: "Scripted title"}
		if len(body.Tools) > 0 {
			reply = script(body.summarise(r.Context()))
		}
		id := nextID()
		switch {
		case reply.isError():
			sendError(w, reply)
		case body.Stream:
			sendStream(w, id, body.Model, reply)
		default:
			sendWhole(w, id, body.Model, reply)
		}
	})
	mux.HandleFunc("POST /v1/messages/count_tokens", func(w http.ResponseWriter, r *http.Request) {
		const bytesPerToken = 4
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"input_tokens":%d}`, max(r.ContentLength/bytesPerToken, 1))
	})
	return mux
}

const usage = `"usage":{"input_tokens":100,"output_tokens":10}`

// quote returns s as a JSON string.
func quote(s string) []byte {
	quoted, _ := json.Marshal(s) // strings always encode
	return quoted
}

// sendWhole sends a reply's text as one JSON message.
func sendWhole(w http.ResponseWriter, id, model string, reply Reply) {
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{"id":"msg_%s","type":"message","role":"assistant","model":%s,`+
		`"content":[{"type":"text","text":%s}],"stop_reason":"end_turn",%s}`,
		id, quote(model), quote(reply.Text), usage)
}

// sendError sends a reply that is an API error or a usage limit.
func sendError(w http.ResponseWriter, reply Reply) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Should-Retry", "false")
	kind := "api_error"
	if !reply.LimitUntil.IsZero() {
		reply.Status = http.StatusTooManyRequests
		const prefix = "Anthropic-Ratelimit-Unified-"
		w.Header().Set(prefix+"Status", "rejected")
		w.Header().Set(prefix+"Overage-Status", "rejected")
		w.Header().Set(prefix+"Reset", strconv.FormatInt(reply.LimitUntil.Unix(), 10))
		w.Header().Set(prefix+"Representative-Claim", reply.Limit)
	}
	if reply.Status == http.StatusTooManyRequests {
		kind = "rate_limit_error"
	}
	w.WriteHeader(reply.Status)
	fmt.Fprintf(w, `{"type":"error","error":{"type":%q,"message":%s}}`, kind, quote(cmp.Or(reply.Error, "Scripted error")))
}

// sendStream sends a reply as server-sent events. Each block is in one piece, unless the reply has a LinePause.
func sendStream(w http.ResponseWriter, id, model string, reply Reply) {
	w.Header().Set("Content-Type", "text/event-stream")
	index := 0
	block := func(start, kind, field string, pieces ...string) {
		sendEvent(w, "content_block_start", `,"index":%d,"content_block":%s`, index, start)
		for i, piece := range pieces {
			if i > 0 {
				pauseStream(w, reply)
			}
			sendEvent(w, "content_block_delta", `,"index":%d,"delta":{"type":%q,%q:%s}`, index, kind, field, quote(piece))
		}
		sendEvent(w, "content_block_stop", `,"index":%d`, index)
		index++
	}

	sendEvent(w, "message_start",
		`,"message":{"id":"msg_%s","type":"message","role":"assistant","model":%s,"content":[],%s}`,
		id, quote(model), usage)
	if reply.Thinking != "" {
		block(`{"type":"thinking","thinking":"","signature":"scripted"}`, "thinking_delta", "thinking", reply.Thinking)
	}
	if reply.Text != "" {
		block(`{"type":"text","text":""}`, "text_delta", "text", reply.pieces()...)
	}
	stop := "end_turn"
	for _, call := range reply.Calls {
		stop = "tool_use"
		start := fmt.Sprintf(`{"type":"tool_use","id":"toolu_%s_%d","name":%q,"input":{}}`, id, index, call.Name)
		block(start, "input_json_delta", "partial_json", call.Input)
	}
	sendEvent(w, "message_delta", `,"delta":{"stop_reason":%q},%s`, stop, usage)
	sendEvent(w, "message_stop", "")
	finishStream(w, reply)
}

// sendEvent sends one server-sent event. Its fields follow the type, and so start with a comma.
func sendEvent(w http.ResponseWriter, name, fields string, args ...any) {
	fmt.Fprintf(w, "event: %s\ndata: {\"type\":%q%s}\n\n", name, name, fmt.Sprintf(fields, args...))
}

// pauseStream waits between two lines, unless the agent has hung up.
func pauseStream(w http.ResponseWriter, reply Reply) {
	err := http.NewResponseController(w).Flush()
	if err == nil {
		time.Sleep(reply.LinePause)
	}
}

func finishStream(w http.ResponseWriter, reply Reply) {
	err := http.NewResponseController(w).Flush()
	if err == nil && reply.Sent != nil {
		reply.Sent()
	}
}
