package follow

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/fsnotify/fsnotify"

	"github.com/botmux/botmux/internal/support/wakeup"
)

// Watcher wakes its subscribers when their files may have changed. A wake-up
// carries no news and can be missed, so subscribers also poll, slowly.
type Watcher struct {
	events *fsnotify.Watcher

	mu sync.Mutex
	// paths lists the files of each subscriber, and subscribers is the reverse.
	paths       map[wakeup.Signal][]string
	subscribers map[string][]wakeup.Signal
	// dirs counts the subscriptions in each directory. Directories are watched, because files come and go.
	dirs map[string]int
}

// NewWatcher makes a watcher, which Run must then drive.
func NewWatcher() (*Watcher, error) {
	events, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, fmt.Errorf("watch files (on Linux, raise fs.inotify.max_user_instances): %w", err)
	}
	return &Watcher{
		events:      events,
		paths:       map[wakeup.Signal][]string{},
		subscribers: map[string][]wakeup.Signal{},
		dirs:        map[string]int{},
	}, nil
}

// Watch raises wake whenever one of the files may have changed. The files replace those of an earlier
// call with the same signal, so a call with none unsubscribes. A plain channel needs a buffer.
//
// A file whose directory does not exist yet is not watched. Call Watch again to take it up.
func (w *Watcher) Watch(wake wakeup.Signal, paths ...string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	old := w.paths[wake]
	var watched []string
	for _, path := range paths {
		if path == "" {
			continue
		}
		if !slices.Contains(old, path) {
			if err := w.subscribe(wake, path); err != nil {
				continue
			}
		}
		watched = append(watched, path)
	}
	for _, path := range old {
		if !slices.Contains(watched, path) {
			w.unsubscribe(wake, path)
		}
	}
	if len(watched) == 0 {
		delete(w.paths, wake)
	} else {
		w.paths[wake] = watched
	}
}

func (w *Watcher) subscribe(wake wakeup.Signal, path string) error {
	dir := filepath.Dir(path)
	if err := w.events.Add(dir); err != nil {
		return err
	}
	w.dirs[dir]++
	w.subscribers[path] = append(w.subscribers[path], wake)
	wake.Raise() // the file may have changed since the subscriber last looked
	return nil
}

func (w *Watcher) unsubscribe(wake wakeup.Signal, path string) {
	w.subscribers[path] = slices.DeleteFunc(w.subscribers[path], func(s wakeup.Signal) bool { return s == wake })
	if len(w.subscribers[path]) == 0 {
		delete(w.subscribers, path)
	}
	dir := filepath.Dir(path)
	w.dirs[dir]--
	if w.dirs[dir] == 0 {
		delete(w.dirs, dir)
		_ = w.events.Remove(dir) // this fails if the directory is gone, but then so is its watch
	}
}

// Run passes on events until ctx ends, then closes the watcher.
func (w *Watcher) Run(ctx context.Context) error {
	for {
		select {
		case <-ctx.Done():
			return w.events.Close()
		case <-w.events.Errors: //nolint:errcheck // events were dropped: the polls make up for them
		case event := <-w.events.Events:
			w.mu.Lock()
			for _, wake := range w.subscribers[event.Name] {
				wake.Raise()
			}
			w.mu.Unlock()
		}
	}
}
