package main

import (
	"os/exec"
	"strings"
	"testing"
)

func printed(t *testing.T, args ...string) string {
	var out strings.Builder
	root := rootCommand()
	root.SetOut(&out)
	root.SetArgs(args)
	if err := root.Execute(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestHelpSaysWhereToStartAndHasAGroupForEachCommand(t *testing.T) {
	help := printed(t, "--help")
	for _, want := range []string{"Start here:\n  botmux setup", "Setting up:\n  setup", "Day to day:\n  status"} {
		if !strings.Contains(help, want) {
			t.Errorf("%q is not in:\n%s", want, help)
		}
	}
	for _, cmd := range rootCommand().Commands() {
		if cmd.GroupID == "" && !cmd.Hidden && cmd.Name() != "version" {
			t.Errorf("%s is in no group", cmd.Name())
		}
	}
	if _, unknown := used(strings.ReplaceAll(firstSteps, "  botmux", "botmux")); len(unknown) > 0 {
		t.Errorf("the first steps name %q", unknown)
	}
}

func TestVersionIsAFlagToo(t *testing.T) {
	if flag, command := printed(t, "--version"), printed(t, "version"); flag != command || !strings.Contains(flag, ownVersion()) {
		t.Errorf("the flag prints %q, and the command %q", flag, command)
	}
}

func TestManShowsEveryCommandAndFlag(t *testing.T) {
	var warnings strings.Builder
	man := exec.Command("man", "--warnings", "--local-file", "-")
	man.Stdin = strings.NewReader(printed(t, "man"))
	man.Stderr = &warnings
	page, err := man.Output()
	if err != nil || warnings.Len() > 0 {
		t.Fatalf("man: %v\n%s", err, &warnings)
	}
	for _, name := range offered(rootCommand()) {
		command, flag, _ := strings.Cut(name, " --")
		_, commands, _ := strings.Cut(string(page), "\nCOMMANDS\n")
		_, entry, isListed := strings.Cut(commands, "\n       "+command)
		entry, _, _ = strings.Cut(entry, "\n       botmux ")
		if !isListed || flag != "" && !strings.Contains(entry, "--"+flag) {
			t.Errorf("the man page lacks %s", name)
		}
	}
}
