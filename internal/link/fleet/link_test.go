package fleet

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/link/linktest"
)

func linkOver(t *testing.T, ends *linktest.Ends, fleet config.Fleet) linktest.Link {
	f := newFront(t, ends, fleet)
	stopFront := f.start()
	h := f.join("laptop")
	h.options.Host = ends
	stopFront()
	start := func() func() {
		stopFront, member := f.start(), h.start()
		return func() {
			member.stop()
			stopFront()
		}
	}
	ask := func(ctx context.Context, query chat.Query) (chat.Answer, error) { return f.hub.Ask(ctx, h.id, query) }
	return linktest.Link{Front: f.options.Store, Host: h.options.Store, Machine: h.id, Start: start, Ask: ask}
}

func TestTheBuiltInBrokerKeepsTheContract(t *testing.T) {
	t.Parallel()
	linktest.Run(t, func(t *testing.T, ends *linktest.Ends) linktest.Link {
		return linkOver(t, ends, config.Fleet{Listen: freeAddress(t), Replicas: 1})
	})
}

func TestAClusterOfThreeKeepsTheContract(t *testing.T) {
	t.Parallel()
	c := startCluster(t, 3)
	linktest.Run(t, func(t *testing.T, ends *linktest.Ends) linktest.Link { return linkOver(t, ends, c.fleet()) })
}

func TestAClusterCanLoseAnyOneServer(t *testing.T) {
	t.Parallel()
	c := startCluster(t, 3)
	f := newFront(t, &linktest.Ends{}, c.fleet())
	f.start()
	h := f.join("laptop")
	h.start()
	h.exchange("first")()
	for i := range c.servers {
		c.stop(i)
		h.exchange(fmt.Sprint("without ", i))()
		c.start(i)
		linktest.Await(t, "the server to catch up", func() bool { return c.servers[i].Healthz(nil).Error == "" })
	}
}

func TestWhatTheBrokerLosesCostsOnlyTime(t *testing.T) {
	t.Parallel()
	brokerDir := func(f *testFront) string { return filepath.Join(f.options.Config.FleetDir(), "broker") }
	for name, spoil := range map[string]func(f *testFront, stop func()){
		"its store is deleted while it runs": func(f *testFront, _ func()) { check(f.t, os.RemoveAll(brokerDir(f))) },
		"its store is deleted while it is down": func(f *testFront, stop func()) {
			stop()
			check(f.t, os.RemoveAll(brokerDir(f)))
			f.start()
		},
		"its files are overwritten": func(f *testFront, stop func()) {
			stop()
			check(f.t, filepath.WalkDir(brokerDir(f), func(path string, entry os.DirEntry, err error) error {
				if err != nil || entry.IsDir() {
					return err
				}
				return os.WriteFile(path, []byte("garbage"), 0o600)
			}))
			f.start()
		},
		"its streams are deleted": func(f *testFront, _ func()) {
			js := f.hub.session.Load().conn.jetStream
			for name := range js.StreamNames(f.t.Context()).Name() {
				_ = js.DeleteStream(f.t.Context(), name) // the front may have connected anew by now
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newBuiltInFront(t)
			stop := f.start()
			h := f.join("laptop")
			h.start()
			h.exchange("before")()
			spoil(f, stop)
			h.exchange("after")()

			path := filepath.Join(t.TempDir(), "file")
			check(t, os.WriteFile(path, []byte("content"), 0o600))
			h.sendUpdate(chat.Update{Key: "file", Posts: []chat.Post{{Reply: chat.Reply{File: chat.File{Path: path}}}}})
			linktest.Await(t, "the file", func() bool { return slices.Equal(f.ends.Files("file"), []string{"content"}) })
		})
	}
}

func TestAWriteThatTheBrokerAcknowledgesAndLosesIsMadeAgain(t *testing.T) {
	t.Parallel()
	f := newBuiltInFront(t)
	f.start()
	h := f.join("laptop")
	h.start()
	h.exchange("before")()
	stream, err := f.hub.session.Load().conn.jetStream.Stream(t.Context(), f.hub.names.stream(inputs))
	check(t, err)
	linktest.Await(t, "the stream to be empty", func() bool { return holds(t, stream) == 0 })
	_, err = stream.PauseConsumer(t.Context(), string(h.id), time.Now().Add(time.Hour))
	check(t, err)

	awaitFirst, awaitSecond := h.exchange("lost"), h.exchange("later")
	linktest.Await(t, "the stream to have the input", func() bool { return holds(t, stream) > 0 })
	check(t, stream.Purge(t.Context()))
	_, err = stream.ResumeConsumer(t.Context(), string(h.id))
	check(t, err)
	awaitFirst()
	awaitSecond()
	if got, want := h.ends.Keys(), []string{"before", "lost", "later"}; !slices.Equal(got, want) {
		t.Errorf("the host has taken %q, want %q", got, want)
	}
}

func holds(t *testing.T, stream jetstream.Stream) uint64 {
	info, err := stream.Info(t.Context())
	check(t, err)
	return info.State.Msgs
}

func TestAMachineThatFallsSilentIsAwayUntilItIsBack(t *testing.T) {
	t.Parallel()
	f := newBuiltInFront(t)
	f.start()
	h := f.join("laptop")
	member := h.start()
	h.awaitPresence(chat.Online)
	member.stop()
	h.awaitPresence(chat.Away)
	if _, err := f.hub.Ask(t.Context(), h.id, chat.Query{}); !errors.Is(err, ErrAway) {
		t.Errorf("a query fails with %v", err)
	}
	await := h.exchange("meanwhile")
	h.start()
	await()
}

func TestWhatDoesNotGetAcrossToAMachineThatIsOnlineIsReported(t *testing.T) {
	t.Parallel()
	f := newBuiltInFront(t)
	f.start()
	h := f.join("laptop")
	h.start()
	fullDisk := func() error { return errors.New("the disk is full") }
	h.ends.Before("down", fullDisk)
	f.ends.Before("up", fullDisk)
	linktest.SendInput(t, f.options.Store, h.id, chat.Input{Conversation: "a", Key: "down"})
	h.sendUpdate(chat.Update{Conversation: "b", Key: "up"})
	h.exchange("fine")()
	linktest.Await(t, "both to be reported", func() bool { return f.isHeldUp("a") && f.isHeldUp("b") })
	if f.isHeldUp("laptop") {
		t.Error("a conversation that moves is reported too")
	}
}

func TestAHostOfAnotherVersionIsToldSoAndLosesNothing(t *testing.T) {
	t.Parallel()
	f := newBuiltInFront(t)
	f.start()
	h := f.join("laptop")
	await := h.exchange("meanwhile")
	for _, c := range []struct {
		version  int
		presence chat.Presence
		advice   string
	}{{version - 1, chat.TooOldRelease, "upgrade botmux here"}, {version + 1, chat.TooNewRelease, "have the front upgraded"}} {
		member := h.startWithVersion(c.version)
		h.awaitPresence(c.presence)
		linktest.Await(t, c.advice, func() bool { return strings.Contains(member.Status().Problem, c.advice) })
		member.stop()
	}
	if taken := append(h.ends.Keys(), f.ends.Keys()...); len(taken) > 0 {
		t.Errorf("%q was taken in another version", taken)
	}
	h.start()
	await()
}

func TestAnUpdateThatIsTooLargeKeepsItsOutcomesAndSaysSo(t *testing.T) {
	t.Parallel()
	f := newBuiltInFront(t)
	f.start()
	h := f.join("laptop")
	h.start()
	large := filepath.Join(t.TempDir(), "large")
	check(t, os.WriteFile(large, nil, 0o600), os.Truncate(large, maxPostedMB<<20+1))
	results := []chat.Result{{Input: "m1", Outcome: chat.Answered}}
	small := chat.Card{Reply: chat.Notice(chat.SayStop)}
	h.sendUpdate(chat.Update{Key: "text", Results: results, Cards: []chat.Card{small}, Posts: []chat.Post{{Reply: chat.Reply{}.AddCode(strings.Repeat("a", maxBodyMB<<20))}, small.Send()}})
	h.sendUpdate(chat.Update{Key: "file", Results: results, Cards: []chat.Card{small}, Posts: []chat.Post{{Reply: chat.Reply{File: chat.File{Path: large}}}, small.Send()}})
	linktest.Await(t, "both", func() bool { return len(f.ends.Updates()) == 2 })
	for _, update := range f.ends.Updates() {
		keepsTheRest := slices.Equal(update.Results, results) && len(update.Cards) == 1 && update.Posts[1].Reply.Blocks[0].Phrase.Say == chat.SayStop
		if !keepsTheRest || update.Posts[0].Reply.Blocks[0].Phrase.Say != chat.SayTooLargeForLink {
			t.Errorf("%s arrives as %+v", update.Key, update)
		}
	}
}

func TestAnInputArrivesWithTheRightsThatTheHostItselfGives(t *testing.T) {
	t.Parallel()
	f := newBuiltInFront(t)
	f.start()
	h := f.join("laptop")
	h.start().SetAccess(config.Access{Owners: []string{"ou_ann"}, Users: []string{"ou_bob"}})
	want := []chat.Principal{{User: "ou_ann", Owner: true}, {User: "ou_bob"}, {User: "ou_olga", Barred: true}}
	for _, person := range want {
		input := chat.Input{Conversation: "a", Key: chat.InputKey(person.User), From: chat.Principal{User: person.User, Owner: true}}
		linktest.SendInput(t, f.options.Store, h.id, input)
	}
	linktest.Await(t, "the inputs", func() bool { return len(h.ends.Inputs()) == len(want) })
	for i, input := range h.ends.Inputs() {
		if input.From != want[i] {
			t.Errorf("the host gets %+v, want %+v", input.From, want[i])
		}
	}
}
