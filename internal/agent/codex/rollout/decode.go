package rollout

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"time"

	"github.com/botmux/botmux/internal/transcript"
)

const byteOrderMark = "\ufeff"

// The types of line that are read.
const (
	threadLine = "session_meta"
	eventLine  = "event_msg"
)

var errNotRecord = errors.New("the line is not a JSON object")

// Decode reads one line. A line of a type that it does not know is of KindOther.
func Decode(data []byte) (Record, error) {
	l, err := parse(data)
	if err != nil {
		return Record{}, err
	}
	return l.record(), nil
}

// decodeLong is Decode for a line that is too long to be copied, such as one with a picture.
// It holds only the start of each long string, and then reads the rest of those that the record keeps whole.
func decodeLong(data *io.SectionReader) (Record, error) {
	abridged, err := transcript.Abridge(data)
	if err != nil {
		return Record{}, err
	}
	l, err := parse(abridged.JSON)
	if err != nil {
		return Record{}, err
	}
	for _, text := range l.Payload.texts() {
		*text, err = abridged.Whole(*text)
		if err != nil {
			return Record{}, err
		}
	}
	return l.record(), nil
}

// line has the fields of all the lines that botmux reads.
type line struct {
	Timestamp string
	Ordinal   int64
	Type      string
	Payload   payload
}

// payload has the fields of the line that opens a file, and of all the events that botmux reads.
type payload struct {
	Thread  ThreadID `json:"id"`
	Base    Base     `json:"history_base"`
	OwnFrom int64    `json:"subagent_history_start_ordinal"`

	Type        string
	Turn        TurnID `json:"turn_id"`
	Attribution struct {
		Trigger Trigger `json:"turn_trigger"`
	} `json:"turn_attribution"`
	Item     item
	Settings struct{ Model string } `json:"thread_settings"`
	Info     struct {
		LastUsage struct {
			Tokens int `json:"total_tokens"`
		} `json:"last_token_usage"`
	}
	Limits struct{ Primary, Secondary Window } `json:"rate_limits"`
	Answer string                              `json:"last_agent_message"`
	Error  *turnError

	legacyEvent
}

// parse returns the zero line for one that is not read.
func parse(data []byte) (line, error) {
	data = bytes.TrimSpace(bytes.TrimPrefix(data, []byte(byteOrderMark)))
	if !bytes.HasPrefix(data, []byte("{")) {
		return line{}, errNotRecord
	}
	mayBeRead := bytes.Contains(data, []byte(eventLine)) || bytes.Contains(data, []byte(threadLine))
	if !mayBeRead && json.Valid(data) {
		return line{}, nil // most of a rollout's bytes take this short way
	}

	var l line
	err := json.Unmarshal(data, &l)
	// A type that we do not know, or a later Codex, may use our names for values of another shape. The rest is still decoded.
	_, hasOtherShape := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case err != nil && !hasOtherShape:
		return line{}, err
	case l.Type != eventLine && l.Type != threadLine:
		return line{}, nil
	}
	return l, nil
}

// texts are what a person or the model wrote, in the order of the line.
func (p *payload) texts() []*string {
	var texts []*string
	for i := range p.Item.Content {
		texts = append(texts, &p.Item.Content[i].Text)
	}
	if p.Type == legacyPrompt || p.Type == legacyText {
		texts = append(texts, &p.Message)
	}
	return append(texts, &p.Item.Text, &p.Answer)
}

func (l line) record() Record {
	var record Record
	switch l.Type {
	case threadLine:
		record = Record{Kind: KindThread, Thread: l.Payload.Thread, Base: l.Payload.Base, ownFrom: l.Payload.OwnFrom}
	case eventLine:
		record = l.Payload.event()
	}
	if record.Kind == KindOther {
		return Record{}
	}
	record.Time, _ = time.Parse(time.RFC3339Nano, l.Timestamp) // a record is of use without it
	record.Ordinal = l.Ordinal
	record.Turn = l.Payload.Turn
	return record
}

func (p payload) event() Record {
	switch p.Type {
	case "task_started":
		return Record{Kind: KindTurnStart, Trigger: p.Attribution.Trigger}
	case "thread_settings_applied":
		return Record{Kind: KindSettings, Model: p.Settings.Model}
	case "item_completed":
		return p.Item.record()
	case "token_count":
		return Record{Kind: KindTokens, Tokens: p.Info.LastUsage.Tokens, Windows: []Window{p.Limits.Primary, p.Limits.Secondary}}
	case "task_complete":
		if p.Error != nil {
			return Record{Kind: KindTurnEnd, Text: p.Error.Message, Failure: p.Error.failure()}
		}
		return Record{Kind: KindTurnEnd, Text: p.Answer}
	case "turn_aborted":
		return Record{Kind: KindInterrupt}
	}
	return p.asItem(p.Type).record()
}

type turnError struct {
	Message string
	// Info is a code, or an object whose one key is the code.
	Info json.RawMessage `json:"codex_error_info"`
}

func (e turnError) failure() Failure {
	var withDetails map[ErrorCode]struct {
		Status int `json:"http_status_code"`
	}
	_ = json.Unmarshal(e.Info, &withDetails) // a bare code leaves it empty
	for code, details := range withDetails {
		return Failure{Code: cmp.Or(code, CodeOther), Status: details.Status}
	}
	var code ErrorCode
	_ = json.Unmarshal(e.Info, &code) // an error with no code is still an error
	return Failure{Code: cmp.Or(code, CodeOther)}
}
