package main

import (
	"os/exec"
	"slices"
	"strings"
	"time"
)

// interruptMarker is what Claude Code records when a person says No in a permission dialog.
const interruptMarker = "[Request interrupted by user for tool use]"

// submit takes what Enter found in the box, and reports false if that ends the program.
func (s *standin) submit(text string) bool {
	firstWord, _, _ := strings.Cut(strings.TrimSpace(text), " ")
	switch {
	case text == "":
		return true
	case text == "exit", firstWord == "/exit":
		return false
	case strings.HasPrefix(text, "!"):
		text = "<bash-input>" + text[1:] + "</bash-input>"
	}
	s.queue = append(s.queue, text)
	if s.busy {
		s.noteQueue("enqueue", text)
	} else {
		s.busy = true
		go s.work()
	}
	return true
}

// work empties the queue.
func (s *standin) work() {
	s.Lock()
	defer s.Unlock()
	for source := "typed"; len(s.queue) > 0; source = "queued" {
		if s.queue[0] == "/clear" {
			s.queue = s.queue[1:]
			s.context = nil
			s.unsent = nil
			s.history = nil
			s.clear()
			s.show()
			continue
		}
		if s.unanswered {
			s.unanswered = false
			s.addReply("<synthetic>", "stop_sequence", block{Type: "text", Text: "No response requested."})
		}
		var prompts []block
		for _, text := range s.takePrompts() {
			if source == "queued" {
				s.noteQueue("dequeue", "")
			}
			s.add("user", record{
				"message":      record{"role": "user", "content": text},
				"origin":       record{"kind": "human"},
				"promptSource": source,
			})
			prompts = append(prompts, block{Type: "text", Text: text})
		}
		s.turn(prompts)
	}
	s.busy = false
	s.show()
}

// takePrompts takes what is queued before the next command.
func (s *standin) takePrompts() (prompts []string) {
	n := slices.Index(s.queue, "/clear")
	if n < 0 {
		n = len(s.queue)
	}
	prompts = s.queue[:n]
	s.queue = s.queue[n:]
	for _, text := range prompts {
		s.print(text)
	}
	s.show()
	return prompts
}

// turn asks the model until it calls no more tools, or a person rejects one.
func (s *standin) turn(prompts []block) {
	start := time.Now()
	input := slices.Concat(s.unsent, prompts)
	s.unsent = nil
	for len(input) > 0 {
		recent := s.context[max(0, len(s.context)-maxContext):]
		s.context = append(recent, message{"user", input})
		s.Unlock()
		reply, stop, err := ask(s.context)
		s.Lock()
		must(err)
		s.context = append(s.context, message{"assistant", reply})
		input = nil
		for _, b := range reply {
			s.addReply("scripted", stop, b)
			if b.Type != "tool_use" {
				s.print(b.Text)
				continue
			}
			allowed := s.askPermission(b.Input.Command)
			if !allowed {
				s.reject(b)
				return
			}
			input = append(input, s.runTool(b))
		}
		if input != nil {
			s.add("user", record{"message": message{"user", input}})
			input = append(input, s.absorb()...)
		}
	}
	s.add("system", record{
		"subtype":    "turn_duration",
		"durationMs": time.Since(start).Milliseconds(),
		"isMeta":     false,
	})
}

func (s *standin) addReply(model, stop string, b block) {
	reply := record{"role": "assistant", "model": model, "stop_reason": stop, "content": []block{b}}
	s.add("assistant", record{"message": reply})
}

// absorb adds the prompts that were queued meanwhile to the running turn.
func (s *standin) absorb() (prompts []block) {
	for _, text := range s.takePrompts() {
		s.noteQueue("remove", text)
		attachment := record{"type": "queued_command", "prompt": text, "commandMode": "prompt"}
		s.add("attachment", record{"attachment": attachment})
		prompts = append(prompts, block{Type: "text", Text: text})
	}
	return prompts
}

// askPermission waits for a person's answer to a dialog. Only sleep runs without one.
func (s *standin) askPermission(command string) (allowed bool) {
	if strings.HasPrefix(command, "sleep ") {
		return true
	}
	answer := make(chan bool, 1)
	s.question = &question{command: command, answer: answer}
	s.show()
	s.Unlock()
	defer s.Lock()
	return <-answer
}

// reject records the end of a turn whose tool call got a No. The model hears of it with the next prompt.
func (s *standin) reject(call block) {
	result := block{Type: "tool_result", Call: call.ID, Content: "The user said no.", IsError: true}
	marker := block{Type: "text", Text: interruptMarker}
	s.add("user", record{"message": message{"user", []block{result}}})
	s.add("user", record{"message": message{"user", []block{marker}}})
	s.unsent = []block{result, marker}
}

// runTool runs a shell command and returns its result.
func (s *standin) runTool(call block) block {
	s.Unlock()
	defer s.Lock()
	out, err := exec.Command("sh", "-c", call.Input.Command).CombinedOutput()
	return block{Type: "tool_result", Call: call.ID, Content: string(out), IsError: err != nil}
}
