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

// describePerson serves a person's entry in the directory. One who was given no name is not in it.
func (a *app) describePerson(r request) response {
	const codeOutOfReach = 41050
	id := chat.UserID(r.http.PathValue("id"))
	name, isListed := a.world.names[id]
	if !isListed {
		return refuse(codeOutOfReach, "no user authority error")
	}
	person := object{"open_id": id}
	if a.granted(ScopeNames) {
		person["name"] = name
	}
	return success(object{"user": person})
}
