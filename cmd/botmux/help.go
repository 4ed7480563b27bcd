package main

import "github.com/spf13/cobra"

// These open both --help and the man page.
const (
	description = `botmux lets people drive Claude Code or Codex from Lark or Feishu. It gives each
message to a real agent that runs in tmux, and posts the answer to the thread.`
	firstSteps = `Start here:
  botmux setup             make the Lark app and the configuration
  botmux service install   keep it running (or: botmux run)
  botmux doctor            check that all is well`
)

func init() {
	cobra.EnableCommandSorting = false // each group lists its commands in the order that people need them
}

// addGroup adds commands that --help and the man page list under one title.
func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, cmd := range commands {
		cmd.GroupID = title
	}
	root.AddCommand(commands...)
}
