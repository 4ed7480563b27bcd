package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/operator/setup"
)

func setupCommand(locate locator) *cobra.Command {
	var given setup.Answers
	var repair bool
	cmd := &cobra.Command{
		Use:     "setup",
		Short:   "Make or choose a Lark app, and write the configuration",
		Args:    cobra.NoArgs,
		PreRunE: muteSDK,
		RunE: func(cmd *cobra.Command, _ []string) error {
			path, err := locate()
			if err != nil {
				return err
			}
			ctx, stop := untilInterrupted(cmd)
			defer stop()
			if repair {
				return repairApp(ctx, cmd, path, given.Force)
			}
			return setUp(ctx, cmd, path, given)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&given.AppID, "app-id", "", "use the existing app of this `id`, and create none")
	flags.StringVar(&given.AppSecret, "app-secret", "",
		"its `secret`; ps shows flags, so prefer the question or "+config.EnvSecret)
	flags.StringVar(&given.Domain, "domain", "", "the app's `brand`: feishu, lark or a base URL")
	flags.StringVar(&given.Owner, "owner", "", "the owner's `open_id`, instead of whoever scans or sends the code")
	flags.StringVar(&given.Workdir, "workdir", "", "the `directory` where conversations start")
	flags.StringVar(&given.Language, "language", "", "the `language` of notices: en or zh")
	addCommandFlags(cmd, &given.Commands)
	flags.BoolVar(&given.Force, "force", false, "replace an existing configuration; with --repair, scan even if nothing is missing")
	flags.BoolVar(&repair, "repair", false, "add the scopes, events and callbacks that the configured app lacks, by one more scan")
	return cmd
}

// addCommandFlags adds the flags that name the agents' executables.
func addCommandFlags(cmd *cobra.Command, commands *setup.Commands) {
	cmd.Flags().StringVar(&commands.Claude, "claude", "", "the Claude Code `executable`, if it is not claude on PATH")
	cmd.Flags().StringVar(&commands.Codex, "codex", "",
		"the Codex `executable`, if it is not codex on PATH; without --claude, new conversations use it")
}

// setUp succeeds once the configuration is written, whatever the self-test then finds.
func setUp(ctx context.Context, cmd *cobra.Command, path string, given setup.Answers) error {
	out := cmd.OutOrStdout()
	wantsSelfTest, err := setup.Run(ctx, path, given, os.Stdin, out)
	if err != nil {
		return err
	}
	hasPassed := false
	if wantsSelfTest {
		fmt.Fprint(out, "The bot runs until the test has ended.\n\n")
		err := selftestLarkWithOwnDaemon(ctx, path, out)
		hasPassed = err == nil
		if !hasPassed {
			fmt.Fprintln(out, "Warning:", err)
		}
	}
	fmt.Fprintf(out, "Next: `botmux run%[1]s`, or `botmux service install%[1]s` to keep it running. Then write to the bot.\n",
		configFlag(cmd))
	if !hasPassed {
		fmt.Fprintf(out, "While it runs, `botmux selftest lark%s` tries it on your tenant, in two minutes.\n", configFlag(cmd))
	}
	return nil
}

func repairApp(ctx context.Context, cmd *cobra.Command, path string, force bool) error {
	for _, name := range []string{"app-id", "app-secret", "domain", "owner", "workdir", "language", "claude", "codex"} {
		if cmd.Flag(name).Changed {
			return fmt.Errorf("--repair keeps the configuration, so it takes no --%s: leave that out, or edit %s", name, path)
		}
	}
	cfg, err := loadAsDaemonWould(ctx, path)
	if err != nil {
		return err
	}
	return setup.Repair(ctx, cfg, force, cmd.OutOrStdout())
}
