package terminal

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
)

// besideSidebar draws rows to the left of a diff, with the codes that Claude Code 2.1.358 uses.
func besideSidebar(rows ...string) string {
	const divider = "\x1b[2m\x1b[48;5;235m│\x1b[0m\x1b[39m\x1b[48;5;235m"
	sidebar := []string{"           ✕", "1 file changed +1 -1", "────────────", " 2 -two", " 2 +2"}
	var screen strings.Builder
	for i, row := range rows {
		fmt.Fprintf(&screen, "\x1b[49m%-40s%s", row, divider)
		if i < len(sidebar) {
			screen.WriteString(sidebar[i])
		}
		screen.WriteString("\n")
	}
	return screen.String() + "\x1b[49m"
}

var permissionRows = []string{
	strings.Repeat("─", 40),
	" Bash command",
	strings.Repeat("╌", 40),
	" \x1b[2m│\x1b[0m echo │ one",
	strings.Repeat("╌", 40),
	" Do you want to proceed?",
	" ❯ 1. Yes",
	"   2. No",
	"",
	" tab to amend · esc to cancel",
}

func TestTheDiffSidebarIsLeftOutOfTheScreen(t *testing.T) {
	inputBox := drawBox("❯\u00a0a draft")
	got := ParseScreen(besideSidebar("", "● Update(cart.js)", "", "● Done", "") + inputBox)
	want := ParseScreen("\n● Update(cart.js)\n\n● Done\n\n" + inputBox)
	if got.Text() != want.Text() || got.Box != "a draft" {
		t.Errorf("the box holds %q, and the screen is\n%s", got.Box, got.Text())
	}
}

func TestADialogBesideTheDiffSidebarIsReadAsWithoutIt(t *testing.T) {
	rows := append([]string{"", "● Update(cart.js)"}, permissionRows...)
	got := ParseScreen(besideSidebar(rows...))
	want := ParseScreen(strings.Join(rows, "\n"))
	if !got.Panel.Whole || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}

func TestOutputThatLooksLikeASidebarHidesNothingOfADialog(t *testing.T) {
	screen := ParseScreen(besideSidebar("", "") + strings.Join(permissionRows, "\n"))
	if !screen.Panel.Says("echo │ one") {
		t.Errorf("the screen is\n%s", screen.Text())
	}
}

func TestTheBarBesideATallCommandIsNoSidebar(t *testing.T) {
	rows := append([]string{" \x1b[2m│\x1b[0m echo ✕"}, permissionRows[3:]...)
	if text := ParseScreen(strings.Join(rows, "\n")).Text(); !strings.Contains(text, "echo ✕") || !strings.Contains(text, "echo │ one") {
		t.Errorf("the screen is\n%s", text)
	}
}
