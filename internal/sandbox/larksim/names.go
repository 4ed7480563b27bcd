package larksim

import "github.com/botmux/botmux/internal/chat"

// SetName gives a person a display name, or another one. Lark leaves it out of events, and gives it only if asked.
func (s *Sim) SetName(id chat.UserID, name string) {
	s.world.update(func() { s.world.names[id] = name })
}

// Name returns a person's display name, or "" if they were given none.
func (s *Sim) Name(id chat.UserID) string {
	return read(s.world, func() string { return s.world.names[id] })
}
