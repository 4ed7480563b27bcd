package keymap

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func directoryWith(t *testing.T, name, text string) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}

func load(t *testing.T, context, bindings string) Map {
	t.Helper()
	m, err := Load(directoryWith(t, FileName, `{"bindings":[{"context":"`+context+`","bindings":{`+bindings+`}}]}`))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestTheKeyOfAnAction(t *testing.T) {
	for _, c := range []struct {
		context, bindings string
		action            Action
		want              string
	}{
		{"Chat", ``, Submit, "\r"},
		{"Chat", `"ctrl+g":"chat:submit"`, Submit, "\r"},
		{"Select", `"enter":null`, Submit, "\r"},
		{"Chat", `"enter":"chat:newline","meta+enter":"chat:submit"`, Submit, "\x1b\r"},
		{"Chat", `"Return":"chat:newline","Alt+Enter":"chat:submit"`, Submit, "\x1b\r"},
		{"Chat", `"enter":"chat:newline","shift+ctrl+enter":"chat:submit"`, Submit, "\x1b[13;6u"},
		{"Chat", `"enter":"chat:newline","ctrl+k ctrl+s":"chat:submit"`, Submit, "\x0b\x13"},
		{"Chat", `"enter":"chat:newline"`, Submit, "\x18\r"},
		{"Chat", `"enter":null,"ctrl+x enter":null,"f5":"chat:submit"`, Submit, ""},
		{"Chat", `"esc":null`, Interrupt, ""},
		{"Select", `"down":null`, Next, "\x0e"},
		{"Select", `"down":null,"ctrl+down":"select:next"`, Next, "\x1b[1;5B"},
	} {
		got, found := load(t, c.context, c.bindings).Key(c.action)
		if got != c.want || found != (c.want != "") {
			t.Errorf("with %s, %s is %q", c.bindings, c.action, got)
		}
	}
}

func TestProblemsNameTheFileAndTheAction(t *testing.T) {
	if problems := load(t, "Chat", `"enter":"chat:newline","escape":null`).Problems(); len(problems) > 0 {
		t.Errorf("keys that botmux can do without are problems: %q", problems)
	}
	problems := load(t, "Select", `"enter":null`).Problems()
	if len(problems) != 1 || !strings.Contains(problems[0], FileName+" leaves select:accept without a key") {
		t.Errorf("the problems are %q", problems)
	}
}

func TestAMissingOrBrokenFileChangesNothing(t *testing.T) {
	missing, missingErr := Load(t.TempDir())
	broken, brokenErr := Load(directoryWith(t, FileName, `{"bindings":[`))
	if missingErr != nil || brokenErr == nil || missing.IsRebound(Submit) || broken.IsRebound(Submit) {
		t.Errorf("the errors are %v and %v", missingErr, brokenErr)
	}
}

func TestVimModeIsFoundInEitherFile(t *testing.T) {
	for _, name := range []string{"settings.json", ".claude.json"} {
		if !LoadPreferences(directoryWith(t, name, `{"editorMode":"vim"}`)).UsesVim() {
			t.Errorf("%s is not read", name)
		}
	}
}

func TestPreferencesMayStartWithAByteOrderMark(t *testing.T) {
	if !LoadPreferences(directoryWith(t, "settings.json", "\ufeff"+`{"editorMode":"vim"}`)).UsesVim() {
		t.Error("the file is not read")
	}
}
