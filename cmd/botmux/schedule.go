package main

import (
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/scheduler"
	"github.com/botmux/botmux/internal/operator/control"
)

func scheduleCommand(load loader) *cobra.Command {
	cmd := commandGroup("schedule", "List, pause, run and delete what people have set with /schedule")
	cmd.AddCommand(
		listSchedulesCommand(load),
		changeScheduleCommand(load, scheduler.Pause, "Leave out a schedule's runs until it is resumed", "is paused"),
		changeScheduleCommand(load, scheduler.Resume, "Turn a paused schedule on again", "is on again"),
		changeScheduleCommand(load, scheduler.RunNow, "Run a schedule now, beside its set times", "runs now"),
		changeScheduleCommand(load, scheduler.Delete, "Delete a schedule", "is deleted"),
	)
	return cmd
}

func listSchedulesCommand(load loader) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use: "list", Short: "Show every schedule, with its next run", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, err := load()
			if err != nil {
				return err
			}
			schedules, err := control.Client(cfg.StateDir).Schedules(cmd.Context())
			switch {
			case err != nil:
				return withAdvice(cmd.Context(), cfg, err)
			case asJSON:
				return json.NewEncoder(cmd.OutOrStdout()).Encode(schedules)
			}
			return printSchedules(cmd.OutOrStdout(), schedules)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func printSchedules(out io.Writer, schedules []control.Schedule) error {
	const columnGap, longestText = 2, 60
	if len(schedules) == 0 {
		_, err := fmt.Fprintln(out, "There are no schedules. People make them in the chat, with /schedule.")
		return err
	}
	inOneLine := func(text string) string { return withoutControls(chat.OneLine(text, longestText)) }
	table := tabwriter.NewWriter(out, 0, 0, columnGap, ' ', 0)
	fmt.Fprintln(table, "NUMBER\tNEXT RUN\tMAKER\tCHAT\tWHEN\tPROMPT")
	for _, s := range schedules {
		next := s.Next.Format("Mon 2006-01-02 15:04 -07:00")
		if s.Paused {
			next = "paused"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", s.ID, next, s.Maker, s.Chat, inOneLine(s.When), inOneLine(s.Prompt))
	}
	return table.Flush()
}

// changeScheduleCommand makes the command of an action. result completes the sentence "Schedule 3 ...".
func changeScheduleCommand(load loader, action scheduler.Action, short, result string) *cobra.Command {
	return &cobra.Command{
		Use: string(action) + " NUMBER", Short: short, Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			number, err := strconv.Atoi(args[0])
			if err != nil {
				return fmt.Errorf("%q is no schedule's number: `botmux schedule list` shows them", args[0])
			}
			cfg, err := load()
			if err != nil {
				return err
			}
			change := control.ScheduleChange{ID: chat.ScheduleID(number), Action: string(action)}
			if err := control.Client(cfg.StateDir).ChangeSchedule(cmd.Context(), change); err != nil {
				return withAdvice(cmd.Context(), cfg, err)
			}
			fmt.Fprintf(cmd.OutOrStdout(), "Schedule %d %s.\n", number, result)
			return nil
		},
	}
}
