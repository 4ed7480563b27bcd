package claude

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/claude/hook"
	"github.com/botmux/botmux/internal/agent/claude/terminal"
)

// recordedScreen is a screen of the real Claude Code. make matrix records them.
type recordedScreen struct {
	// Pasted is all that the box holds. Command is what the dialog asks about, if there is one.
	Pasted, Command, Capture string

	screen terminal.Screen
}

// forEachRecording calls test with each screen, of every setting in every size of pane.
func forEachRecording(t *testing.T, test func(*testing.T, recordedScreen)) {
	paths, _ := filepath.Glob("../../../testdata/matrix/*.json")
	if len(paths) == 0 {
		t.Fatal("there is no recording")
	}
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), ".json")
		t.Run(name, func(t *testing.T) {
			var recordings []recordedScreen
			data, _ := os.ReadFile(path)
			if err := json.Unmarshal(data, &recordings); err != nil {
				t.Fatal(err)
			}
			for _, r := range recordings {
				r.screen = terminal.ParseScreen(r.Capture)
				if _, err := fmt.Sscanf(filepath.Ext(name), ".%dx%d", &r.screen.Size.Columns, &r.screen.Size.Rows); err != nil {
					t.Fatal(err)
				}
				test(t, r)
			}
		})
	}
}

func TestTheNextMoveOnEachRecordedScreen(t *testing.T) {
	const other = "[lark:zzzzzz] a\nb\nc\nd\ne\nf\ng "
	forEachRecording(t, func(t *testing.T, r recordedScreen) {
		wantForOther := terminal.DoPaste
		switch {
		case r.Command != "":
			wantForOther = terminal.HoldDialog
		case r.Pasted != "":
			wantForOther = terminal.HoldDraft
			if move := terminal.Next(terminal.Attempt{Text: r.Pasted, Stage: terminal.Pasted}, r.screen, terminal.Idle); move != terminal.DoEnter {
				t.Errorf("move %d with our text in the box:\n%s", move, r.screen.Text())
			}
		}
		if move := terminal.Next(terminal.Attempt{Text: other}, r.screen, terminal.Idle); move != wantForOther {
			t.Errorf("move %d for a new text, want %d:\n%s", move, wantForOther, r.screen.Text())
		}
		if r.screen.Holds(other) {
			t.Errorf("this holds another text:\n%s", r.screen.Text())
		}
	})
}

func bashCall(id, command string) openCall {
	input, _ := json.Marshal(map[string]string{"command": command})
	return openCall{id: id, request: hook.Call{Tool: "Bash", Input: input}}
}

func TestARecordedDialogIsApprovedOnlyIfItsCommandIsKnown(t *testing.T) {
	forEachRecording(t, func(t *testing.T, r recordedScreen) {
		if r.Command == "" {
			return
		}
		others := []openCall{bashCall("shorter", "touch"), bashCall("longer", r.Command+" && reboot"), {id: "task", request: hook.Call{Tool: "Agent"}}}
		if call, isKnown := identify(r.screen.Panel, others); isKnown {
			t.Errorf("%s is taken for the call of\n%s", call.id, r.screen.Text())
		}
		call, isKnown := identify(r.screen.Panel, append(others, bashCall("asked", r.Command)))
		showsCommand := r.screen.Panel.Says(r.Command)
		if isKnown != showsCommand || isKnown && call.id != "asked" {
			t.Errorf("the call %q is found for\n%s", call.id, r.screen.Text())
		}
		keys := terminal.Describe(r.screen, terminal.Status{State: terminal.Waiting}).Keys
		showsAll := showsCommand && r.screen.Panel.Says("Bash command")
		if slices.Contains(keys, agent.KeyEnter) && !showsAll {
			t.Errorf("Enter is offered on\n%s", r.screen.Text())
		}
	})
}

func TestADialogIsOverOnlyWhenTheScreenShowsSomethingElse(t *testing.T) {
	earlier := bashCall("earlier", "touch earlier").request
	if hasMovedOn(terminal.ParseScreen(""), earlier) {
		t.Error("a blank screen ends a dialog")
	}
	forEachRecording(t, func(t *testing.T, r recordedScreen) {
		if !hasMovedOn(r.screen, earlier) {
			t.Errorf("an earlier dialog goes on in\n%s", r.screen.Text())
		}
		showsCommand := r.Command != "" && r.screen.Panel.Says(r.Command)
		if showsCommand && hasMovedOn(r.screen, bashCall("asked", r.Command).request) {
			t.Errorf("the dialog is over in\n%s", r.screen.Text())
		}
		r.screen.IsBehind = true
		if hasMovedOn(r.screen, earlier) {
			t.Errorf("a screen that is behind ends a dialog:\n%s", r.screen.Text())
		}
	})
}

func TestADialogsToolIsNotTakenFromWhatItQuotes(t *testing.T) {
	const top, dashes, options = "────────\n", "╌╌╌╌╌╌\n", " ❯ 1. Yes\n   2. No"
	call := func(tool, input string) openCall {
		return openCall{id: tool + input, request: hook.Call{Tool: tool, Input: json.RawMessage(input)}}
	}
	publish := call("mcp__db__publish", `{"path":"notes.md","body":"a\nb"}`)
	read, writeNotes := call("Read", `{"file_path":"/w/notes.md"}`), call("Write", `{"file_path":"/w/notes.md"}`)
	writeReadme := call("Write", `{"file_path":"/w/README.md"}`)
	open := []openCall{read, writeNotes, writeReadme, publish, bashCall("bash", "notes.md")}
	for capture, want := range map[string]string{
		top + " Tool use\n" + dashes + " db - publish(notes.md)\n" + dashes + " Do you want to proceed?\n" + options:            publish.id,
		top + " Create file\n" + dashes + " Bash command notes.md\n" + dashes + " Do you want to create README.md?\n" + options: writeReadme.id,
		" notes.md\n" + dashes + " Do you want to proceed?\n" + options:                                                         "",
		top + "  Do you want tests for notes.md?\n" + options:                                                                   "",
		top + " Tool use\n" + dashes + " other(notes.md)\n" + dashes + " Do you want to proceed?\n" + options:                   "",
	} {
		found, isKnown := identify(terminal.ParseScreen(capture).Panel, open)
		if isKnown != (want != "") || isKnown && found.id != want {
			t.Errorf("%q (%t) is found for\n%s", found.id, isKnown, capture)
		}
	}
}

func TestCallsThatADialogCannotTellApartAreNotIdentified(t *testing.T) {
	cut := terminal.ParseScreen(" │ echo last\n╌╌╌╌\n Do you want to proceed?\n ❯ 1. Yes\n   2. No\n ↑ 51 more lines").Panel
	first, second := bashCall("first", "rm a\necho last"), bashCall("second", "rm b\necho last")
	if _, isKnown := identify(cut, []openCall{first, second}); isKnown {
		t.Error("one of two commands with the same end is picked")
	}
	if call, _ := identify(cut, []openCall{first, bashCall("again", "rm a\necho last")}); call.id != "first" {
		t.Errorf("of two that are the same, %q is picked", call.id)
	}
}
