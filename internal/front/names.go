package front

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/lark"
)

const (
	// namePatience is how long a message or a click waits for a name.
	namePatience = time.Second
	// A name is asked for again after nameLife, and one that Lark did not give after nameRetry.
	nameLife  = day
	nameRetry = 10 * time.Minute
)

// names remembers what people are called, so that Lark is asked about once a day for each. It is safe for concurrent use.
type names struct {
	ask func(context.Context, chat.UserID) (string, error)

	mu    sync.Mutex
	known map[chat.UserID]knownName
}

type knownName struct {
	// name is empty if Lark gave none. lacksScope says that this is because the app may not ask.
	name       string
	lacksScope bool
	until      time.Time
}

// cached makes no call. isFresh is false if it is time to look the person up.
func (n *names) cached(person chat.UserID) (known knownName, isFresh bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	known = n.known[person]
	return known, time.Now().Before(known.until)
}

// lookUp returns the names of those people who have one, and asks Lark for the ones that are not fresh.
func (n *names) lookUp(people ...chat.UserID) map[chat.UserID]string {
	ctx, cancel := context.WithTimeout(context.Background(), namePatience)
	defer cancel()
	found := map[chat.UserID]string{}
	for _, person := range people {
		known, isFresh := n.cached(person)
		if !isFresh && ctx.Err() == nil {
			known = n.refresh(ctx, person, known)
		}
		if known.name != "" {
			found[person] = known.name
		}
	}
	return found
}

func (n *names) refresh(ctx context.Context, person chat.UserID, before knownName) knownName {
	name, err := n.ask(ctx, person)
	known := knownName{name: name, until: time.Now().Add(nameLife)}
	if err != nil {
		known = knownName{name: before.name, lacksScope: errors.Is(err, lark.ErrNoNames), until: time.Now().Add(nameRetry)}
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.known[person] = known
	return known
}
