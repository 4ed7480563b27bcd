package fleet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/store"
)

// TakenNames are the names that the machines of a fleet have.
type TakenNames []string

func (t TakenNames) String() string { return strings.Join(t, ", ") }

// NamesInUse returns the front's name, and then those of its members.
func NamesInUse(front config.Fleet, members []chat.Machine) TakenNames {
	taken := TakenNames{front.Name}
	for _, machine := range members {
		taken = append(taken, machine.Name)
	}
	return taken
}

// Check fails unless a new machine can have the name.
func (t TakenNames) Check(name string) error {
	switch {
	case !config.IsMachineName(name):
		return refuse(NameTaken,
			`a machine cannot be called %.50q: use one word of up to %d letters, digits, "-" and "_"`, name, config.MaxMachineName)
	case t.has(name):
		return refuse(NameTaken, "there is a machine called %s already: choose another name, or remove that machine first", name)
	}
	return nil
}

func (t TakenNames) has(name string) bool {
	return slices.ContainsFunc(t, func(taken string) bool { return strings.EqualFold(taken, name) })
}

// chooseName refuses a name that someone has chosen if it is taken. A hostname gets a number instead.
func chooseName(invitation store.Invitation, applied application, taken TakenNames) (string, error) {
	if invitation.Name != "" && applied.Name != "" && !strings.EqualFold(invitation.Name, applied.Name) {
		return "", refuse(NameTaken, "this token is for a machine called %s: leave --name out", invitation.Name)
	}
	name := cmp.Or(invitation.Name, applied.Name)
	if name == "" {
		name = applied.Hostname
		for number := 2; taken.has(name); number++ {
			name = fmt.Sprint(applied.Hostname, "-", number)
		}
	}
	return name, taken.Check(name)
}
