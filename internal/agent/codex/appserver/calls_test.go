package appserver

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/gorilla/websocket"
)

// serveTwoPages answers every call with a list of two entries, each on a page of its own.
func serveTwoPages(w http.ResponseWriter, r *http.Request) {
	socket, err := new(websocket.Upgrader).Upgrade(w, r, nil)
	if err != nil {
		return
	}
	defer socket.Close() //nolint:errcheck // the client has gone
	for {
		var call struct {
			ID     json.RawMessage
			Params struct{ Cursor string }
		}
		if err := socket.ReadJSON(&call); err != nil {
			return
		}
		if call.ID == nil {
			continue
		}
		name, nextCursor := "first", `"more"`
		if call.Params.Cursor == "more" {
			name, nextCursor = "second", "null"
		}
		const response = `{"id":%s,"result":{"data":[{"id":%[2]q,"model":%[2]q,"command":%[2]q}],"nextCursor":%s}}`
		_ = socket.WriteMessage(websocket.TextMessage, fmt.Appendf(nil, response, call.ID, name, nextCursor)) // the next read fails too
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestEveryPageOfAListIsRead(t *testing.T) {
	dir, err := os.MkdirTemp("", "codex") // a test's own may be too long for a socket
	check(t, err)
	t.Cleanup(func() { check(t, os.RemoveAll(dir)) })
	listener, err := net.Listen("unix", filepath.Join(dir, "s"))
	check(t, err)
	t.Cleanup(func() { check(t, listener.Close()) })
	go http.Serve(listener, http.HandlerFunc(serveTwoPages)) //nolint:errcheck // until the listener is closed
	client, err := Dial(t.Context(), listener.Addr().String(), func(Message) {})
	check(t, err)
	defer client.Close()

	queue, err := client.Queue(t.Context(), "ours")
	if err != nil || !slices.Equal(queue, []Queued{{ID: "first"}, {ID: "second"}}) {
		t.Errorf("the queue is %+v (%v)", queue, err)
	}
	shells, err := client.Shells(t.Context(), "ours")
	if err != nil || !slices.Equal(shells, []Shell{{Command: "first"}, {Command: "second"}}) {
		t.Errorf("the shells are %+v (%v)", shells, err)
	}
	models, err := client.Models(t.Context())
	if err != nil || !slices.Equal(models, []string{"first", "second"}) {
		t.Errorf("the models are %q (%v)", models, err)
	}
}
