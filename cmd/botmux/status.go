package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/operator/control"
)

func statusCommand(load loader) *cobra.Command {
	var asJSON, all bool
	cmd := &cobra.Command{
		Use: "status", Short: "Show the connection, the backlog and the conversations", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, err := load()
			if err != nil {
				return err
			}
			ask := control.Client(cfg.StateDir).BriefStatus
			if all || asJSON {
				ask = control.Client(cfg.StateDir).Status
			}
			status, err := ask(cmd.Context())
			if err != nil {
				return err
			}
			if asJSON {
				return json.NewEncoder(cmd.OutOrStdout()).Encode(status)
			}
			return printStatus(cmd.OutOrStdout(), status)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON, with every conversation")
	cmd.Flags().BoolVar(&all, "all", false, "list every conversation, however long it has been asleep")
	return cmd
}

func printStatus(w io.Writer, s control.Status) error {
	age := func(t time.Time) time.Duration { return time.Since(t).Round(time.Second) }
	if s.Connection.Connected {
		fmt.Fprintf(w, "Lark: connected for %s\n", age(s.Connection.Since))
	} else {
		fmt.Fprintf(w, "Lark: not connected: %s\n", s.Connection.Problem)
	}
	if s.LarkCalls.Month != "" {
		fmt.Fprintf(w, "Lark calls: %s\n", s.LarkCalls)
	}
	fmt.Fprintf(w, "Undelivered: %d", s.Backlog.Waiting)
	if s.Backlog.Waiting > 0 {
		fmt.Fprintf(w, ", the oldest for %s", age(s.Backlog.Oldest))
	}
	if s.Backlog.Parked > 0 {
		fmt.Fprintf(w, "\nParked: %d: %s", s.Backlog.Parked, s.Backlog.Reason)
	}
	if s.Backlog.Failed > 0 {
		fmt.Fprintf(w, "\nGiven up: %d; the log says why", s.Backlog.Failed)
	}
	for _, problem := range s.AllProblems() {
		fmt.Fprintf(w, "\nUnhealthy: %s", problem)
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\n\nCONVERSATION\tSTATE\tKIND\tPANE\tLAST ACTIVE\tDIRECTORY")
	for _, c := range s.Conversations {
		kind := "managed"
		if c.Adopted {
			kind = "adopted"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s ago\t%s\n", c.ID, c.State, kind, c.Pane, age(c.Active), c.Workdir)
	}
	if s.Unlisted > 0 {
		fmt.Fprintf(table, "And %d more, all asleep: botmux status --all lists them.\n", s.Unlisted)
	}
	return table.Flush()
}

func attachCommand(load loader) *cobra.Command {
	return &cobra.Command{
		Use: "attach CONVERSATION", Short: "Put a conversation's Claude in this terminal; Ctrl+B D leaves it", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			cfg, err := load()
			if err != nil {
				return err
			}
			conv, err := awaitPane(cmd.Context(), control.Client(cfg.StateDir), chat.ConversationID(args[0]))
			if err != nil {
				return err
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

// awaitPane wakes a conversation, and returns it once it has a pane.
func awaitPane(ctx context.Context, daemon control.Client, id chat.ConversationID) (control.Conversation, error) {
	if err := daemon.Wake(ctx, id); err != nil {
		return control.Conversation{}, err
	}
	for deadline := time.Now().Add(10 * time.Second); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		status, err := daemon.BriefStatus(ctx)
		if err != nil {
			return control.Conversation{}, err
		}
		for _, c := range status.Conversations {
			if c.ID == id && c.Pane != "" {
				return c, nil
			}
		}
	}
	return control.Conversation{}, fmt.Errorf("%s did not wake: limits.max_running may be reached; see botmux status and the daemon's log", id)
}
