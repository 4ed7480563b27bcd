package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/link/linktest"
	"github.com/botmux/botmux/internal/sandbox/ports"
	"github.com/botmux/botmux/internal/store"
)

const ann chat.UserID = "ou_ann"

func check(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func freeAddress(t *testing.T) string {
	address, err := ports.Free()
	check(t, err)
	return address
}

// testFront is a hub with a real store, and ends that take the part of the front.
type testFront struct {
	t       *testing.T
	ends    *linktest.Ends
	options HubOptions
	hub     *Hub

	mu     sync.Mutex
	heldUp []chat.ConversationID
}

func newBuiltInFront(t *testing.T) *testFront {
	return newFront(t, &linktest.Ends{}, config.Fleet{Listen: freeAddress(t), Replicas: 1})
}

func newFront(t *testing.T, ends *linktest.Ends, fleet config.Fleet) *testFront {
	fleet.Name = "server"
	cfg := config.Config{StateDir: t.TempDir(), Fleet: fleet}
	keys, err := FrontKeys(cfg.FleetDir())
	check(t, err)
	f := &testFront{t: t, ends: ends}
	owners := func() []chat.UserID { return []chat.UserID{"ou_olga"} }
	f.options = HubOptions{Config: cfg, Keys: keys, Store: linktest.OpenStore(t).Front(), Front: ends, Presence: f, Owners: owners, Log: newLog(t, "front")}
	return f
}

func newLog(t *testing.T, name string) *zap.Logger { return zaptest.NewLogger(t).Named(name) }

func (f *testFront) start() (stop func()) {
	hub := NewHub(f.options)
	f.hub = hub
	stop = sync.OnceFunc(linktest.InBackground(func(ctx context.Context) {
		if err := hub.Run(ctx); err != nil {
			f.t.Error(err)
		}
	}))
	f.t.Cleanup(stop)
	linktest.Await(f.t, "the broker", func() bool { return hub.Status().Connected })
	return stop
}

func (f *testFront) Joined(chat.Machine) error { return nil }

func (f *testFront) Seen(id chat.MachineID, profile chat.Profile) error {
	return f.options.Store.Update(func(tx *store.FrontTx) error { return tx.Fleet().MarkOnline(id, profile, time.Now()) })
}

func (f *testFront) Lost(id chat.MachineID, why chat.Presence) error {
	return f.options.Store.Update(func(tx *store.FrontTx) error {
		_, err := tx.Fleet().SetPresence(id, why, time.Now())
		return err
	})
}

func (f *testFront) HeldUp(_ chat.MachineID, conversations []chat.ConversationID) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.heldUp = append(f.heldUp, conversations...)
	return nil
}

func (f *testFront) isHeldUp(id chat.ConversationID) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Contains(f.heldUp, id)
}

func (f *testFront) inviteText(invitation store.Invitation) (text string) {
	if invitation.Expires.IsZero() {
		invitation.Expires = time.Now().Add(time.Hour)
	}
	check(f.t, f.options.Store.Update(func(tx *store.FrontTx) (err error) {
		text, err = Inviter{Fleet: f.options.Config.Fleet, Keys: f.options.Keys}.Invite(tx, invitation)
		return err
	}))
	return text
}

func (f *testFront) invite(invitation store.Invitation) Token {
	token, err := ParseToken(f.inviteText(invitation))
	check(f.t, err)
	return token
}

// testHost is a machine of Ann's that has joined.
type testHost struct {
	front   *testFront
	ends    *linktest.Ends
	options MemberOptions
	id      chat.MachineID
}

func (f *testFront) join(name string) *testHost {
	token := f.invite(store.Invitation{Name: name, Person: ann})
	keys, _, err := Join(f.t.Context(), token, "")
	check(f.t, err)
	cfg := config.Config{StateDir: f.t.TempDir(), Fleet: config.Fleet{Front: token.URL}, Access: config.Access{Owners: []string{string(ann)}}}
	h := &testHost{front: f, ends: &linktest.Ends{}, id: keys.ID()}
	h.options = MemberOptions{Config: cfg, Keys: keys, Store: linktest.OpenStore(f.t).Host(), Host: h.ends, Release: "v1", Log: newLog(f.t, name)}
	return h
}

// running is one run of a member.
type running struct {
	*Member
	stop func()
	// ended gets what Run returns.
	ended chan error
}

func (h *testHost) start() running { return h.startWithVersion(version) }

func (h *testHost) startWithVersion(version int) running {
	r := running{Member: NewMember(h.options), ended: make(chan error, 1)}
	r.sealer.version = version
	r.stop = sync.OnceFunc(linktest.InBackground(func(ctx context.Context) { r.ended <- r.Run(ctx) }))
	h.front.t.Cleanup(r.stop)
	return r
}

func (h *testHost) awaitPresence(want chat.Presence) {
	h.front.t.Helper()
	linktest.Await(h.front.t, "the machine to be "+string(want), func() bool {
		machine, err := h.front.options.Store.Fleet().Machine(h.id)
		return err == nil && machine.Presence == want
	})
}

// exchange queues a row in each direction, and returns a function that waits for both.
func (h *testHost) exchange(key string) (await func()) {
	t, id := h.front.t, chat.ConversationID(h.options.Keys.Name)
	linktest.SendInput(t, h.front.options.Store, h.id, chat.Input{Conversation: id, Key: chat.InputKey(key), Text: "secret words"})
	h.sendUpdate(chat.Update{Conversation: id, Key: chat.UpdateKey(key)})
	return func() {
		t.Helper()
		linktest.Await(t, key+" to cross in both directions", func() bool {
			return slices.Contains(h.ends.Keys(), key) && slices.Contains(h.front.ends.Keys(), key)
		})
	}
}

func (h *testHost) sendUpdate(update chat.Update) {
	update.Conversation = cmp.Or(update.Conversation, chat.ConversationID(h.options.Keys.Name))
	linktest.Bind(h.front.t, h.front.options.Store, h.id, update.Conversation)
	check(h.front.t, h.options.Store.Update(func(tx *store.HostTx) error { return tx.SendUpdate(update) }))
}

// cluster is NATS servers of the test's own, with JetStream and with no accounts.
type cluster struct {
	t       *testing.T
	options []*server.Options
	servers []*server.Server
}

func startCluster(t *testing.T, size int) *cluster {
	c := &cluster{t: t, servers: make([]*server.Server, size)}
	var routes []*url.URL
	for i := range size {
		options := &server.Options{ServerName: fmt.Sprint("node", i), Host: "127.0.0.1", Port: freePort(t), JetStream: true, StoreDir: t.TempDir(), NoSigs: true}
		options.JetStreamMaxStore = 1 << 30
		if size > 1 {
			options.Cluster = server.ClusterOpts{Name: "cluster", Host: "127.0.0.1", Port: freePort(t)}
			routes = append(routes, &url.URL{Scheme: "nats", Host: fmt.Sprint("127.0.0.1:", options.Cluster.Port)})
		}
		c.options = append(c.options, options)
	}
	for i, options := range c.options {
		options.Routes = routes
		c.start(i)
		t.Cleanup(func() { c.stop(i) })
	}
	linktest.Await(t, "the cluster to have a leader", func() bool { return slices.ContainsFunc(c.servers, (*server.Server).JetStreamIsLeader) })
	return c
}

func freePort(t *testing.T) int {
	address, err := net.ResolveTCPAddr("tcp", freeAddress(t))
	check(t, err)
	return address.Port
}

func (c *cluster) start(i int) {
	s, err := server.NewServer(c.options[i].Clone())
	check(c.t, err)
	s.Start()
	c.servers[i] = s
	linktest.Await(c.t, "a server", func() bool { return s.ReadyForConnections(time.Second) })
}

func (c *cluster) stop(i int) {
	c.servers[i].Shutdown()
	c.servers[i].WaitForShutdown()
}

func (c *cluster) fleet() config.Fleet {
	var urls []string
	for _, s := range c.servers {
		urls = append(urls, s.ClientURL())
	}
	return config.Fleet{URL: strings.Join(urls, ","), Replicas: len(urls)}
}
