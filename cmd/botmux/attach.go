package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/operator/control"
)

func attachCommand(load loader) *cobra.Command {
	return &cobra.Command{
		Use:   "attach [CONVERSATION]",
		Short: "Put a conversation's agent in this terminal, or list them",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			cfg, err := load()
			if err != nil {
				return err
			}
			daemon := control.Client(cfg.StateDir)
			if len(args) == 0 {
				return withAdvice(cmd.Context(), cfg, listForAttach(cmd, daemon))
			}
			conv, err := awaitPane(cmd.Context(), daemon, chat.ConversationID(args[0]))
			if err != nil {
				return withAdvice(cmd.Context(), cfg, err)
			}
			client := conv.Socket.Command(cmd.Context(), "attach-session", "-t", string(conv.Pane))
			client.Stdin, client.Stdout, client.Stderr = os.Stdin, os.Stdout, os.Stderr
			if !conv.Adopted { // the server is botmux's own, so nesting it in the person's tmux is safe
				client.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "TMUX=") })
			}
			return client.Run()
		},
	}
}

func listForAttach(cmd *cobra.Command, daemon control.Client) error {
	status, err := daemon.BriefStatus(cmd.Context())
	if err != nil {
		return err
	}
	out := cmd.OutOrStdout()
	if len(status.Conversations) == 0 {
		fmt.Fprintln(out, "There is no conversation yet. Write to the bot to start one.")
		return nil
	}
	if err := printConversations(out, status); err != nil {
		return err
	}
	fmt.Fprintf(out, "\nChoose one with `botmux attach CONVERSATION%s`. Ctrl+B D leaves it again.\n", configFlag(cmd))
	return nil
}

// awaitPane wakes a conversation, and returns it once it has a pane.
func awaitPane(ctx context.Context, daemon control.Client, id chat.ConversationID) (control.Conversation, error) {
	if err := daemon.Wake(ctx, id); err != nil {
		return control.Conversation{}, err
	}
	const timeout, poll = 10 * time.Second, 50 * time.Millisecond
	deadline := time.Now().Add(timeout)
	for time.Now().Before(deadline) {
		status, err := daemon.BriefStatus(ctx)
		if err != nil {
			return control.Conversation{}, err
		}
		for _, c := range status.Conversations {
			switch {
			case c.ID != id:
				continue
			case c.Pane != "":
				return c, nil
			case c.Adopted && c.Agent == chat.Codex:
				return c, fmt.Errorf("%s is a Codex of your own, and botmux does not know its terminal: use that, or run `codex resume %s`", id, c.Session)
			}
		}
		time.Sleep(poll)
	}
	return control.Conversation{}, fmt.Errorf("%s did not wake: limits.max_running may be reached; see botmux status and the daemon's log", id)
}
