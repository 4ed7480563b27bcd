package main

import (
	"bufio"
	"encoding/json"
	"fmt"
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

// writeJSON writes the same bytes as a json.Encoder, which would first make several copies of a long prompt or answer.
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

// asciiEscapes has the escape of each ASCII character that encoding/json escapes.
var asciiEscapes = func() (escapes [utf8.RuneSelf]string) {
	for i := range escapes {
		if character := string(rune(i)); escapeOf(character) != character {
			escapes[i] = escapeOf(character)
		}
	}
	return escapes
}()

func escapeOf(character string) string {
	quoted, _ := json.Marshal(character) // every string has an encoding
	return string(quoted[1 : len(quoted)-1])
}

func writeJSONString(out *bufio.Writer, text string) {
	_ = out.WriteByte('"') // out keeps its first error
	written := 0
	for at := 0; at < len(text); {
		character, size := utf8.DecodeRuneInString(text[at:])
		var escape string
		switch {
		case character < utf8.RuneSelf:
			escape = asciiEscapes[character]
		case character == utf8.RuneError, character == '\u2028', character == '\u2029':
			escape = escapeOf(text[at : at+size])
		}
		if escape != "" {
			_, _ = out.WriteString(text[written:at])
			_, _ = out.WriteString(escape)
			written = at + size
		}
		at += size
	}
	_, _ = out.WriteString(text[written:])
	_ = out.WriteByte('"')
}
