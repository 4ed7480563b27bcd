package convstream

import (
	"maps"
	"slices"
	"sync"

	"go.uber.org/zap"
)

// listeners tells this process's readers that a stream has changed.
type listeners struct {
	log    *zap.Logger
	mu     sync.Mutex
	byPath map[Path]map[*func()]struct{}
}

func (l *listeners) Subscribe(path Path, listener func()) (unsubscribe func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.byPath == nil {
		l.byPath = map[Path]map[*func()]struct{}{}
	}
	if l.byPath[path] == nil {
		l.byPath[path] = map[*func()]struct{}{}
	}
	l.byPath[path][&listener] = struct{}{}
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.byPath[path], &listener)
		if len(l.byPath[path]) == 0 {
			delete(l.byPath, path)
		}
	}
}

func (l *listeners) notify(path Path) {
	l.mu.Lock()
	current := slices.Collect(maps.Keys(l.byPath[path]))
	l.mu.Unlock()
	for _, listener := range current {
		l.call(path, *listener)
	}
}

func (l *listeners) notifyAll() {
	l.mu.Lock()
	paths := slices.Collect(maps.Keys(l.byPath))
	l.mu.Unlock()
	for _, path := range paths {
		l.notify(path)
	}
}

func (l *listeners) call(path Path, listener func()) {
	defer func() {
		if cause := recover(); cause != nil {
			l.log.Error("a stream listener panicked", zap.String("stream", string(path)), zap.Any("panic", cause))
		}
	}()
	listener()
}
