package chat

import (
	"slices"
	"strings"
	"time"
)

// MachineID names a machine of a fleet. It is the public half of that machine's key.
type MachineID string

// FrontMachine is the machine that the front itself runs on. Without a fleet there is no other.
const FrontMachine MachineID = ""

// Presence says whether a machine can be reached.
//
//	online, away, too_old and too_new, in any order ─► leaving ─► removed
type Presence string

// The presences.
const (
	Online Presence = "online"
	Away   Presence = "away"
	// TooOldRelease and TooNewRelease say that the machine calls, in a version of the link other than the front's.
	TooOldRelease Presence = "too_old"
	TooNewRelease Presence = "too_new"
	// Leaving says that someone has removed the machine, and the front has yet to close its conversations.
	Leaving Presence = "leaving"
	Removed Presence = "removed"
)

// IsMember reports whether a machine with this presence is still in the fleet.
func (p Presence) IsMember() bool { return p != Leaving && p != Removed }

// Machine is what a front knows of a host.
type Machine struct {
	ID   MachineID
	Name string
	// Person is who it was invited for. Their new conversations start there. It is empty for a shared machine.
	Person   UserID
	Presence Presence
	// Since is when it came to have that presence.
	Since   time.Time
	Profile Profile
}

// Profile is what a host says of itself. It gives the host no say about any other.
type Profile struct {
	Access   Access   `json:"access"`
	Projects []string `json:"projects,omitempty"`
	// Agents are those that are installed. A release that can drive only Claude names none.
	Agents []AgentName `json:"agents,omitempty"`
	// Release is its version of botmux. It is empty until the host has first connected.
	Release string `json:"release,omitempty"`
}

// HasProject reports whether the machine has a project of this name, in any case.
func (m Machine) HasProject(name string) bool {
	return slices.ContainsFunc(m.Profile.Projects, func(own string) bool { return strings.EqualFold(own, name) })
}

// Agents are those that the machine is known to have.
func (m Machine) Agents() []AgentName {
	if m.HasConnected() && len(m.Profile.Agents) == 0 {
		return []AgentName{Claude}
	}
	return m.Profile.Agents
}

// PredatesAgents reports whether the machine's release can drive only Claude. It would take /agent for a command of Claude's.
func (m Machine) PredatesAgents() bool { return m.Profile.Release != "" && len(m.Profile.Agents) == 0 }

// IsOwnedBy reports whether the machine counts a person among its owners.
func (m Machine) IsOwnedBy(person UserID) bool {
	return slices.Contains(m.Profile.Access.Owners, person)
}

// LetsIn reports whether someone whom the bot lets in may also work on the machine, from a chat.
func (m Machine) LetsIn(person UserID, in ChatID) bool {
	return m.ID == FrontMachine || m.Profile.Access.Role(person, in, false) != RoleStranger
}

// HasConnected reports whether the machine has ever said what it has.
func (m Machine) HasConnected() bool { return m.ID == FrontMachine || m.Profile.Release != "" }
