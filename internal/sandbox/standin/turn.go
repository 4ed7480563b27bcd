package main

import (
	"os/exec"
	"slices"
	"strings"
	"time"
)

// interruptMarker is what Claude Code records when a person says No, and no more, in a permission dialog.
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
	}
	s.startWork("typed")
	return true
}

// startWork has the queue worked through, unless that is going on. source says how its first text came.
func (s *standin) startWork(source string) {
	if !s.busy {
		s.busy = true
		go s.work(source)
	}
}

// work empties the queue.
func (s *standin) work(source string) {
	s.Lock()
	defer s.Unlock()
	for ; len(s.queue) > 0; source = "queued" {
		if s.queue[0] == "/clear" {
			s.queue = s.queue[1:]
			s.context = nil
			s.unsent = nil
			s.history = nil
			s.clear()
			for _, a := range s.subagents {
				s.writeMeta(a)
			}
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
			s.addPrompt(text, source)
			prompts = append(prompts, forModel(text))
		}
		s.turn(prompts)
	}
	s.busy = false
	s.show()
}

func (s *standin) addPrompt(text, source string) {
	origin := "human"
	if isNotification(text) {
		origin = "task-notification"
		source = "system"
	}
	s.add("user", record{
		"message":      record{"role": "user", "content": text},
		"origin":       record{"kind": origin},
		"promptSource": source,
	})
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
		reply, stop := s.askModel(s.context)
		s.context = append(s.context, message{"assistant", reply})
		input = nil
		for _, b := range reply {
			s.addReply("scripted", stop, b)
			if b.Type != "tool_use" {
				s.print(b.Text)
				continue
			}
			result, endsTurn := s.useTool(b)
			if endsTurn {
				s.interrupt(result)
				return
			}
			input = append(input, result)
		}
		if input != nil {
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
	s.add("assistant", replyRecord(model, stop, b))
}

func replyRecord(model, stop string, b block) record {
	return record{"message": record{"role": "assistant", "model": model, "stop_reason": stop, "content": []block{b}}}
}

// absorb adds the prompts that were queued meanwhile to the running turn.
func (s *standin) absorb() (prompts []block) {
	for _, text := range s.takePrompts() {
		s.noteQueue("remove", text)
		attachment := record{"type": "queued_command", "prompt": text, "commandMode": "prompt"}
		if isNotification(text) {
			attachment["commandMode"] = "task-notification"
		}
		s.add("attachment", record{"attachment": attachment})
		prompts = append(prompts, forModel(text))
	}
	return prompts
}

// useTool carries out a call of the main agent's, and records its result.
func (s *standin) useTool(call block) (result block, endsTurn bool) {
	r := record{}
	if call.Name == "Agent" {
		result, r["toolUseResult"] = s.launch(call)
	} else {
		v := s.askPermission(call.Input.Command, false)
		result = s.resultOf(call, v)
		endsTurn = !v.allowed && v.reason == ""
	}
	r["message"] = message{"user", []block{result}}
	s.add("user", r)
	return result, endsTurn
}

// interrupt records the end of a turn whose tool call got a bare No. The model hears of it with the next prompt.
func (s *standin) interrupt(result block) {
	marker := block{Type: "text", Text: interruptMarker}
	s.add("user", record{"message": message{"user", []block{marker}}})
	s.unsent = []block{result, marker}
}

// resultOf runs a shell command, if it is allowed.
func (s *standin) resultOf(call block, v verdict) block {
	if !v.allowed {
		return block{Type: "tool_result", Call: call.ID, Content: strings.TrimSpace("The user said no. " + v.reason), IsError: true}
	}
	s.Unlock()
	defer s.Lock()
	out, err := exec.Command("sh", "-c", call.Input.Command).CombinedOutput()
	return block{Type: "tool_result", Call: call.ID, Content: string(out), IsError: err != nil}
}
