package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/botmux/botmux/internal/link/fleet"
	"github.com/botmux/botmux/internal/operator/setup"
)

func joinCommand(locate locator) *cobra.Command {
	var given setup.JoinAnswers
	cmd := &cobra.Command{
		Use:   "join TOKEN",
		Short: "Add this machine to a bot, with the token from /join or from botmux fleet invite",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("the token is missing: send /join to the bot in a direct chat to get one")
			}
			token, err := fleet.ParseToken(strings.Join(args, "")) // it may have been broken up on its way
			if err != nil {
				return err
			}
			path, err := locate()
			if err != nil {
				return err
			}
			ctx, stop := untilInterrupted(cmd)
			defer stop()
			out := cmd.OutOrStdout()
			admission, err := setup.Join(ctx, path, token, given, os.Stdin, out)
			if err != nil {
				return err
			}
			fmt.Fprintf(out, "Joined as %s, and wrote %s. Its owners are %s; [access] there can let others in.\n", admission.Name, path, strings.Trim(fmt.Sprint(admission.Owners), "[]"))
			fmt.Fprintf(out, "Next: `botmux service install%[1]s` to keep it running, or `botmux run%[1]s`.\n", configFlag(cmd))
			fmt.Fprintf(out, "Then send this to the bot: /new %s: hello\n", admission.Name)
			return nil
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&given.Name, "name", "", "what the chat calls this machine, if the token leaves that open; the `name` is otherwise the hostname")
	flags.StringVar(&given.Workdir, "workdir", "", "the `directory` where conversations start")
	addCommandFlags(cmd, &given.Commands)
	flags.BoolVar(&given.Force, "force", false, "replace an existing configuration")
	return cmd
}
