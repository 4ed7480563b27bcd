package fleet

import (
	"encoding/json"
	"fmt"

	"github.com/botmux/botmux/internal/link"
)

const (
	// maxInline is the largest body that goes in the envelope itself. A full window of them is as much as a piece of a file.
	maxInline = pieceSize / link.Window
	// maxBodyMB is the largest that can be sent at all.
	maxBodyMB = 32
	// keyHeader has the sender's public sealing key, for a front that may not know the sender.
	keyHeader = "Botmux-Key"
)

var errBodyTooLarge = refuse(TooLarge, "it is larger than the %d MB that one envelope can hold", maxBodyMB)

// label is the part of an envelope that is the same in every version.
type label struct {
	Version int `json:"version"`
	// Subject is where the envelope was sent. So nobody can pass it off as one for another purpose.
	Subject string   `json:"subject"`
	Refusal *Refusal `json:"refusal,omitempty"`
}

// envelope is what one end seals for the other.
type envelope struct {
	label
	// ID ties a receipt to the delivery that it is for.
	ID deliveryID `json:"id,omitempty"`
	// Body is in Bulk instead if it is too large for one message.
	Body  json.RawMessage `json:"body,omitempty"`
	Bulk  *parcel         `json:"bulk,omitempty"`
	Files []parcel        `json:"files,omitempty"`
}

type deliveryID string

// versionError is for an envelope of another version.
type versionError struct{ theirs, ours int }

func (e versionError) Error() string {
	return fmt.Sprintf("the other end speaks version %d of the link, and this one %d", e.theirs, e.ours)
}
