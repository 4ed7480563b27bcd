package turnqueue

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/transcript"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil { // the command line can still choose another
		panic(err)
	}
	os.Exit(m.Run())
}

// daemon uses a queue as its package comment asks. All but the queue is what it has stored.
type daemon struct {
	t        rapid.TB
	queue    Queue
	expected []Expected
	settled  map[chat.InputKey]string
	turns    map[transcript.ID]bool
}

func newDaemon(t rapid.TB) *daemon {
	return &daemon{t: t, settled: map[chat.InputKey]string{}, turns: map[transcript.ID]bool{}}
}

func (d *daemon) expect(m Expected) {
	d.expected = append(d.expected, m)
	d.queue.Expect(m)
}

// restart returns the offset to read on from.
func (d *daemon) restart() int64 {
	cursor := d.queue.Cursor()
	d.queue = Queue{}
	d.queue.MoveTo(cursor, epoch.AddDate(-1, 0, 0))
	for _, m := range d.expected {
		if m.GivenUp || d.settled[m.ID] == "" {
			d.queue.Expect(m)
		}
	}
	return cursor
}

func (d *daemon) settle(id chat.InputKey, how string) {
	if d.settled[id] != "" {
		d.t.Fatalf("%s is settled as %q, and again as %q", id, d.settled[id], how)
	}
	d.settled[id] = how
}

func (d *daemon) handle(events []Event) {
	for _, e := range events {
		i := slices.IndexFunc(d.expected, func(m Expected) bool { return m.ID == e.Message })
		switch e.Kind {
		case Accepted:
			d.expected[i].Accepted = true
		case Withdrawn, Blocked:
			d.expected[i].GivenUp = true
			d.settle(e.Message, map[EventKind]string{Withdrawn: "withdrawn", Blocked: "blocked"}[e.Kind])
		case Ended:
			if d.turns[e.Turn.ID] {
				d.t.Fatalf("turn %s ends twice", e.Turn.ID)
			}
			d.turns[e.Turn.ID] = true
			for _, id := range e.Turn.Messages {
				if e.Turn.Outcome == chat.Answered {
					d.settle(id, e.Turn.Text)
				} else {
					d.settle(id, string(e.Turn.Outcome))
				}
			}
		case Running:
		}
	}
}

// claude writes what Claude Code would, and knows how each message should end.
type claude struct {
	file
	queued, served []Expected // those typed at the terminal have no id
	busy, replied  bool
	before         transcript.ID // the leaf before the turn
	turns          int
	want           map[chat.InputKey]string
}

func (c *claude) submit(m Expected) {
	if c.queued = append(c.queued, m); c.busy {
		c.add(transcript.KindEnqueued, m.Text)
	} else {
		c.start()
	}
}

func (c *claude) start() {
	c.busy, c.replied, c.before = true, false, c.leaf
	c.turns++
	c.dequeue(transcript.KindPrompt)
}

func (c *claude) dequeue(as transcript.Kind) {
	for _, m := range c.queued {
		c.add(as, m.Text)
		c.add(transcript.KindOther, "")
	}
	c.served, c.queued = append(c.served, c.queued...), nil
}

func (c *claude) finish(how string) {
	switch how {
	case "tool":
		c.add(transcript.KindReply, "narration")
		c.add(transcript.KindReply, "").Final = false
		c.add(transcript.KindToolResult, "")
		c.replied = true
		c.dequeue(transcript.KindAbsorbed)
		return
	case "answer", "answer with no marker":
		marker := how == "answer"
		how = fmt.Sprint("answer ", c.turns)
		if c.add(transcript.KindReply, how); marker {
			c.add(transcript.KindTurnEnd, "")
		}
	case "no_answer":
		c.add(transcript.KindTurnEnd, "")
	case "failed":
		c.add(transcript.KindError, "")
	case "interrupted":
		if c.replied {
			c.add(transcript.KindInterrupt, "")
		} else {
			c.leaf = c.before
		}
	}
	c.settle(c.served, how)
	if c.served, c.busy = nil, false; c.queued != nil {
		c.start()
	}
}

func (c *claude) settle(expected []Expected, how string) {
	for _, m := range expected {
		if m.ID != "" {
			c.want[m.ID] = how
		}
	}
}

func TestAnyInterleavingSettlesEachMessageOnceInItsTurn(t *testing.T) {
	words := rapid.SampledFrom([]string{"ok", "ok", "go\n\ton", "[lark:000001] ok"})
	ends := rapid.SampledFrom([]string{"tool", "tool", "answer", "answer with no marker", "no_answer", "failed", "interrupted"})
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			c, d, read := claude{want: map[chat.InputKey]string{}}, newDaemon(t), int64(0)
			readTo := func(end int64) {
				for ; read < end; read++ {
					d.handle(d.queue.Step(c.records[read]))
				}
			}
			for range 60 {
				switch end := int64(len(c.records)); rapid.IntRange(0, 9).Draw(t, "step") {
				case 0, 5:
					m := message(fmt.Sprint(len(d.expected)+1), words.Draw(t, "message"), c.now())
					d.expect(m)
					c.submit(m)
				case 1, 6, 8:
					if c.busy {
						c.finish(ends.Draw(t, "end"))
					}
				case 2:
					readTo(rapid.Int64Range(read, end).Draw(t, "read"))
				case 3:
					read = d.restart()
				case 4:
					c.submit(Expected{Text: rapid.SampledFrom([]string{"ok", "at the desk"}).Draw(t, "prompt")})
				case 7:
					for _, m := range c.queued {
						c.add(transcript.KindWithdrawn, m.Text)
					}
					c.settle(c.queued, "withdrawn")
					c.queued = nil
				case 9:
					if readTo(end); !c.busy {
						d.handle(d.queue.End())
					}
				}
			}
			for c.busy {
				c.finish("answer")
			}
			readTo(int64(len(c.records)))
			d.handle(d.queue.End())
			if !maps.Equal(d.settled, c.want) || len(d.turns) != c.turns {
				t.Fatalf("%d turns settle %v; want %d and %v", len(d.turns), d.settled, c.turns, c.want)
			}
		}
	})
}
