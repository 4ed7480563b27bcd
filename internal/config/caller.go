package config

import (
	"slices"
	"strings"
)

// Caller is a program that may send messages by the HTTP API.
type Caller struct {
	// Name is shown in the thread with each of its messages.
	Name string `toml:"name"`
	Key  string `toml:"key"`
	// Chats are the only ones that it can write to.
	Chats []string `toml:"chats"`
	// Projects, if any are given, are the only ones in which its messages run. It may choose among them.
	Projects []string `toml:"projects"`
}

// LocalCaller is the name under which botmux ask sends its messages, so no caller may be called that.
const LocalCaller = "local"

// Callers are in the order of the file.
type Callers []Caller

// Named finds a caller by its name.
func (cs Callers) Named(name string) (Caller, bool) {
	if i := slices.IndexFunc(cs, func(c Caller) bool { return c.Name == name }); i >= 0 {
		return cs[i], true
	}
	return Caller{}, false
}

// LetIn reports whether the caller of this name may write to a chat. botmux ask may write to any.
func (cs Callers) LetIn(name, chat string) bool {
	caller, _ := cs.Named(name)
	return name == LocalCaller || slices.Contains(caller.Chats, chat)
}

func (c *Caller) tidy() {
	c.Name = strings.TrimSpace(c.Name)
	c.Key = strings.TrimSpace(c.Key)
	trimEach(c.Chats)
	trimEach(c.Projects)
}

const shortestCallerKey = 16

func (c Config) checkCallers(p *problems) {
	if len(c.Callers) > 0 {
		p.need(c.HTTP.Listen != "", `[[callers]] need http.listen: set it, as in "127.0.0.1:7890"`)
		p.need(!c.Fleet.IsHost(), "[[callers]] are for the front of a fleet: move them to its configuration")
	}
	keysInUse := []string{c.HTTP.Token}
	for i, caller := range c.Callers {
		p.need(isOneWord(caller.Name) && caller.Name != LocalCaller,
			`callers.name is %q: use one word of up to %d letters, digits, "-", "_" and ".", other than %q`, caller.Name, longestWord, LocalCaller)
		_, isRepeated := c.Callers[:i].Named(caller.Name)
		p.need(!isRepeated, "callers.name %q is used twice: give each caller its own", caller.Name)

		p.need(len(caller.Key) >= shortestCallerKey,
			"callers.key of %s has fewer than %d characters: make one with `openssl rand -hex 24`", caller.Name, shortestCallerKey)
		p.need(caller.Key == "" || !slices.Contains(keysInUse, caller.Key),
			"callers.key of %s is also another caller's, or is http.token: give it one of its own", caller.Name)
		keysInUse = append(keysInUse, caller.Key)

		p.need(len(caller.Chats) > 0, `callers.chats of %s is empty: list those that it may write to, as in chats = ["oc_…"]`, caller.Name)
		p.needIDs("callers.chats", "oc_", caller.Chats)
		for _, name := range caller.Projects {
			_, exists := c.Projects.Named(name)
			p.need(exists, "callers.projects of %s has %q, which is none of the [[projects]]: add it there, or remove it", caller.Name, name)
		}
	}
}
