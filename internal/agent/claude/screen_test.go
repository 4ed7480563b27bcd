package claude

import (
	"reflect"
	"strings"
	"testing"

	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/agent/secret"
	"github.com/botmux/botmux/internal/agent/tmux"
	"github.com/botmux/botmux/internal/chat"
)

func TestOnlyClaudesOwnRowsOfAnAdoptedPaneAreShown(t *testing.T) {
	const (
		shell     = "$ cat private\nprivate\n"
		newBanner = " ▐▛███▛█   Claude Code v2.1.358\n"
		oldBanner = "╭─── Claude Code v2.1.123 ───╮\n│  ▐▛███▜▌  │\n"
		suspended = "Claude Code is suspended. Run `fg` to bring it back\n"
	)
	rule := strings.Repeat("─", 40) + "\n"
	work := "● Done\n" + rule + "❯\u00a0\n" + rule
	for name, test := range map[string]struct{ capture, want string }{
		"the full screen":   {work, work},
		"below a shell":     {shell + newBanner + work, newBanner + work},
		"an older Claude":   {shell + oldBanner + work, oldBanner + work},
		"just after fg":     {newBanner + work + suspended + shell, ""},
		"redrawn after fg":  {newBanner + work + suspended + shell + newBanner + work, newBanner + work},
		"an editor is open": {"private\n~\n~\n", ""},
	} {
		var shown strings.Builder
		for _, row := range claudesOwn(tmux.Paint(test.capture), terminal.ParseScreen(test.capture)) {
			shown.WriteString(row[0].Text + "\n")
		}
		if shown.String() != test.want {
			t.Errorf("%s shows\n%s", name, shown.String())
		}
	}
}

func TestAScreenKeepsItsStylesAndLosesItsSecrets(t *testing.T) {
	const capture = "key: \x1b[1m0123456789\x1b[0mabcdef\n" +
		"ghijkl\n" +
		"\x1b[38;5;174;48;2;1;2;3m[lark:k3f9x2] hi\x1b[39;49;7m|\x1b[0;91;2m!\n"
	mask := secret.NewMask([]string{"API_KEY=0123456789abcdefghijkl"})
	want := [][]chat.StyledText{
		{{Text: "key: ‹API_KEY›"}},
		{
			{Text: "hi              ", Style: chat.Style{Colour: "#d78787", Background: "#010203"}},
			{Text: "|", Style: chat.Style{Inverse: true}},
			{Text: "!", Style: chat.Style{Colour: "#ff938a", Dim: true}},
		},
	}
	if got := withoutSecrets(tmux.Paint(capture), mask); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}
