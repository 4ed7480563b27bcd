package chat

import (
	"slices"
)

// Role is what a person may do. Each includes those before it.
type Role uint8

// The roles.
const (
	RoleStranger Role = iota
	RoleUser          // may talk to managed conversations
	RoleOwner         // may do everything
)

// Access lists who gets in. Nobody else does.
type Access struct {
	Owners []UserID `json:"owners"`
	Users  []UserID `json:"users,omitempty"`
	// Chats are groups whose every member is a user there.
	Chats []ChatID `json:"chats,omitempty"`
	// UsersApprove lets a user answer a managed agent's permission requests.
	UsersApprove bool `json:"users_approve,omitempty"`
}

// NewAccess makes an Access of the lists in a configuration.
func NewAccess(owners, users, chats []string, usersApprove bool) Access {
	return Access{Owners: TypedIDs[UserID](owners), Users: TypedIDs[UserID](users), Chats: TypedIDs[ChatID](chats), UsersApprove: usersApprove}
}

// TypedIDs gives ids that were read as text their type.
func TypedIDs[ID ~string](names []string) []ID {
	var ids []ID
	for _, name := range names {
		ids = append(ids, ID(name))
	}
	return ids
}

// Role says what a person may do in a chat. A guest was let in with /allow.
func (a Access) Role(who UserID, in ChatID, guest bool) Role {
	switch {
	case who == "":
		return RoleStranger
	case slices.Contains(a.Owners, who):
		return RoleOwner
	case guest, slices.Contains(a.Users, who), slices.Contains(a.Chats, in):
		return RoleUser
	}
	return RoleStranger
}

// Principal is a person of this role, as a conversation is told of them.
func (a Access) Principal(who UserID, role Role) Principal {
	return Principal{User: who, Owner: role == RoleOwner, Approver: role == RoleUser && a.UsersApprove, Barred: role == RoleStranger}
}

// Confirm gives an input the rights that its sender has by a, whatever the front took them to be.
// A click or an owner's command that the front has let through on rights which the sender lacks is barred.
func (a Access) Confirm(input Input) Input {
	claimed := input.From
	if claimed.User == "" { // it is the front's own, such as the files of a message
		return input
	}
	actual := a.Principal(claimed.User, a.Role(claimed.User, input.To.Chat, false))
	actual.Name = claimed.Name
	if claimed.Unattended {
		actual = actual.AsUnattended()
	}
	isNoOwnerHere := claimed.Owner && !actual.Owner
	mayNotApproveHere := claimed.MayApprove() && !actual.MayApprove()
	needsRights := input.Kind == InputClick || input.Command.Verb.Rules().OwnersOnly
	if needsRights && (isNoOwnerHere || mayNotApproveHere) {
		actual.Barred = true
	}
	input.From = actual
	return input
}
