package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/botmux/botmux/internal/agent/claude/keymap"
	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/agent/tmux"
	"github.com/botmux/botmux/internal/sandbox/model"
)

var (
	wholeMatrix  = flag.Bool("matrix", false, "run every setting of Claude's in every size of pane")
	recordMatrix = flag.Bool("record", false, "save the matrix's screens in testdata/matrix")
)

var paneSizes = []tmux.Size{tinyPane, {Columns: 30, Rows: 10}, {Columns: 44, Rows: 14}, usualPane}

// setting is a way in which people have their Claude set up.
type setting struct {
	name string
	// settings are members of settings.json, and keys is keybindings.json.
	settings, keys string
	flags          []string
	isOld          bool
	// usualSize is the index of the size in which it is always tested, plus one. The whole matrix has all sizes.
	usualSize int
}

func statusLine(output string) string {
	return `"statusLine":{"type":"command","command":` + jsonText("printf '"+output+"'") + `}`
}

func inMode(mode string) []string { return []string{"--permission-mode", mode} }

var matrixSettings = []setting{
	{name: "plain", usualSize: 1},
	{name: "vim", settings: `"editorMode":"vim"`, usualSize: 2},
	{name: "keys", usualSize: 4, keys: `{"bindings":[
		{"context":"Chat","bindings":{"enter":"chat:newline","meta+enter":"chat:submit","escape":null}},
		{"context":"Select","bindings":{"enter":null,"ctrl+y":"select:accept","down":null}}]}`},
	{name: "status-line", settings: statusLine(`\033[32mmain\033[0m | 模型 42%%`)},
	{name: "status-like-a-box", settings: statusLine(`────────\n❯ main ❯ x\n────────`), usualSize: 3},
	{name: "status-tall", settings: statusLine(`one\ntwo\n\nfour\n⏸ five on`)},
	{name: "named", flags: []string{"--name", "退款 bug with a long name"}},
	{name: "light", settings: `"theme":"light-daltonized"`},
	{name: "ansi", settings: `"theme":"dark-ansi"`},
	{name: "classic", settings: `"tui":"default"`, usualSize: 3},
	{name: "accept-edits", flags: inMode("acceptEdits")},
	{name: "plan", flags: inMode("plan")},
	{name: "auto", flags: inMode("auto")},
	{name: "dont-ask", flags: inMode("dontAsk")},
	{name: "bypass", settings: `"skipDangerousModePermissionPrompt":true`, flags: inMode("bypassPermissions")},
	{name: "old", isOld: true},
	{name: "old-vim", isOld: true, settings: `"editorMode":"vim"`},
}

// TestMatrix sends, approves and stops in an adopted pane. make matrix runs all of it.
func TestMatrix(t *testing.T) {
	t.Parallel()
	for _, s := range matrixSettings {
		for i, size := range paneSizes {
			if *wholeMatrix || s.usualSize == i+1 {
				name := fmt.Sprintf("%s.%dx%d", s.name, size.Columns, size.Rows)
				t.Run(name, func(t *testing.T) { s.test(start(t), name, size) })
			}
		}
	}
}

func (s setting) sitDown(w *world, size tmux.Size) desk {
	members := []string{`"permissions":{"ask":["Bash(touch *)"]}`} // so that each mode asks
	if s.settings != "" {
		members = append(members, s.settings)
	}
	configDir := filepath.Join(w.Home, ".claude")
	w.write(filepath.Join(configDir, "settings.json"), "{"+strings.Join(members, ",")+"}")
	if s.keys != "" {
		w.write(filepath.Join(configDir, keymap.FileName), s.keys)
	}
	executable := newClaude
	if s.isOld {
		executable = oldClaude
	}
	w.Config["claude.command"] = jsonText(executable) // it gets the hooks that its version has
	w.check(w.WriteConfig())
	w.cli("hooks", "install")
	const allowBypassAsRoot = "IS_SANDBOX=1"
	return w.sitDownIn(size, slices.Concat([]string{"env", allowBypassAsRoot, executable}, inMode("default"), s.flags)...)
}

func (s setting) test(w *world, name string, size tmux.Size) {
	d := s.sitDown(w, size)
	asks := s.name != "dont-ask"
	if *recordMatrix {
		d.record(name, asks)
	}
	thread := d.adopt()
	w.sendEachShape(thread)

	w.play("make it", model.Bash("touch made"))
	id := w.sayIn(thread, "make it")
	if asks {
		w.press("Allow", nil)
	}
	w.reply(id, "re: make it")
	if w.exists("made") != asks {
		w.t.Errorf("the command ran: %t", !asks)
	}

	w.hold("never ends")
	id = w.sayIn(thread, "never ends")
	w.asked("never ends")
	w.sayIn(thread, "/stop")
	w.reply(id, "interrupted")
	w.talk(thread, "after")
	w.wantPosts(0, "draft", "open question")
}

// recordedScreen is one screen of testdata/matrix, with what botmux has to make of it.
type recordedScreen struct {
	// Pasted is all that the box holds. Command is what the dialog asks about, if there is one.
	Pasted, Command string `json:",omitempty"`
	Capture         string
}

// record saves the screens of an empty box, of each shape of text as botmux pastes it, and of a permission dialog.
func (d desk) record(name string, asks bool) {
	var screens []recordedScreen
	save := func(screen recordedScreen, shows func(terminal.Screen) bool) {
		d.wait("the screen to record", func() bool {
			shot, err := d.Pane.Shoot(d.t.Context())
			d.check(err)
			screen.Capture = shot.Capture
			parsed := terminal.ParseScreen(shot.Capture)
			parsed.Size = shot.Size
			return shows(parsed)
		})
		screens = append(screens, screen)
	}
	isEmpty := func(s terminal.Screen) bool { return s.HasBox && s.Box == "" }
	save(recordedScreen{}, isEmpty)
	for _, shape := range shapes {
		text := "[lark:abc123] " + shape.text + " "
		if !d.screen().Fits(text) {
			text = terminal.Fold(text)
		}
		d.check(d.Paste(d.t.Context(), text))
		save(recordedScreen{Pasted: text}, func(s terminal.Screen) bool { return s.Holds(text) })
		d.check(d.Erase(d.t.Context(), text))
		d.wait("an empty box", func() bool { return isEmpty(d.screen()) })
	}
	if asks {
		const command = "touch recorded"
		d.play("ask", model.Bash(command))
		d.draft("ask")
		d.check(d.Perform(d.t.Context(), keymap.Submit))
		save(recordedScreen{Command: command}, func(s terminal.Screen) bool { return s.Dialog.Focus == "Yes" })
		d.check(d.Chooser().Refuse(d.t.Context(), func(terminal.Screen) bool { return true }, "only a recording"))
		d.wait("the turn to end", func() bool { return d.pidFile().State.AtRest() })
	}
	encoded, err := json.MarshalIndent(screens, "", " ")
	d.check(err)
	d.check(os.WriteFile(filepath.Join("..", "testdata", "matrix", name+".json"), append(encoded, '\n'), 0o600))
}

func TestAScreenReaderSettingIsNamed(t *testing.T) {
	w := start(t)
	w.write(filepath.Join(w.Home, ".claude", "settings.json"), `{"axScreenReader":true}`)
	w.reply(w.say("hello"), keymap.ScreenReaderSetting)
}
