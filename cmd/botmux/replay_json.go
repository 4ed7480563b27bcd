package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"iter"
	"time"
	"unicode/utf8"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/transcript"
)

// replayed is a line of botmux replay --json.
type replayed struct {
	Prompts   []string             `json:"prompts"`
	Origin    transcript.Origin    `json:"origin"`
	Outcome   chat.Outcome         `json:"outcome"`
	Answer    string               `json:"answer,omitempty"`
	ErrorCode transcript.ErrorCode `json:"error_code,omitempty"`
	ResetsAt  time.Time            `json:"resets_at,omitzero"`
}

// writeJSON writes what a json.Encoder would. That would first make several copies of a long prompt or answer.
func (r replayed) writeJSON(out *bufio.Writer) {
	fmt.Fprint(out, `{"prompts":[`)
	for i, prompt := range r.Prompts {
		if i > 0 {
			fmt.Fprint(out, ",")
		}
		writeJSONString(out, prompt)
	}
	fmt.Fprintf(out, `],"origin":%q,"outcome":%q`, r.Origin, r.Outcome)
	if r.Answer != "" {
		fmt.Fprint(out, `,"answer":`)
		writeJSONString(out, r.Answer)
	}
	if r.ErrorCode != "" {
		fmt.Fprint(out, `,"error_code":`)
		writeJSONString(out, string(r.ErrorCode))
	}
	if !r.ResetsAt.IsZero() {
		fmt.Fprintf(out, `,"resets_at":%q`, r.ResetsAt.Format(time.RFC3339Nano))
	}
	fmt.Fprint(out, "}\n")
}

func writeJSONString(out *bufio.Writer, text string) {
	var quoted bytes.Buffer
	encoder := json.NewEncoder(&quoted)
	_ = out.WriteByte('"') // out keeps its first error
	for piece := range piecesOf(text) {
		quoted.Reset()
		_ = encoder.Encode(piece) // a string has an encoding
		_, _ = out.Write(quoted.Bytes()[len(`"`) : quoted.Len()-len("\"\n")])
	}
	_ = out.WriteByte('"')
}

// piecesOf cuts a text between characters, into pieces that are cheap to copy.
func piecesOf(text string) iter.Seq[string] {
	const size = 32 << 10
	return func(yield func(string) bool) {
		for text != "" {
			end := min(size, len(text))
			for end < len(text) && !utf8.RuneStart(text[end]) {
				end++
			}
			if !yield(text[:end]) {
				return
			}
			text = text[end:]
		}
	}
}
