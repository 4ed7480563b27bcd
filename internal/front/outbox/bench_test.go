package outbox

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/store"
)

var benchAnswer = strings.Repeat("The **tests** pass; see `main.go`.\n\n", 28)

// busy returns 200 chats' threads, and an outbox that has already finished some posts.
func busy(b *testing.B, finished int) (*fixture, []chat.Target) {
	f := start(b, unpaced)
	var targets []chat.Target
	for i := range 200 {
		targets = append(targets, f.thread(chat.ChatID(fmt.Sprint("oc_", i))))
	}
	f.check(f.store.Front().Update(func(tx *store.FrontTx) error {
		for seq := range finished {
			f.check(tx.Outbox().Add(f.draft(chat.OpSend, targets[0], "old")))
			f.check(tx.Outbox().Finish(store.Outgoing{Seq: int64(seq) + 2})) // start stored the first
		}
		return nil
	}))
	f.answer(targets[0], "fetches the token")
	f.wantPosts("token")
	return f, targets
}

// BenchmarkCommitToLark times an answer from its commit until Lark has it.
func BenchmarkCommitToLark(b *testing.B) {
	for _, finished := range []int{0, 100_000} {
		b.Run(fmt.Sprint(finished, " old posts"), func(b *testing.B) {
			f, targets := busy(b, finished)
			var delays []time.Duration
			for i := 0; b.Loop(); i++ {
				f.answer(targets[i%len(targets)], benchAnswer)
				committed := time.Now()
				f.check(f.Wait(b.Context(), func() bool { return len(f.PostsAfter(i+1)) > 0 }))
				delays = append(delays, f.PostsAfter(i + 1)[0].Arrived.Sub(committed))
				f.settle()
			}
			slices.Sort(delays)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(delays[len(delays)/2].Seconds()*1000, "p50-ms")
			b.ReportMetric(delays[len(delays)*99/100].Seconds()*1000, "p99-ms")
		})
	}
}

// BenchmarkTurns takes 200 chats through a reaction, an answer and the reaction's removal.
func BenchmarkTurns(b *testing.B) {
	f, targets := busy(b, 100_000)
	for b.Loop() {
		var reactions []chat.Post
		for i, to := range targets {
			reactions = append(reactions, f.draft(chat.OpReact, to, ""))
			f.put(reactions[i])
		}
		f.settle()
		for i, to := range targets {
			f.put(f.draft(chat.OpSend, to, benchAnswer), change(reactions[i], chat.OpUnreact, ""))
		}
		f.settle()
	}
	b.ReportMetric(float64(b.N*len(targets))/b.Elapsed().Seconds(), "turns/s")
}
