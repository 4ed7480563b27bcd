package render

import (
	"testing"
	"time"

	"github.com/botmux/botmux/internal/chat"
)

func TestATimeInFullHasItsWeekdayAndYearInTheConfiguredZone(t *testing.T) {
	lateOnSunday := chat.SayVerbatim.With(chat.Arg{Time: time.Date(2027, time.January, 3, 23, 0, 0, 0, time.UTC), InFull: true})
	for language, want := range map[string]string{"en": "Mon 4 Jan 2027 07:00 CST", "zh": "2027年1月4日 周一 07:00 CST"} {
		if got := New(language, time.FixedZone("CST", 8*60*60)).Phrase(lateOnSunday); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
