package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/botmux/botmux/internal/config"
)

// foreignFlags are those of Claude Code and other programs that the manual names on their own.
var foreignFlags = []string{
	"--resume", "--continue", "--session-id", "--settings", "--model", "--permission-mode", "--dangerously-skip-permissions", "--append-system-prompt",
	"--listen", "--remote", "--no-daemon",
}

var (
	fenced     = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```")
	inline     = regexp.MustCompile("`([^`]+)`")
	invocation = regexp.MustCompile(`(?m)(?:^|\$ |&& |bin/|\./)botmux +([^#;&>\n]*?)(?: \| |[#;&>]|$)`)
	loneFlag   = regexp.MustCompile(`^--[a-z-]+`)
	dottedKey  = regexp.MustCompile(`^((?:lark|access|claude|codex|limits|log|http)\.[a-z_]+)(?: =|$)`)
	keyRow     = regexp.MustCompile("(?m)^\\| `([a-z_.]+)` \\|")
)

func readPage(t *testing.T, name string) string {
	text, err := os.ReadFile(filepath.Join("../..", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// codeOf returns a page's code spans and shell blocks, and its TOML blocks.
func codeOf(page string) (code, toml []string) {
	for _, m := range fenced.FindAllStringSubmatch(page, -1) {
		switch m[1] {
		case "toml":
			toml = append(toml, m[2])
		case "sh", "bash", "console":
			code = append(code, m[2])
		}
	}
	for _, m := range inline.FindAllStringSubmatch(fenced.ReplaceAllString(page, ""), -1) {
		code = append(code, strings.Join(strings.Fields(m[1]), " "))
	}
	return code, toml
}

// offered returns every command and flag, as "botmux status" and "botmux status --json".
func offered(cmd *cobra.Command) (all []string) {
	for _, sub := range cmd.Commands() {
		if sub.Hidden {
			continue
		}
		if all = append(all, offered(sub)...); !sub.HasSubCommands() {
			all = append(all, sub.CommandPath())
		}
		for _, m := range regexp.MustCompile(`(?m)^ +(?:-\w, )?(--\S+)`).FindAllStringSubmatch(sub.LocalFlags().FlagUsages(), -1) {
			all = append(all, sub.CommandPath()+" "+m[1])
		}
	}
	return all
}

// used returns the commands and flags that some code uses, in the form of offered, and those that do not exist.
func used(code string) (found, unknown []string) {
	for _, m := range invocation.FindAllStringSubmatch(code, -1) {
		root := rootCommand()
		root.InitDefaultHelpCmd()
		root.InitDefaultCompletionCmd()
		words := strings.Fields(strings.NewReplacer("[", " ", "]", " ", "=", " ").Replace(m[1]))
		cmd, rest, err := root.Find(words)
		if err != nil || cmd.HasSubCommands() && len(rest) > 0 && rest[0][0] >= 'a' && rest[0][0] <= 'z' {
			unknown = append(unknown, "botmux "+m[1])
			continue
		}
		cmd.InitDefaultHelpFlag()
		found = append(found, cmd.CommandPath())
		for _, word := range rest {
			if flag := loneFlag.FindString(word); flag != "" && cmd.Flag(flag[2:]) == nil {
				unknown = append(unknown, cmd.CommandPath()+" "+flag)
			} else if flag != "" {
				found = append(found, cmd.CommandPath()+" "+flag)
			}
		}
	}
	return found, unknown
}

// inventions returns what a page names and botmux does not have.
func inventions(t *testing.T, page string) (all []string) {
	code, toml := codeOf(page)
	flags := append(offered(rootCommand()), append(foreignFlags, "--config", "--help")...)
	for _, text := range code {
		_, unknown := used(text)
		all = append(all, unknown...)
		if flag := loneFlag.FindString(text); flag != "" && !slices.ContainsFunc(flags, func(f string) bool { return strings.HasSuffix(f, flag) }) {
			all = append(all, flag)
		}
		if m := dottedKey.FindStringSubmatch(text); m != nil && config.Keys()[m[1]] == "" && !strings.HasSuffix(m[1], ".go") {
			all = append(all, m[1])
		}
	}
	for _, text := range toml {
		path := filepath.Join(t.TempDir(), "config.toml")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := config.Load(path); err != nil {
			all = append(all, err.Error())
		}
	}
	return all
}

func TestManualNamesNothingThatDoesNotExist(t *testing.T) {
	invented := "`botmux stats`, `botmux service start`, `botmux status [--yaml]`, `--verbose`, `lark.token`\n" +
		"```sh\nmake && bin/botmux run --fast # now\n```\n```toml\ncolour = 1\n```\n"
	if got := inventions(t, invented); len(got) != 7 {
		t.Fatalf("of 7 inventions the test finds %q", got)
	}
	readmes, _ := filepath.Glob("../../README*.md")
	pages, _ := filepath.Glob("../../docs/*.md")
	for _, path := range append(readmes, pages...) {
		name := strings.TrimPrefix(path, "../../")
		for _, invention := range inventions(t, readPage(t, name)) {
			t.Errorf("%s names what botmux does not have: %s", name, invention)
		}
	}
}

func TestManualHasEveryCommandAndFlag(t *testing.T) {
	code, _ := codeOf(readPage(t, "docs/commands.md"))
	documented, _ := used(strings.Join(code, "\n"))
	all := offered(rootCommand())
	if !slices.Contains(all, "botmux log --follow") {
		t.Fatalf("the test finds only %q", all)
	}
	for _, name := range all {
		if !slices.Contains(documented, name) {
			t.Errorf("docs/commands.md lacks %s", name)
		}
	}
}

func TestManualAndExampleHaveEveryKeyAndNoOther(t *testing.T) {
	keys, example := config.Keys(), readPage(t, "config.example.toml")
	for _, m := range keyRow.FindAllStringSubmatch(readPage(t, "docs/configuration.md"), -1) {
		if keys[m[1]] == "" {
			t.Errorf("docs/configuration.md has %s twice, or botmux lacks it", m[1])
		}
		if name := m[1][strings.Index(m[1], ".")+1:]; !regexp.MustCompile(`(?m)^(# )?` + name + ` = `).MatchString(example) {
			t.Errorf("config.example.toml lacks %s", m[1])
		}
		delete(keys, m[1])
	}
	for key := range keys {
		t.Errorf("docs/configuration.md lacks %s", key)
	}
	uncommented := regexp.MustCompile(`(?m)^# (\w+ = |\[\[)`).ReplaceAllString(example, "$1")
	for _, invention := range inventions(t, fmt.Sprintf("```toml\n%s```", uncommented)) {
		t.Errorf("config.example.toml: %s", invention)
	}
}
