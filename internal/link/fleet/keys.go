package fleet

import (
	"crypto/ed25519"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/nats-io/nkeys"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/support/wholefile"
)

// KeysFile is the name of the file, in the fleet's directory, that has a machine's keys.
const KeysFile = "keys.json"

// ErrKeys means that a machine's keys are missing or damaged.
var ErrKeys = errors.New("this machine's fleet keys cannot be used")

// Keys are one machine's secrets. They never leave it.
type Keys struct {
	// Signing proves to the built-in broker who connects, and Sealing is for the envelopes. Both are nkeys seeds.
	Signing string `json:"signing"`
	Sealing string `json:"sealing"`
	// Certificate is the seed of the key of the built-in broker's certificate. Only a front has it.
	Certificate []byte `json:"certificate,omitempty"`
	// Only a host has these.
	Name  string `json:"name,omitempty"`
	Front Pins   `json:"front,omitzero"`

	signing, sealing nkeys.KeyPair
}

// Pins are the public keys by which a host knows its front.
type Pins struct {
	Sealing string `json:"sealing"`
	// Certificate is empty unless the broker is the built-in one.
	Certificate ed25519.PublicKey `json:"certificate,omitempty"`
}

func newKeys() (Keys, error) {
	signing, signingErr := nkeys.CreateUser()
	sealing, sealingErr := nkeys.CreateCurveKeys()
	if err := errors.Join(signingErr, sealingErr); err != nil {
		return Keys{}, err
	}
	signingSeed, signingErr := signing.Seed()
	sealingSeed, sealingErr := sealing.Seed()
	keys := Keys{Signing: string(signingSeed), Sealing: string(sealingSeed), signing: signing, sealing: sealing}
	return keys, errors.Join(signingErr, sealingErr)
}

// ID is the machine's id in its fleet.
func (k Keys) ID() chat.MachineID { return chat.MachineID(publicKey(k.signing)) }

func (k Keys) certificatePin() ed25519.PublicKey {
	return ed25519.NewKeyFromSeed(k.Certificate).Public().(ed25519.PublicKey)
}

func publicKey(pair nkeys.KeyPair) string {
	public, _ := pair.PublicKey() // a pair that was made from a seed has one
	return public
}

// FrontKeys reads a front's keys from its fleet directory, and makes them if there are none.
func FrontKeys(dir string) (Keys, error) {
	keys, err := readKeys(dir)
	if errors.Is(err, fs.ErrNotExist) {
		keys, err = createFrontKeys(dir)
	}
	if err == nil && len(keys.Certificate) != ed25519.SeedSize {
		err = errors.New("they are not a front's")
	}
	if err != nil {
		return keys, fmt.Errorf("%w (%w): restore %s from a backup, or delete it, remove every machine and have each join again",
			ErrKeys, err, filepath.Join(dir, KeysFile))
	}
	return keys, nil
}

func createFrontKeys(dir string) (Keys, error) {
	keys, err := newKeys()
	if err != nil {
		return keys, err
	}
	keys.Certificate = make([]byte, ed25519.SeedSize)
	_, _ = rand.Read(keys.Certificate) // it never fails

	// The daemon and a command may both be making keys. Those that are saved first count.
	err = keys.Save(dir)
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return keys, err
	}
	return readKeys(dir)
}

// HostKeys reads what botmux join has left in a host's fleet directory.
func HostKeys(dir string) (Keys, error) {
	keys, err := readKeys(dir)
	if err == nil && !isSealingKey(keys.Front.Sealing) {
		err = errors.New("they name no front")
	}
	if err != nil {
		return keys, fmt.Errorf("%w (%w): check state_dir, or else %s", ErrKeys, err, howToJoin)
	}
	return keys, nil
}

func readKeys(dir string) (keys Keys, err error) {
	encoded, err := os.ReadFile(filepath.Join(dir, KeysFile))
	if err != nil {
		return keys, err
	}
	decodeErr := json.Unmarshal(encoded, &keys)
	var signingErr, sealingErr error
	keys.signing, signingErr = nkeys.FromSeed([]byte(keys.Signing))
	keys.sealing, sealingErr = nkeys.FromCurveSeed([]byte(keys.Sealing))
	if errors.Join(decodeErr, signingErr, sealingErr) != nil {
		return keys, errors.New("the file is damaged") // their words could quote a key
	}
	return keys, nil
}

// Save writes the keys to a fleet directory. It never replaces any.
func (k Keys) Save(dir string) error {
	write := func(w io.Writer) error { return json.NewEncoder(w).Encode(k) }
	path := filepath.Join(dir, KeysFile)
	return wholefile.WithDraft(path, write, func(draft string) error { return os.Link(draft, path) })
}
