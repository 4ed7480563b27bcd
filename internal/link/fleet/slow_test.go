package fleet

import (
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"golang.org/x/time/rate"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/link/linktest"
)

// throttle passes connections on to an address, at so many bytes a second in each direction, and returns its own address.
func throttle(t *testing.T, to string, bytesPerSecond int) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	var running sync.WaitGroup
	t.Cleanup(func() {
		_ = listener.Close()
		running.Wait()
	})
	pass := func(to, from net.Conn) {
		// The burst makes up for the time in which a busy machine has not run this.
		limiter := rate.NewLimiter(rate.Limit(bytesPerSecond), bytesPerSecond/2)
		portion := make([]byte, bytesPerSecond/20)
		for {
			n, readErr := from.Read(portion)
			time.Sleep(limiter.ReserveN(time.Now(), n).Delay())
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
