package terminal

import (
	"strings"
	"testing"
	"time"
)

func TestOurTextIsNoDraftWhenANarrowedPaneHasCroppedIt(t *testing.T) {
	const text = "[lark:aaaaaa] two lines\n看一下这个构建为什么失败\nend "
	rule := strings.Repeat("─", 20)
	for rows, isOurs := range map[string]bool{
		"[lark:aaaaaa] two\n  看一下这个构建为什\n  end": true,
		"[Pasted text #1 +2":                     true,
		"[lark:aaaaaa] two\n  看一下\n  end":        false, // a person has deleted some of it
		"[lark:aaaaaa] t":                        false,
		"x[lark:aaaaaa] two\n  看一下这个构建为什\n  end": false,
		"[lark:aaaaaa] two\n  lines\n  看一下这个构建\n  为什么失败\n  end ⌁?": false,
		"a draft that is lo": false,
	} {
		screen := ParseScreen(rule + "\n❯\u00a0" + rows + "\n" + rule)
		for stage, ifNotOurs := range map[Stage]Move{Pasted: HoldDraft, Entered: Taken} {
			want := ifNotOurs
			if isOurs {
				want = HoldTooTall
			}
			if got := Next(Attempt{Text: text, Stage: stage, Since: time.Minute}, screen, Idle); got != want {
				t.Errorf("%q at stage %d: move %d, want %d", rows, stage, got, want)
			}
		}
	}
}
