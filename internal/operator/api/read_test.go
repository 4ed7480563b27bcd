package api

import (
	"encoding/json"
	"errors"
	"testing"

	"github.com/botmux/botmux/internal/front/request"
)

// A body is either refused as the caller's fault, or gives a message that a client can send again unchanged.
func FuzzDecodeMessage(f *testing.F) {
	f.Add([]byte(`{"chat": "oc_1", "project": "shop", "text": "你好\u0000"}`))
	f.Add([]byte(`{"conversation": null, "TEXT": "\ud800"}`))
	f.Add([]byte(`{"text": 7} []`))
	f.Fuzz(func(t *testing.T, body []byte) {
		message, err := decodeMessage(body)
		if err != nil {
			refusal, isRefusal := errors.AsType[*request.Refusal](err)
			if !isRefusal || refusal.Fault != request.Malformed {
				t.Errorf("got %v", err)
			}
			return
		}
		encoded, err := json.Marshal(message)
		if err != nil {
			t.Fatal(err)
		}
		again, err := decodeMessage(encoded)
		if err != nil || again != message {
			t.Errorf("%+v became %+v, %v", message, again, err)
		}
	})
}
