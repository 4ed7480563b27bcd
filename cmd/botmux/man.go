package main

import (
	"cmp"
	_ "embed"
	"io"
	"slices"
	"strings"
	"text/template"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

//go:embed man.tmpl
var manTemplate string

// manPage is what the template needs to know of the commands.
type manPage struct {
	Version, Description, FirstSteps string
	Groups                           []manGroup
}

type manGroup struct {
	Title    string
	Commands []manCommandEntry
}

type manCommandEntry struct {
	Synopsis, Text string
	Flags          []manFlag
}

type manFlag struct{ Synopsis, Text string }

// manCommand is run by the packaging.
func manCommand() *cobra.Command {
	return &cobra.Command{
		Use: "man", Hidden: true, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return writeManPage(cmd.OutOrStdout(), cmd.Root()) },
	}
}

func writeManPage(w io.Writer, root *cobra.Command) error {
	page := manPage{Version: ownVersion(), Description: description, FirstSteps: firstSteps}
	ungrouped := &cobra.Group{}
	for _, group := range slices.Concat(root.Groups(), []*cobra.Group{ungrouped}) {
		listed := manGroup{Title: cmp.Or(group.ID, "Other")}
		for _, cmd := range root.Commands() {
			if cmd.GroupID == group.ID {
				listed.Commands = append(listed.Commands, manEntries(cmd)...)
			}
		}
		page.Groups = append(page.Groups, listed)
	}
	layout := template.Must(template.New("man").Funcs(template.FuncMap{"roff": escapeRoff}).Parse(manTemplate))
	return layout.Execute(w, page)
}

// manEntries describes a command, or those that it holds.
func manEntries(cmd *cobra.Command) []manCommandEntry {
	if !cmd.IsAvailableCommand() {
		return nil
	}
	if cmd.HasSubCommands() {
		var entries []manCommandEntry
		for _, sub := range cmd.Commands() {
			entries = append(entries, manEntries(sub)...)
		}
		return entries
	}
	entry := manCommandEntry{Synopsis: cmd.Parent().CommandPath() + " " + cmd.Use, Text: cmd.Short + "."}
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		entry.Flags = append(entry.Flags, describeFlag(flag))
	})
	return []manCommandEntry{entry}
}

func describeFlag(flag *pflag.Flag) manFlag {
	value, text := pflag.UnquoteUsage(flag)
	synopsis := strings.TrimSpace("--" + flag.Name + " " + strings.ToUpper(value))
	if flag.Shorthand != "" {
		synopsis = "-" + flag.Shorthand + ", " + synopsis
	}
	hasDefault := !slices.Contains([]string{"", "false", "[]", "0s"}, flag.DefValue)
	if hasDefault {
		text += " (default " + flag.DefValue + ")"
	}
	return manFlag{Synopsis: synopsis, Text: text}
}

// escapeRoff keeps a text as it is written. Each line starts with \&, so that none is taken for a request.
func escapeRoff(text string) string {
	return `\&` + strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", `\(ga`, "\n", "\n\\&").Replace(text)
}
