// Package route decides who may do what, and where a message goes. It has no I/O.
package route

import (
	"slices"

	"github.com/botmux/botmux/internal/chat"
)

// Role is what a person may do. Each includes those before it.
type Role uint8

// The roles.
const (
	Stranger Role = iota
	User          // may talk to managed conversations
	Owner         // may do everything
)

// Access lists who gets in. Nobody else does.
type Access struct {
	Owners, Users []chat.UserID
	// Chats are groups whose every member is a User there.
	Chats []chat.ChatID
	// UsersApprove lets a User answer a managed agent's permission requests.
	UsersApprove bool
}

// Role says what a person may do in a chat. A guest was let in with /allow.
func (a Access) Role(who chat.UserID, in chat.ChatID, guest bool) Role {
	switch {
	case who == "":
		return Stranger
	case slices.Contains(a.Owners, who):
		return Owner
	case guest, slices.Contains(a.Users, who), slices.Contains(a.Chats, in):
		return User
	}
	return Stranger
}

// Meets reports whether a role is enough to click a card that has this need.
func (a Access) Meets(role Role, need chat.Need) bool {
	usersMay := need == chat.NeedUser || need == chat.NeedApprover && a.UsersApprove
	return role == Owner || role == User && usersMay
}

// Principal is a person of this role, as a conversation is told of them.
func (a Access) Principal(who chat.UserID, role Role) chat.Principal {
	return chat.Principal{User: who, Owner: role == Owner, Approver: role == User && a.UsersApprove}
}
