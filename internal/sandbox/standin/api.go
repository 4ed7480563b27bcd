package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
)

// maxContext is how many earlier messages the model gets, so that a long run's turns all cost the same.
const maxContext = 20

// maxEventSize is the longest line of a response that can be read.
const maxEventSize = 64 << 20

type message struct {
	Role    string  `json:"role"`
	Content []block `json:"content"`
}

type block struct {
	Type  string `json:"type"`
	Text  string `json:"text,omitempty"`
	ID    string `json:"id,omitempty"`
	Name  string `json:"name,omitempty"`
	Input struct {
		Command string `json:"command,omitempty"`
		// These are for a subagent.
		Description string `json:"description,omitempty"`
		Prompt      string `json:"prompt,omitempty"`
	} `json:"input,omitzero"`
	Call    string `json:"tool_use_id,omitempty"`
	Content string `json:"content,omitempty"`
	IsError bool   `json:"is_error,omitempty"`
}

// askModel lets the rest of the program go on while the model thinks.
func (s *standin) askModel(messages []message) (reply []block, stop string) {
	s.Unlock()
	defer s.Lock()
	reply, stop, err := ask(messages)
	must(err)
	return reply, stop
}

// ask makes one call to the scripted model, which sends each block in one piece.
func ask(messages []message) (reply []block, stop string, err error) {
	body, err := json.Marshal(record{
		"model":    "scripted",
		"stream":   true,
		"tools":    []record{{"name": "Bash"}, {"name": "Agent"}},
		"messages": messages,
	})
	if err != nil {
		return nil, "", err
	}
	url := os.Getenv("ANTHROPIC_BASE_URL") + "/v1/messages"
	response, err := http.Post(url, "application/json", bytes.NewReader(body))
	if err != nil {
		return nil, "", err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, "", fmt.Errorf("the model answered %s: only the real Claude Code takes API errors", response.Status)
	}
	return readReply(response.Body)
}

// streamEvent holds the fields that matter in any of the model's server-sent events.
type streamEvent struct {
	Block *block `json:"content_block"`
	Delta struct {
		Text  string `json:"text"`
		Input string `json:"partial_json"`
		Stop  string `json:"stop_reason"`
	} `json:"delta"`
}

// readReply collects the blocks and the stop reason of a streamed response.
func readReply(body io.Reader) (reply []block, stop string, err error) {
	lines := bufio.NewScanner(body)
	lines.Buffer(nil, maxEventSize)
	for lines.Scan() {
		data, isData := bytes.CutPrefix(lines.Bytes(), []byte("data: "))
		if !isData {
			continue
		}
		var event streamEvent
		if err := json.Unmarshal(data, &event); err != nil {
			return nil, "", err
		}
		switch {
		case event.Block != nil:
			reply = append(reply, *event.Block)
		case event.Delta.Text != "":
			reply[len(reply)-1].Text = event.Delta.Text
		case event.Delta.Input != "":
			if err := json.Unmarshal([]byte(event.Delta.Input), &reply[len(reply)-1].Input); err != nil {
				return nil, "", err
			}
		case event.Delta.Stop != "":
			stop = event.Delta.Stop
		}
	}
	return reply, stop, lines.Err()
}
