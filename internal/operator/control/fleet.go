package control

import (
	"errors"
	"fmt"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/store"
)

// Role is a daemon's part in its fleet.
type Role string

// The roles. A front is also a host to its own conversations.
const (
	RoleFront Role = "front"
	RoleHost  Role = "host"
)

// Fleet is the part of a Status that only a daemon in a fleet has.
type Fleet struct {
	Role Role `json:"role"`
	// Name is this machine's, and Address where hosts find the broker.
	Name    string `json:"name"`
	Address string `json:"address"`
	// Connection is a front's to its broker, or a host's to its front.
	Connection Connection `json:"connection"`
	// Machines are a front's hosts. Unlisted names those whose conversations are missing from the status, since they did not answer.
	Machines []Machine `json:"machines,omitempty"`
	Unlisted []string  `json:"unlisted,omitempty"`
}

// IsHost reports whether the daemon has its front on another machine.
// Its Connection and its Backlog are then about that front, and not about Lark.
func (s Status) IsHost() bool { return s.Fleet != nil && s.Fleet.Role == RoleHost }

// Machine is one that has joined a front.
type Machine struct {
	Name     string        `json:"name"`
	Presence chat.Presence `json:"presence"`
	Since    time.Time     `json:"since"`
	// Person is empty for a shared machine, and Release until it has first connected.
	Person   chat.UserID   `json:"person,omitempty"`
	Owners   []chat.UserID `json:"owners"`
	Release  string        `json:"release,omitempty"`
	Projects []string      `json:"projects,omitempty"`
	// Conversations counts those that are open, and Waiting the inputs that it has not committed yet.
	Conversations int `json:"conversations"`
	Waiting       int `json:"waiting"`
}

// DescribePresence completes the sentence "The machine is ...".
func (m Machine) DescribePresence() string {
	switch {
	case m.Presence == chat.TooOldRelease:
		return "too old: upgrade it"
	case m.Presence == chat.TooNewRelease:
		return "too new: upgrade the front"
	case m.Release == "":
		return "not started yet"
	}
	return fmt.Sprintf("%s for %s", m.Presence, time.Since(m.Since).Round(time.Second))
}

// MachinesIn reads a front's machines from its store.
func MachinesIn(st store.Front) ([]Machine, error) {
	members, err := st.Fleet().Members()
	machines := []Machine{}
	for _, m := range members {
		open, openErr := st.Fleet().CountOpen(m.ID, "")
		waiting, waitingErr := st.Downlink(m.ID).Len()
		err = errors.Join(err, openErr, waitingErr)
		machines = append(machines, Machine{
			Name:          m.Name,
			Presence:      m.Presence,
			Since:         m.Since,
			Person:        m.Person,
			Owners:        m.Profile.Access.Owners,
			Release:       m.Profile.Release,
			Projects:      m.Profile.Projects,
			Conversations: open,
			Waiting:       waiting,
		})
	}
	return machines, err
}
