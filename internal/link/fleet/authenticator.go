package fleet

import (
	"encoding/base64"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nkeys"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/store"
)

// authenticator lets in the front, its members, and those who only come to join or to be told that they were removed.
type authenticator struct {
	front chat.MachineID
	names names
	rows  store.FleetReader
}

// Check implements server.Authentication.
func (a authenticator) Check(client server.ClientAuthentication) bool {
	options := client.GetOpts()
	if !isSignedBy(options.Nkey, client.GetNonce(), options.Sig) {
		return false
	}
	id := chat.MachineID(options.Nkey)
	permissions, mayEnter := a.permissionsOf(id, options.Token)
	if mayEnter {
		client.RegisterUser(&server.User{Username: string(id), Permissions: permissions})
	}
	return mayEnter
}

// permissionsOf returns nil permissions, which allow everything, for the front.
func (a authenticator) permissionsOf(id chat.MachineID, secret string) (permissions *server.Permissions, mayEnter bool) {
	if id == a.front {
		return nil, true
	}
	if secret != "" {
		invitation, err := a.rows.Invitation(digestOf(secret))
		return a.names.onlyTo(verbJoin, id), invitation != nil || err != nil
	}
	machine, err := a.rows.Machine(id)
	if machine != nil && machine.Presence.IsMember() {
		return a.names.ofMember(id), true
	}
	// A machine that is turned away here stops for good. So if the store has failed, it may greet, and the front reports the failure.
	return a.names.onlyTo(verbGreet, id), machine != nil || err != nil
}

func isSignedBy(publicKey string, nonce []byte, signature string) bool {
	key, keyErr := nkeys.FromPublicKey(publicKey)
	raw, signatureErr := base64.RawURLEncoding.DecodeString(signature)
	return keyErr == nil && signatureErr == nil && len(nonce) > 0 && key.Verify(nonce, raw) == nil
}
