package codex

import (
	"sync"
	"time"

	"github.com/botmux/botmux/internal/agent/codex/appserver"
	"github.com/botmux/botmux/internal/support/wakeup"
)

// wordsPause is the least time between two wake-ups for a text that grows.
const wordsPause = 250 * time.Millisecond

// inbox keeps a server's messages until the driver looks.
type inbox struct {
	changed wakeup.Signal

	mu       sync.Mutex
	messages []appserver.Message
	raisedAt time.Time
}

func (in *inbox) put(message appserver.Message) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.messages = append(in.messages, message)
	if message.Method != appserver.TextAdded || time.Since(in.raisedAt) >= wordsPause {
		in.raisedAt = time.Now()
		in.changed.Raise()
	}
}

func (in *inbox) take() []appserver.Message {
	in.mu.Lock()
	defer in.mu.Unlock()
	messages := in.messages
	in.messages = nil
	return messages
}
