package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/botmux/botmux/internal/operator/control"
)

const reloaded = "reloaded [access] and log.level; other keys need a restart"

func reloadCommand(loadLeniently loader) *cobra.Command {
	return &cobra.Command{
		Use:   "reload",
		Short: "Have the daemon take up changes to [access] and log.level",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, err := loadLeniently()
			if err != nil {
				return err
			}
			err = control.Client(cfg.StateDir).Reload(cmd.Context())
			switch {
			case errors.Is(err, control.ErrUnconfirmed):
				fmt.Fprintln(cmd.ErrOrStderr(), "Warning:", err)
			case err != nil:
				return withAdvice(cmd.Context(), cfg, err)
			default:
				fmt.Fprintln(cmd.OutOrStdout(), "The daemon has "+reloaded+".")
			}
			return nil
		},
	}
}
