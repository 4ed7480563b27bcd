package fleet

import (
	"bytes"
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/link/linktest"
	"github.com/botmux/botmux/internal/store"
)

// onEachBroker runs a test with a started front, on the built-in broker and on a server that lets anyone do anything.
func onEachBroker(t *testing.T, test func(*testing.T, *testFront)) {
	t.Parallel()
	for name, fleet := range map[string]func(*testing.T) config.Fleet{
		"built in": func(t *testing.T) config.Fleet { return config.Fleet{Listen: freeAddress(t), Replicas: 1} },
		"open":     func(t *testing.T) config.Fleet { return startCluster(t, 1).fleet() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFront(t, &linktest.Ends{}, fleet(t))
			f.start()
			test(t, f)
		})
	}
}

func expectRefusal(t *testing.T, err error, why Reason, words string) {
	t.Helper()
	if !isRefused(err, why) || !strings.Contains(err.Error(), words) {
		t.Errorf("the error is %v, want %s with %q", err, why, words)
	}
}

func TestATokenWorksOnceAndForMinutes(t *testing.T) {
	onEachBroker(t, func(t *testing.T, f *testFront) {
		token := f.invite(store.Invitation{})
		var mu sync.Mutex
		var failures []error
		var joining sync.WaitGroup
		for range 4 {
			joining.Go(func() {
				_, _, err := Join(t.Context(), token, "")
				mu.Lock()
				defer mu.Unlock()
				failures = append(failures, err)
			})
		}
		joining.Wait()
		failures = slices.DeleteFunc(failures, func(err error) bool { return err == nil })
		if len(failures) != 3 {
			t.Errorf("%d of 4 were refused", len(failures))
		}
		for _, err := range failures {
			expectRefusal(t, err, BadToken, "has been used")
		}

		_, _, err := Join(t.Context(), f.invite(store.Invitation{Expires: time.Now().Add(-time.Second)}), "")
		expectRefusal(t, err, BadToken, "has expired")
		token.secret = "made up"
		_, _, err = Join(t.Context(), token, "")
		expectRefusal(t, err, BadToken, "does not know this token")
	})
}

func TestAMachineThatAsksAgainGetsTheSameAnswer(t *testing.T) {
	onEachBroker(t, func(t *testing.T, f *testFront) {
		token := f.invite(store.Invitation{Name: "gpu"})
		keys, first, err := Join(t.Context(), token, "")
		second, secondErr := apply(t.Context(), token, keys, "")
		check(t, err, secondErr)
		if first.Name != "gpu" || second.Name != "gpu" || !slices.Equal(second.Owners, []chat.UserID{"ou_olga"}) {
			t.Errorf("it is told %+v, and then %+v", first, second)
		}
		_, err = apply(t.Context(), f.invite(store.Invitation{}), keys, "other")
		expectRefusal(t, err, KeyInUse, "not a new one")
	})
}

func TestJoiningWaitsForAFrontThatIsStarting(t *testing.T) {
	t.Parallel()
	f := newBuiltInFront(t)
	token := f.invite(store.Invitation{})
	refusing, err := net.Listen("tcp", f.options.Config.Fleet.Listen)
	check(t, err)
	joined := make(chan error)
	go func() {
		_, _, err := Join(t.Context(), token, "")
		joined <- err
	}()
	first, err := refusing.Accept()
	check(t, err, first.Close(), refusing.Close())
	f.start()
	check(t, <-joined)
}

func TestAFrontDoesNotStartWithoutWhatItsMachinesRelyOn(t *testing.T) {
	t.Parallel()
	f := newBuiltInFront(t)
	f.start()
	h := f.join("laptop")
	rows := f.options.Store.Fleet()
	check(t, CheckFront(f.options.Config, rows))
	off, renamed, moved := f.options.Config, f.options.Config, f.options.Config
	off.Fleet.Listen = ""
	renamed.Fleet.Name = "Laptop"
	moved.StateDir = t.TempDir()
	for advice, cfg := range map[string]config.Config{"Set fleet.listen": off, "set fleet.name": renamed, "Restore it": moved} {
		if err := CheckFront(cfg, rows); err == nil || !strings.Contains(err.Error(), advice) {
			t.Errorf("%s: %v", advice, err)
		}
	}
	check(t, f.Lost(h.id, chat.Leaving), CheckFront(off, rows), CheckFront(moved, rows))
}

func TestNoTwoMachinesHaveOneName(t *testing.T) {
	t.Parallel()
	f := newBuiltInFront(t)
	f.start()
	f.join("laptop")
	open := f.invite(store.Invitation{})
	for name, words := range map[string]string{"LAPTOP": "called LAPTOP already", "server": "called server already", "a b": "one word"} {
		_, _, err := Join(t.Context(), open, name)
		expectRefusal(t, err, NameTaken, words)
	}
	_, _, err := Join(t.Context(), f.invite(store.Invitation{Name: "laptop"}), "")
	expectRefusal(t, err, NameTaken, "called laptop already")
	_, _, err = Join(t.Context(), f.invite(store.Invitation{Name: "gpu"}), "cpu")
	expectRefusal(t, err, NameTaken, "leave --name out")

	_, first, firstErr := Join(t.Context(), open, "")
	_, second, secondErr := Join(t.Context(), f.invite(store.Invitation{}), "")
	check(t, firstErr, secondErr)
	if first.Name != config.Hostname() || second.Name != config.Hostname()+"-2" {
		t.Errorf("two machines with one hostname are called %s and %s", first.Name, second.Name)
	}
}

func TestAnotherCertificateGetsNeitherTheTokenNorTheHost(t *testing.T) {
	t.Parallel()
	f, impostor := newBuiltInFront(t), newBuiltInFront(t)
	f.start()
	impostor.start()
	token := f.invite(store.Invitation{})
	token.URL = impostor.options.Config.Fleet.HostsURL()
	if _, _, err := Join(t.Context(), token, ""); !errors.Is(err, ErrWrongCertificate) {
		t.Errorf("joining fails with %v", err)
	}
	h := f.join("laptop")
	h.options.Config.Fleet.Front = token.URL
	member := h.start()
	linktest.Await(t, "the host to name the cause", func() bool { return strings.Contains(member.Status().Problem, ErrWrongCertificate.Error()) })
}

func TestARemovedMachineIsToldSoAndStops(t *testing.T) {
	onEachBroker(t, func(t *testing.T, f *testFront) {
		h := f.join("laptop")
		member := h.start()
		h.exchange("before")()
		check(t, f.Lost(h.id, chat.Removed))
		expectRefusal(t, <-member.ended, NotAMember, "was removed")
		linktest.Await(t, "its files to be deleted", func() bool {
			_, err := f.hub.session.Load().conn.jetStream.ObjectStore(t.Context(), f.hub.names.bucket(h.id))
			return err != nil
		})
		expectRefusal(t, <-h.start().ended, NotAMember, "was removed")
		f.join("laptop") // its name is free again
	})
}

func TestAMachineThatNeverJoinedIsToldSo(t *testing.T) {
	onEachBroker(t, func(t *testing.T, f *testFront) {
		h := f.join("laptop")
		keys, err := newKeys()
		check(t, err)
		keys.Front = h.options.Keys.Front
		h.options.Keys = keys
		expectRefusal(t, <-h.start().ended, NotAMember, "does not know this machine")
	})
}

func TestOfTwoMachinesWithOneKeyTheFirstStays(t *testing.T) {
	onEachBroker(t, func(t *testing.T, f *testFront) {
		h := f.join("laptop")
		first := h.start()
		h.exchange("before")()
		copied := *h
		copied.ends = &linktest.Ends{}
		copied.options.Host = copied.ends
		copied.options.Store = linktest.OpenStore(t).Host()
		expectRefusal(t, <-copied.start().ended, KeyInUse, "another machine is connected")
		h.exchange("after")()

		first.stop()
		h.start()
		h.exchange("after a restart")()
		if taken := copied.ends.Keys(); len(taken) > 0 {
			t.Errorf("the copy has taken %q", taken)
		}
	})
}

func TestTheBuiltInBrokerKeepsAHostToItsOwnSubjects(t *testing.T) {
	t.Parallel()
	f := newBuiltInFront(t)
	f.start()
	other, h := f.join("other"), f.join("laptop")
	n := f.hub.names
	conn, err := dialAsHost(t.Context(), h.options.Config.Fleet.Front, h.options.Keys)
	check(t, err)
	defer conn.end(nil)
	expectDenied := func(what, subject string, err error) {
		check(t, err, conn.nats.Flush())
		if last := conn.nats.LastError(); !errors.Is(last, nats.ErrPermissionViolation) || !strings.Contains(last.Error(), subject) {
			t.Errorf("it may %s %s: %v", what, subject, last)
		}
	}
	for _, subject := range []string{">", "_INBOX.>", n.inStream(inputs, other.id), n.inStream(updates, anyMachine), n.toHost(other.id, anyVerb), n.toFront(anyMachine, anyVerb)} {
		_, err := conn.nats.SubscribeSync(subject)
		expectDenied("listen to", subject, err)
	}
	for _, subject := range []string{
		n.inStream(updates, other.id), n.inStream(inputs, other.id), n.toFront(other.id, verbGreet), n.toHost(other.id, verbQuery),
		"$JS.API.CONSUMER.MSG.NEXT." + n.stream(inputs) + "." + string(other.id),
		"$JS.API.STREAM.MSG.GET." + n.stream(updates), "$JS.API.STREAM.PURGE." + n.stream(inputs), "$JS.API.STREAM.CREATE.mine",
		"$O." + n.bucket(other.id) + ".M.a", "$JS.API.STREAM.INFO.OBJ_" + n.bucket(other.id),
	} {
		expectDenied("publish to", subject, conn.nats.Publish(subject, nil))
	}

	anonymous := []nats.Option{nats.Secure(pinnedTLS(f.options.Keys.certificatePin())), nats.TLSHandshakeFirst()}
	borrowed := append(slices.Clip(anonymous), nats.Nkey(string(other.id), h.options.Keys.signing.Sign))
	for _, options := range [][]nats.Option{anonymous, borrowed} {
		if _, err := dial(t.Context(), h.options.Config.Fleet.Front, options...); !errors.Is(err, nats.ErrAuthorization) {
			t.Errorf("without a key of its own, a client gets %v", err)
		}
	}
}

func TestOnAnOpenServerOthersCanNeitherReadNorForge(t *testing.T) {
	t.Parallel()
	f := newFront(t, &linktest.Ends{}, startCluster(t, 1).fleet())
	f.start()
	h, other := f.join("laptop"), f.join("other")
	conn, err := dial(t.Context(), f.options.Config.Fleet.URL)
	check(t, err)
	defer conn.end(nil)
	everything, err := conn.nats.SubscribeSync(">")
	check(t, err, conn.nats.Flush())
	h.start()
	h.exchange("before")()

	n := f.hub.names
	asHost := sealer{own: other.options.Keys.sealing, peer: other.options.Keys.Front.Sealing, version: version}
	asFront := sealer{own: other.options.Keys.sealing, peer: publicKey(h.options.Keys.sealing), version: version}
	forged := envelope{ID: "forged", Body: []byte(`{"key":"forged","conversation":"laptop"}`)}
	check(t, asHost.publish(conn.nats, n.inStream(updates, h.id), forged), asFront.publish(conn.nats, n.inStream(inputs, h.id), forged), conn.nats.Flush())
	path := filepath.Join(t.TempDir(), "file")
	check(t, os.WriteFile(path, []byte("secret words"), 0o600))
	linktest.SendInput(t, f.options.Store, h.id, chat.Input{Conversation: "laptop", Key: "file", Extras: chat.Extras{Files: []string{path}}})
	h.exchange("after")()
	if taken := append(h.ends.Keys(), f.ends.Keys()...); slices.Contains(taken, "forged") {
		t.Errorf("taken: %q", taken)
	}

	check(t, conn.nats.Flush())
	seen, _, err := everything.Pending()
	check(t, err)
	for range seen {
		message, err := everything.NextMsg(time.Second)
		check(t, err)
		if bytes.Contains(message.Data, []byte("secret words")) || bytes.Contains(message.Data, []byte(ann)) {
			t.Errorf("%s can be read", message.Subject)
		}
	}
	if seen == 0 {
		t.Error("the listener saw nothing")
	}
}

func TestAHostCannotNameAFileOfTheFronts(t *testing.T) {
	t.Parallel()
	f := newBuiltInFront(t)
	f.start()
	h := f.join("laptop")
	member := h.start()
	h.exchange("before")()
	keysFile := filepath.Join(f.options.Config.FleetDir(), KeysFile)
	update := chat.Update{Key: "theft", Conversation: "laptop", Posts: []chat.Post{{Reply: chat.Reply{File: chat.File{Path: keysFile}}}}}
	check(t, deliver(context.Background(), member.line.Load(), update, []string{"/no/such/file"}))
	if got := f.ends.Updates()[1].Posts[0].Reply.File.Path; filepath.Dir(got) != f.options.Config.SpoolDir() {
		t.Errorf("the front would send %s", got)
	}

	update.Key, update.Conversation = "litter", "not its own"
	expectRefusal(t, deliver(context.Background(), member.line.Load(), update, []string{keysFile}), NotYours, "no such conversation")
	if saved, _ := os.ReadDir(f.options.Config.SpoolDir()); len(saved) > 0 {
		t.Errorf("the front has saved %v", saved)
	}
}
