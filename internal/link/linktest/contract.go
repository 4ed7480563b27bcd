// Package linktest has the contract that every link must pass.
package linktest

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/store"
	"github.com/botmux/botmux/internal/store/storetest"
)

// Link is one between a front and a host, which may share a store.
type Link struct {
	Front   store.Front
	Host    store.Host
	Machine chat.MachineID
	// Start runs both ends until stop is called. That can be repeated.
	Start func() (stop func())
	Ask   func(context.Context, chat.Query) (chat.Answer, error)
}

// Run holds the links that newLink makes to the contract.
func Run(t *testing.T, newLink func(*testing.T, *Ends) Link) {
	run := func(name string, isUp bool, test func(trial)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ends := &Ends{}
			test(trial{t: t, ends: ends, link: newLink(t, ends), isUp: isUp})
		})
	}
	for name, test := range map[string]func(trial){
		"the rows of each conversation keep their order":    keepsOrder,
		"a row that fails holds up only its conversation":   failureHoldsUpOneConversation,
		"a row that is slow holds up only its conversation": slownessHoldsUpOneConversation,
		"what was not taken is carried after a restart":     survivesRestarts,
		"a text arrives as it was, however long":            carriesLongText,
		"files arrive whole":                                carriesFiles,
	} {
		run("down/"+name, false, test)
		run("up/"+name, true, test)
	}
	run("a query gets its answer, or its failure", false, answersQueries)
}

// trial sends rows in one direction. A row's conversation is the first letter of its key.
type trial struct {
	t    *testing.T
	ends *Ends
	link Link
	isUp bool
}

func (tr trial) check(err error) {
	tr.t.Helper()
	if err != nil {
		tr.t.Fatal(err)
	}
}

func (tr trial) send(keys ...string) {
	for _, key := range keys {
		tr.sendWith(key, "", nil)
	}
}

func (tr trial) sendWith(key, text string, files []string) {
	id := chat.ConversationID(key[:1])
	if !tr.isUp {
		SendInput(tr.t, tr.link.Front, tr.link.Machine, chat.Input{Conversation: id, Key: chat.InputKey(key), Text: text, Extras: chat.Extras{Files: files}})
		return
	}
	Bind(tr.t, tr.link.Front, tr.link.Machine, id)
	update := chat.Update{Conversation: id, Key: chat.UpdateKey(key), Posts: []chat.Post{{Reply: chat.Reply{}.AddMarkdown(text)}}}
	for _, path := range files {
		update.Posts = append(update.Posts, chat.Post{Reply: chat.Reply{File: chat.File{Path: path}}})
	}
	tr.check(tr.link.Host.Update(func(tx *store.HostTx) error { return tx.SendUpdate(update) }))
}

// Bind puts a conversation on a machine, unless it is on one.
func Bind(t *testing.T, front store.Front, machine chat.MachineID, id chat.ConversationID) {
	t.Helper()
	err := front.Update(func(tx *store.FrontTx) error {
		binding, err := tx.Bindings().Of(id)
		if binding != nil || err != nil {
			return err
		}
		return tx.Bindings().Add(store.Binding{Conversation: id, Chat: chat.ChatID(id), Machine: machine})
	})
	if err != nil {
		t.Fatal(err)
	}
}

// SendInput queues an input for a machine.
func SendInput(t *testing.T, front store.Front, machine chat.MachineID, input chat.Input) {
	t.Helper()
	Bind(t, front, machine, input.Conversation)
	if err := front.Update(func(tx *store.FrontTx) error { return tx.SendInput(input) }); err != nil {
		t.Fatal(err)
	}
}

// Await fails the test if a condition does not come to hold.
func Await(t *testing.T, what string, holds func() bool) {
	t.Helper()
	const patience = time.Minute
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain for %s", what)
		}
	}
}

// awaitLeft waits until the sender has only so many rows left.
func (tr trial) awaitLeft(want int) {
	tr.t.Helper()
	count := tr.link.Front.Downlink(tr.link.Machine).Len
	if tr.isUp {
		count = tr.link.Host.Uplink().Len
	}
	Await(tr.t, fmt.Sprint(want, " rows to be left"), func() bool {
		left, err := count()
		return err == nil && left == want
	})
}

// expect checks what has been taken, conversation by conversation.
func (tr trial) expect(want ...string) {
	tr.t.Helper()
	got := tr.ends.Keys()
	slices.SortStableFunc(got, func(a, b string) int { return strings.Compare(a[:1], b[:1]) })
	if !slices.Equal(got, want) {
		tr.t.Fatalf("taken: %q, want %q", got, want)
	}
}

func keepsOrder(tr trial) {
	defer tr.link.Start()()
	var want []string
	for _, conversation := range "abcdefghijklmnopqrstuvwxyz" {
		for number := range 4 {
			want = append(want, fmt.Sprint(string(conversation), number))
		}
	}
	tr.send(slices.SortedStableFunc(slices.Values(want), func(a, b string) int { return strings.Compare(a[1:], b[1:]) })...)
	tr.awaitLeft(0)
	tr.expect(want...)
}

func failureHoldsUpOneConversation(tr trial) {
	var tries atomic.Int32
	tr.ends.Before("a2", func() error { return fmt.Errorf("no, for the %d. time", tries.Add(1)) })
	tr.ends.Before("c1", func() error { panic("no") })
	defer tr.link.Start()()
	tr.send("a1", "a2", "b1", "a3", "c1", "b2")
	tr.awaitLeft(3)
	Await(tr.t, "more tries", func() bool { return tries.Load() > 2 })
	tr.expect("a1", "b1", "b2")

	tr.ends.Before("a2", nil)
	tr.ends.Before("c1", nil)
	tr.awaitLeft(0)
	tr.expect("a1", "a2", "a3", "b1", "b2", "c1")
}

func slownessHoldsUpOneConversation(tr trial) {
	defer tr.link.Start()()
	gate, open := context.WithCancel(context.Background())
	defer open()
	tr.ends.Before("a1", func() error {
		<-gate.Done()
		return nil
	})
	tr.send("a1", "a2", "b1")
	tr.awaitLeft(2)
	tr.expect("b1")
	open()
	tr.awaitLeft(0)
	tr.expect("a1", "a2", "b1")
}

func survivesRestarts(tr trial) {
	tr.ends.Before("a2", func() error { return errors.New("no") })
	stop := sync.OnceFunc(tr.link.Start())
	defer stop()
	tr.send("a1", "a2")
	tr.awaitLeft(1)
	stop()

	tr.send("a3")
	tr.ends.Before("a2", nil)
	defer tr.link.Start()()
	tr.awaitLeft(0)
	tr.expect("a1", "a2", "a3")
}

func carriesLongText(tr trial) {
	defer tr.link.Start()()
	want := []string{"<b>&\x00\"\\ 你好 🙂\r\n", strings.Repeat("<长>", 80_000), strings.Repeat("a long line\n", 250_000)}
	for i, text := range want {
		tr.sendWith(fmt.Sprint("a", i), text, nil)
	}
	tr.awaitLeft(0)
	var got []string
	for _, input := range tr.ends.Inputs() {
		got = append(got, input.Text)
	}
	for _, update := range tr.ends.Updates() {
		got = append(got, update.Posts[0].Reply.Blocks[0].Markdown)
	}
	if !slices.Equal(got, want) {
		tr.t.Errorf("%d texts have arrived, and not as they were sent", len(got))
	}
}

func carriesFiles(tr trial) {
	defer tr.link.Start()()
	var want, paths []string
	for _, size := range []int{0, 1, 1 << 20, 5<<20 + 7} {
		content := make([]byte, size)
		_, _ = rand.NewChaCha8([32]byte{}).Read(content) // it never fails
		path := filepath.Join(tr.t.TempDir(), fmt.Sprint("file ", size))
		tr.check(os.WriteFile(path, content, 0o600))
		want = append(want, string(content))
		paths = append(paths, path)
	}
	tr.sendWith("a1", "", paths)
	tr.awaitLeft(0)
	if got := tr.ends.Files("a1"); !slices.Equal(got, want) {
		tr.t.Errorf("%d files have arrived, and not as they were sent", len(got))
	}
}

func answersQueries(tr trial) {
	defer tr.link.Start()()
	tr.send("a1")
	tr.awaitLeft(0)
	long := chat.Answer{List: chat.List{More: 2, Conversations: slices.Repeat([]chat.Summary{{ID: "a", Title: "a title"}}, 20_000)}}
	tr.ends.AnswerWith(func(query chat.Query) (chat.Answer, error) {
		if query.List.Page == 1 {
			return long, nil
		}
		return chat.Answer{}, errors.New("no such page")
	})
	got, err := tr.link.Ask(tr.t.Context(), chat.Query{List: &chat.ListQuery{Page: 1}})
	if err != nil || !reflect.DeepEqual(got, long) {
		tr.t.Errorf("the answer lists %d conversations, and the error is %v", len(got.List.Conversations), err)
	}
	_, err = tr.link.Ask(tr.t.Context(), chat.Query{List: &chat.ListQuery{Page: 2}})
	if err == nil || err.Error() != "no such page" {
		tr.t.Errorf("a failure comes back as %v", err)
	}
}

// OpenStore returns a new one, which is closed when the test ends.
func OpenStore(t *testing.T) *store.Store {
	t.Helper()
	st, err := store.Open(storetest.NewDir(t))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = st.Close() })
	return st
}

// InBackground runs work until stop is called, which waits for it.
func InBackground(work ...func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	for _, run := range work {
		running.Go(func() { run(ctx) })
	}
	return func() {
		cancel()
		running.Wait()
	}
}
