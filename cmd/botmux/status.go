package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/operator/control"
	"github.com/botmux/botmux/internal/operator/service"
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
				return withAdvice(cmd.Context(), cfg, err)
			}
			if asJSON {
				return json.NewEncoder(cmd.OutOrStdout()).Encode(status)
			}
			printVersion(cmd.Context(), cmd.OutOrStdout(), cfg, status)
			return printStatus(cmd.OutOrStdout(), status)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON, with every conversation")
	cmd.Flags().BoolVar(&all, "all", false, "list every conversation, however long it has been asleep")
	return cmd
}

func printVersion(ctx context.Context, w io.Writer, cfg config.Config, s control.Status) {
	fmt.Fprintf(w, "Daemon: %s, pid %d\n", s.DescribeVersion(), s.PID)
	if s.Version != ownVersion() {
		fmt.Fprintf(w, "This program is %s. For the daemon to be that too, %s.\n", ownVersion(), service.For(cfg.Path).AdviceIfOutdated(ctx, s.PID))
	}
}

func age(t time.Time) time.Duration { return time.Since(t).Round(time.Second) }

// describeAge gives the time since a moment, in days once that is easier to read.
func describeAge(moment time.Time) string {
	const day = 24 * time.Hour
	since := age(moment)
	if since >= 2*day {
		return fmt.Sprintf("%d days", since/day)
	}
	return since.String()
}

func printStatus(w io.Writer, s control.Status) error {
	if !s.IsHost() {
		fmt.Fprintf(w, "Lark: %s\n", describeConnection(s.Connection))
	}
	if f := s.Fleet; f != nil {
		fmt.Fprintf(w, "Fleet: %s is a %s, at %s, %s\n", f.Name, f.Role, f.Address, describeConnection(f.Connection))
	}
	if s.LarkCalls.Month != "" {
		fmt.Fprintf(w, "Lark calls: %s\n", s.LarkCalls)
	}
	fmt.Fprintf(w, "Undelivered: %d", s.Backlog.Waiting)
	if !s.Backlog.Oldest.IsZero() {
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
	if s.Reloads.Problem != "" {
		fmt.Fprintf(w, "\nNot reloaded: %s", s.Reloads.Problem)
	}
	fmt.Fprint(w, "\n\n")
	if s.Fleet != nil && len(s.Fleet.Machines) > 0 {
		if err := printMachines(w, s.Fleet.Machines); err != nil {
			return err
		}
		fmt.Fprintln(w)
	}
	return printConversations(w, s)
}

func describeConnection(c control.Connection) string {
	if c.Connected {
		return fmt.Sprint("connected for ", age(c.Since))
	}
	return "not connected: " + c.Problem
}

func printConversations(w io.Writer, s control.Status) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "CONVERSATION\tSTATE\tKIND\tAGENT\tPANE\tLAST ACTIVE\tDIRECTORY")
	for _, c := range s.Conversations {
		kind := "managed"
		if c.Adopted {
			kind = "adopted"
		}
		directory := c.Workdir
		if c.Machine != "" {
			directory = c.Machine + ":" + directory
		}
		agent := cmp.Or(c.Agent, chat.Claude) // a daemon of an earlier release names none
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s ago\t%s\n",
			asTableCell(c.ID), asTableCell(c.State), kind, asTableCell(agent), c.Pane, describeAge(c.Active), asTableCell(directory))
	}
	if s.Unlisted > 0 {
		fmt.Fprintf(table, "And %d more, all asleep: botmux status --all lists them.\n", s.Unlisted)
	}
	if s.Fleet != nil && len(s.Fleet.Unlisted) > 0 {
		fmt.Fprintf(table, "Not listed: what is on %s, which cannot be reached.\n", strings.Join(s.Fleet.Unlisted, ", "))
	}
	return table.Flush()
}
