package fleet

import (
	"errors"
	"time"

	"github.com/nats-io/nkeys"
	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/store"
)

// application is a machine's request to join.
type application struct {
	Secret string `json:"secret"`
	// Name is what its person has asked for, if anything. Hostname serves if neither they nor the invitation name it.
	Name     string `json:"name,omitempty"`
	Hostname string `json:"hostname"`
}

// Admission is what a machine is told when it has joined.
type Admission struct {
	Name   string        `json:"name"`
	Owners []chat.UserID `json:"owners"`
	// MaxAge and Progress are the front's settings, for the machine to begin with.
	MaxAge   time.Duration `json:"max_age"`
	Progress string        `json:"progress"`
}

// admit adds a machine to the fleet. If the same one asks again, it gets the same answer.
func (h *Hub) admit(c call) (Admission, error) {
	applied, err := readCall[application](c)
	if err != nil {
		return Admission{}, err
	}
	var machine store.Machine
	err = h.options.Store.Update(func(tx *store.FrontTx) (err error) {
		machine, err = h.addMachine(tx.Fleet(), c, applied)
		return err
	})
	if err != nil {
		return Admission{}, err
	}
	h.options.Log.Info("a machine has joined", zap.String("machine", machine.Name))
	cfg := h.options.Config
	admission := Admission{
		Name:     machine.Name,
		Owners:   machine.Profile.Access.Owners,
		MaxAge:   cfg.Limits.MaxAge.Duration,
		Progress: cfg.Progress,
	}
	return admission, h.options.Presence.Joined(machine.Machine)
}

var errUnknownToken = refuse(BadToken, "the front does not know this token, which is long expired or another bot's: %s", howToJoin)

func (h *Hub) addMachine(tx store.FleetTx, c call, applied application) (store.Machine, error) {
	invitation, invitationErr := tx.Invitation(digestOf(applied.Secret))
	known, knownErr := tx.Machine(c.from)
	members, membersErr := tx.Members()
	if err := errors.Join(invitationErr, knownErr, membersErr); err != nil {
		return store.Machine{}, err
	}
	switch {
	case invitation == nil:
		return store.Machine{}, errUnknownToken
	case known != nil && invitation.UsedBy == known.ID && known.SealingKey == c.sealer.peer: // it asks again
		return *known, nil
	case invitation.UsedBy != "":
		return store.Machine{}, refuse(BadToken,
			"this token has been used, and works only once: %s. If it was not you who used it, look at /machines", howToJoin)
	case time.Now().After(invitation.Expires):
		return store.Machine{}, refuse(BadToken, "this token has expired: %s", howToJoin)
	case known != nil, !nkeys.IsValidPublicUserKey(string(c.from)):
		return store.Machine{}, refuse(KeyInUse, "this key cannot join, since it is not a new one")
	}

	name, err := chooseName(*invitation, applied, NamesInUse(h.options.Config.Fleet, members))
	if err != nil {
		return store.Machine{}, err
	}
	owners := []chat.UserID{invitation.Person}
	if invitation.Person == "" {
		owners = h.options.Owners()
	}
	profile := chat.Profile{Access: chat.Access{Owners: owners}}
	machine := store.Machine{
		Machine:    chat.Machine{ID: c.from, Name: name, Person: invitation.Person, Presence: chat.Away, Since: time.Now(), Profile: profile},
		SealingKey: c.sealer.peer,
	}
	return machine, tx.AddMachine(machine, invitation.Digest)
}

// checkMember fails unless the call is from a member of the fleet.
func (h *Hub) checkMember(c call) error {
	machine, err := h.options.Store.Fleet().Machine(c.from)
	switch {
	case err != nil:
		return err
	case machine == nil, machine.SealingKey != c.sealer.peer:
		return errStranger
	case !machine.Presence.IsMember():
		return refuse(NotAMember,
			"this machine, %s, was removed from the fleet: end its agents with `botmux service uninstall`; to come back, %s", machine.Name, howToJoin)
	}
	return nil
}
