package config

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestTheStateDirectoryIsSalvagedOnlyWhenItIsSure(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", "")
	t.Setenv("XDG_STATE_HOME", "")
	const standard, other, unknown = ".config/botmux/config.toml", ".config/botmux/work.toml", ""
	for _, c := range []struct{ file, text, want string }{
		{other, "state_dir = \"~/work\" # here\n[lark\n", "work"},
		{other, "\ufeff  state_dir='state'\r\nlang = 1\r\n", ".config/botmux/state"},
		{standard, "# state_dir = \"old\"\nlanguage = zh\n", ".local/state/botmux"},
		{standard, "State_Dir = \"~/work\"\n[lark\n", "work"},
		{other, "state_dri = \"~/work\"\n", unknown},
		{standard, "state_dir = \"~/work\n", unknown},
		{standard, "state_dir = 1\n", unknown},
		{standard, "state_dir = \"a\"\nstate_dir = \"b\"\n", unknown},
	} {
		path := filepath.Join(home, c.file)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(c.text), 0o600)); err != nil {
			t.Fatal(err)
		}
		got, isSure := Salvage(path)
		if isSure != (c.want != unknown) || isSure && got.StateDir != filepath.Join(home, c.want) {
			t.Errorf("%q: got %s, %t; want %q", c.text, got.StateDir, isSure, c.want)
		}
	}
	if _, isSure := Salvage(filepath.Join(home, "missing.toml")); isSure {
		t.Error("a missing file was salvaged")
	}
}
