package fleet

import (
	"bytes"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base32"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"hash/crc32"
	"strings"
	"unicode"

	"github.com/nats-io/nkeys"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/store"
)

// A token is tokenPrefix, and then in base 32: a tokenHead, the broker's URL, and a CRC-32 of those two.
// It has only letters and digits, so a double click selects it and no shell or chat changes it.
const tokenPrefix = "botmux1"

var tokenEncoding = base32.NewEncoding("abcdefghijklmnopqrstuvwxyz234567").WithPadding(base32.NoPadding)

type tokenHead struct {
	Secret      [16]byte
	SealingKey  [32]byte
	Certificate [ed25519.PublicKeySize]byte // zero unless the broker is the built-in one
}

// Token lets one machine join, and tells it where and whom.
type Token struct {
	URL    string
	front  Pins
	secret string
}

// ErrDamagedToken is for text that is not a whole token.
var ErrDamagedToken = errors.New("the token is damaged or cut short: copy all of it again, from " + tokenPrefix + " on")

// ParseToken reads a token as it comes from a chat or a mail: perhaps in quotes, in capitals or broken into lines.
func ParseToken(text string) (Token, error) {
	isWrapping := func(r rune) bool {
		return chat.IsInvisible(r) || unicode.IsPunct(r) || r == '`' || r == '<' || r == '>'
	}
	unwrapped := strings.Join(strings.FieldsFunc(text, isWrapping), "")
	encoded, hasPrefix := strings.CutPrefix(strings.ToLower(unwrapped), tokenPrefix)
	raw, err := tokenEncoding.DecodeString(encoded)
	isExact := err == nil && tokenEncoding.EncodeToString(raw) == encoded // decoding alone ignores the last bits
	if !hasPrefix || !isExact || len(raw) < crc32.Size {
		return Token{}, ErrDamagedToken
	}
	content := raw[:len(raw)-crc32.Size]
	var head tokenHead
	headSize, err := binary.Decode(content, binary.BigEndian, &head)
	if err != nil || !bytes.Equal(withChecksum(bytes.Clone(content)), raw) {
		return Token{}, ErrDamagedToken
	}

	sealingKey, err := nkeys.Encode(nkeys.PrefixByteCurve, head.SealingKey[:])
	token := Token{URL: string(content[headSize:]), front: Pins{Sealing: string(sealingKey)}, secret: hex.EncodeToString(head.Secret[:])}
	if head.Certificate != (tokenHead{}).Certificate {
		token.front.Certificate = head.Certificate[:]
	}
	return token, err
}

func withChecksum(content []byte) []byte {
	return binary.BigEndian.AppendUint32(content, crc32.ChecksumIEEE(content))
}

func digestOf(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// Inviter makes a front's tokens.
type Inviter struct {
	Fleet config.Fleet
	Keys  Keys
}

// Invite stores an invitation, and returns the token for it.
func (i Inviter) Invite(tx *store.FrontTx, invitation store.Invitation) (token string, err error) {
	var head tokenHead
	_, _ = rand.Read(head.Secret[:]) // it never fails
	sealingKey, err := nkeys.Decode(nkeys.PrefixByteCurve, []byte(publicKey(i.Keys.sealing)))
	if err != nil {
		return "", err
	}
	copy(head.SealingKey[:], sealingKey)
	if i.Fleet.Listen != "" {
		copy(head.Certificate[:], i.Keys.certificatePin())
	}
	content, err := binary.Append(nil, binary.BigEndian, head)
	if err != nil {
		return "", err
	}
	invitation.Digest = digestOf(hex.EncodeToString(head.Secret[:]))
	token = tokenPrefix + tokenEncoding.EncodeToString(withChecksum(append(content, i.Fleet.HostsURL()...)))
	return token, tx.Fleet().AddInvitation(invitation)
}
