package linktest

import (
	"context"
	"os"
	"slices"
	"sync"

	"github.com/botmux/botmux/internal/chat"
)

// Ends is a host and a front that only note what they take. It is safe for concurrent use.
type Ends struct {
	mu      sync.Mutex
	inputs  []chat.Input
	updates []chat.Update
	// keys are those of both, each once, in the order in which they were first taken.
	keys []string
	// files has what each file held when its input or update was taken, by the key of that.
	files  map[string][]string
	faults map[string]func() error
	answer func(chat.Query) (chat.Answer, error)
}

// Receive implements link.Host.
func (e *Ends) Receive(input chat.Input) error {
	return e.take(string(input.Key), input.Extras.Files, func() { e.inputs = append(e.inputs, input) })
}

// Apply implements link.Front.
func (e *Ends) Apply(_ chat.MachineID, update chat.Update) error {
	var paths []string
	for _, post := range update.Posts {
		if path := post.Reply.File.Path; path != "" {
			paths = append(paths, path)
		}
	}
	return e.take(string(update.Key), paths, func() { e.updates = append(e.updates, update) })
}

func (e *Ends) take(key string, paths []string, note func()) error {
	e.mu.Lock()
	fault := e.faults[key]
	e.mu.Unlock()
	if fault != nil {
		if err := fault(); err != nil {
			return err
		}
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if slices.Contains(e.keys, key) {
		return nil
	}
	if e.files == nil {
		e.files = map[string][]string{}
	}
	for _, path := range paths {
		content, _ := os.ReadFile(path) // one that is missing shows as empty
		e.files[key] = append(e.files[key], string(content))
	}
	e.keys = append(e.keys, key)
	note()
	return nil
}

// Answer implements link.Host.
func (e *Ends) Answer(_ context.Context, query chat.Query) (chat.Answer, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.answer == nil {
		return chat.Answer{}, nil
	}
	return e.answer(query)
}

// AnswerWith says how queries are answered.
func (e *Ends) AnswerWith(answer func(chat.Query) (chat.Answer, error)) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.answer = answer
}

// Before has fault called before a key is taken, which it is only if that returns nil. A nil fault ends this.
func (e *Ends) Before(key string, fault func() error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.faults == nil {
		e.faults = map[string]func() error{}
	}
	e.faults[key] = fault
}

// Keys returns those that have been taken, in order.
func (e *Ends) Keys() []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Clone(e.keys)
}

// Inputs returns those that have been taken, in order.
func (e *Ends) Inputs() []chat.Input {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Clone(e.inputs)
}

// Updates returns those that have been taken, in order.
func (e *Ends) Updates() []chat.Update {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Clone(e.updates)
}

// Files returns what the files held that came with a key.
func (e *Ends) Files(key string) []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.files[key]
}
