package fleet

import (
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/link/linktest"
)

// throttle passes connections on to an address, at so many bytes a second in each direction, and returns its own address.
func throttle(t *testing.T, to string, rate int64) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	var running sync.WaitGroup
	t.Cleanup(func() {
		_ = listener.Close()
		running.Wait()
	})
	pass := func(to, from net.Conn) {
		const slices = 20
		for range time.Tick(time.Second / slices) {
			portion := make([]byte, rate/slices)
			n, readErr := from.Read(portion)
			if _, err := to.Write(portion[:n]); err != nil || readErr != nil {
				_ = to.Close()
				return
			}
		}
	}
	running.Go(func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			far, err := net.Dial("tcp", to)
			if err != nil {
				return
			}
			running.Go(func() { pass(far, near) })
			running.Go(func() { pass(near, far) })
		}
	})
	return listener.Addr().String()
}

func TestFilesCrossASlowNetworkWithoutEndingTheConnection(t *testing.T) {
	t.Parallel()
	f := newBuiltInFront(t)
	f.start()
	h := f.join("laptop")
	h.options.Config.Fleet.Front = "tls://" + throttle(t, f.options.Config.Fleet.Listen, 100<<10)
	member := h.start()
	h.exchange("before")()
	before := member.Status()

	content := make([]byte, 1<<20)
	down, up := filepath.Join(t.TempDir(), "down"), filepath.Join(t.TempDir(), "up")
	check(t, os.WriteFile(down, content, 0o600), os.WriteFile(up, content, 0o600))
	linktest.SendInput(t, f.options.Store, h.id, chat.Input{Conversation: "a", Key: "down", Extras: chat.Extras{Files: []string{down}}})
	h.sendUpdate(chat.Update{Key: "up", Posts: []chat.Post{{Reply: chat.Reply{File: chat.File{Path: up}}}}})
	linktest.Await(t, "both files", func() bool {
		return slices.Equal(append(h.ends.Files("down"), f.ends.Files("up")...), []string{string(content), string(content)})
	})
	if now := member.Status(); now != before {
		t.Errorf("the connection was %+v, and is %+v", before, now)
	}
}
