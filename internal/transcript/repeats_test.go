package transcript_test

import (
	"fmt"
	"testing"

	"github.com/botmux/botmux/internal/transcript"
)

func TestARepeatIsNoticedThroughoutALongFile(t *testing.T) {
	const reach = 4096
	reply := func(n int) transcript.Record {
		return decode(t, fmt.Sprintf(`{"type":"assistant","uuid":"a%d","message":{"id":"m%[1]d","content":"ok"}}`, n))
	}
	var repeats transcript.Repeats
	for n := range 4 * reach {
		if repeats.Sift(reply(n)).Kind != transcript.KindReply {
			t.Fatalf("reply %d is taken for a repeat", n)
		}
		if earlier := max(n-reach, 0); repeats.Sift(reply(earlier)).Kind != transcript.KindOther {
			t.Fatalf("reply %d is taken for a new one after reply %d", earlier, n)
		}
	}
}
