package service

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func newService(t *testing.T, envFile string) Service {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	s := For("/anywhere/config.toml")
	if err := os.Mkdir(filepath.Dir(s.EnvFile()), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(s.EnvFile(), []byte(envFile), 0o600); err != nil {
		t.Fatal(err)
	}
	return s
}

// Within double quotes, systemd's rules are the shell's.
func TestValuesComeBackAsTheyWereFromUsAndFromAShell(t *testing.T) {
	for _, value := range []string{"", " a b ", `\`, `\\"`, `"`, `'`, "`id`", "$HOME", "%h", "#;=", `\n`, "项目"} {
		s := newService(t, string(environment{"NAME": value}.format()))
		if env, err := s.readEnv(); err != nil || len(env) != 1 || env["NAME"] != value {
			t.Errorf("%q came back as %q, %v", value, env, err)
		}
		if out, err := exec.Command("sh", "-c", `. "$0"; printf %s "$NAME"`, s.EnvFile()).Output(); err != nil || string(out) != value {
			t.Errorf("the shell reads %q as %q, %v", value, out, err)
		}
	}
}

func TestCarryingOverKeepsWhatTheOperatorAddedButNoOldSecret(t *testing.T) {
	s := newService(t, "; mine\r\n\r\nPATH=/old\r\n BARE = a b \r\nSINGLE='$x'\r\nBOTMUX_APP_SECRET=old\r\n")
	env, err := s.readEnv()
	if err != nil {
		t.Fatal(err)
	}
	err = env.carry([]string{"PATH=/new", "Https_Proxy=p", "SSH_AUTH_SOCK=s", "TMUX=t", "CLAUDE_CODE_ENTRYPOINT=cli", "PS1=\n"})
	want := []string{`BARE="a b"`, `Https_Proxy="p"`, `PATH="/new"`, `SINGLE="\$x"`, ""}
	if got := strings.Split(string(env.format()), "\n")[1:]; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
	if err := env.carry([]string{"https_proxy=password\nPATH=/x"}); err == nil || strings.Contains(err.Error(), "password") {
		t.Errorf("two lines gave %v", err)
	}
}

func TestCodexKeepsItsHomeAndKeysButNotWhatItTellsItsOwnCommands(t *testing.T) {
	env := environment{}
	err := env.carry([]string{"CODEX_HOME=h", "OPENAI_API_KEY=k", "AZURE_OPENAI_API_KEY=a", "CODEX_THREAD_ID=t", "CODEX_SANDBOX=s"})
	if want := []string{"AZURE_OPENAI_API_KEY", "CODEX_HOME", "OPENAI_API_KEY"}; err != nil || !slices.Equal(env.names(), want) {
		t.Errorf("got %q, %v", env.names(), err)
	}
}

// botmux service install rewrites the file, and must not change what an operator has added to it.
func FuzzEnvFile(f *testing.F) {
	f.Add("; mine\r\n BARE = a b \nSINGLE='$x\\'\nDOUBLE=\"\\\"\\$\\n\"\n")
	f.Add("export A=1")
	f.Fuzz(func(t *testing.T, text string) {
		read, err := parseEnvironment(text, "config.env")
		if err != nil {
			return
		}
		again, err := parseEnvironment(string(read.format()), "config.env")
		if err != nil || !maps.Equal(again, read) {
			t.Errorf("%q became %q, %v", read, again, err)
		}
	})
}
