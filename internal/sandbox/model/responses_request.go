package model

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
)

// responsesCall is a call to the Responses API.
type responsesCall struct {
	Model        string          `json:"model"`
	Instructions string          `json:"instructions"`
	Input        []responsesItem `json:"input"`
	Text         struct {
		Format *struct{} `json:"format"`
	} `json:"text"`

	// turn comes from a header.
	turn struct {
		ID    string `json:"turn_id"`
		Kind  string `json:"request_kind"`
		Agent string `json:"agent_name"`
	}
}

type responsesItem struct {
	ID      string  `json:"id"`
	Type    string  `json:"type"`
	Role    string  `json:"role"`
	Content content `json:"content"`
	Output  content `json:"output"`
}

func readResponsesCall(r *http.Request) (responsesCall, error) {
	var call responsesCall
	if err := json.NewDecoder(r.Body).Decode(&call); err != nil {
		return call, fmt.Errorf("read the body: %w", err)
	}
	const header = "X-Codex-Turn-Metadata"
	metadata := r.Header.Get(header)
	if metadata == "" {
		return call, nil
	}
	if err := json.Unmarshal([]byte(metadata), &call.turn); err != nil {
		return call, fmt.Errorf("read %s: %w", header, err)
	}
	return call, nil
}

func (c responsesCall) isForTitle() bool      { return c.Text.Format != nil }
func (c responsesCall) isForCompaction() bool { return c.turn.Kind == "compaction" }

// subagent returns the task name of the subagent that calls, or "".
func (c responsesCall) subagent() string {
	name, isSubagent := strings.CutPrefix(c.turn.Agent, "/root/")
	if !isSubagent {
		return ""
	}
	return name
}

func (item responsesItem) isFromModel() bool {
	return item.Role == "assistant" || item.Type == "reasoning" || strings.HasSuffix(item.Type, "_call")
}

// isSummary reports whether the item stands for all that the model said before a compaction.
func (item responsesItem) isSummary() bool {
	text, _ := item.Content.flatten()
	return item.Role == "user" && strings.HasPrefix(text, "Another language model started to solve this problem")
}

// isInterrupt reports whether the item says that the turn before it was interrupted. Codex keeps that turn's prompt as history.
func (item responsesItem) isInterrupt() bool {
	text, _ := item.Content.flatten()
	return strings.HasPrefix(text, "<turn_aborted>")
}

// failure matches the result of a tool that failed, or was refused or interrupted. Codex sends no flag for that.
var failure = regexp.MustCompile(
	`(?m)^(Process exited with code|Exit code:) -?[1-9]|\A(aborted|unsupported call|patch rejected|[\w ]*failed)`)

// summarise reduces a call to what a script needs.
func (c responsesCall) summarise(ctx context.Context) Request {
	r := Request{Done: ctx.Done(), Model: c.Model, Turn: c.turn.ID, Subagent: c.subagent()}
	var all strings.Builder
	all.WriteString(c.Instructions)
	for i, item := range c.Input {
		text, images := item.Content.flatten()
		output, outputImages := item.Output.flatten()
		all.WriteString(text + output)
		r.Images += images + outputImages

		// One message of the model is a run of items.
		continuesMessage := i > 0 && c.Input[i-1].isFromModel()
		switch {
		case item.isFromModel() && continuesMessage:
		case item.isFromModel() || item.isSummary() || item.isInterrupt():
			r.noteModelSpoke()
		case strings.HasSuffix(item.Type, "_call_output"):
			r.Results = append(r.Results, strings.TrimSpace(output))
			r.Failed = r.Failed || failure.MatchString(output)
		case item.Type == "agent_message":
			r.addTask(item)
		case item.Role == "user":
			r.addWritten(item)
		}
	}
	r.Everything = all.String()
	return r
}

// addTask takes what a subagent is told to do as its prompt. What it has inherited from its parent becomes history.
func (r *Request) addTask(message responsesItem) {
	text, _ := message.Content.flatten()
	header, task, _ := strings.Cut(text, "Payload:\n")
	if strings.HasPrefix(header, "Message Type: NEW_TASK") {
		r.noteModelSpoke()
		r.addPrompt(task)
		r.PromptIDs = append(r.PromptIDs, message.ID)
	}
}

// injectedPrefixes start the texts that Codex writes in the user's name.
var injectedPrefixes = []string{
	"<environment_context>", "# AGENTS.md instructions", "<turn_aborted>", "<user_shell_command>", "<skill>",
	"<subagent_notification>", "<image ", "<image>", "</image>",
}

// addWritten takes the texts of a user message that a person wrote.
func (r *Request) addWritten(message responsesItem) {
	for i, b := range message.Content {
		text := strings.TrimSpace(b.Text)
		if text != "" && !hasAnyPrefix(text, injectedPrefixes) {
			r.addPrompt(text)
			r.PromptIDs = append(r.PromptIDs, fmt.Sprint(message.ID, "/", i))
		}
	}
}
