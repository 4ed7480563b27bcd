package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/botmux/botmux/internal/operator/control"
)

func sendCommand(load loader) *cobra.Command {
	var note control.Note
	cmd := &cobra.Command{
		Use:   "send [text]",
		Short: "Hand a file or a note to this agent's thread",
		RunE: func(cmd *cobra.Command, args []string) error {
			note.Text = strings.TrimSpace(strings.Join(args, " "))
			if note.Text == "" && len(note.Files)+len(note.Images) == 0 {
				return errors.New("there is nothing to send: give a text, --file or --image")
			}
			cfg, err := load()
			if err != nil {
				return err
			}
			// The daemon has another working directory.
			if err := makeAbsolute(note.Files); err != nil {
				return err
			}
			if err := makeAbsolute(note.Images); err != nil {
				return err
			}
			if err := control.Client(cfg.StateDir).Send(cmd.Context(), note); err != nil {
				return withAdvice(cmd.Context(), cfg, err)
			}
			fmt.Fprintln(cmd.OutOrStdout(), "Queued for the thread.")
			return nil
		},
	}
	cmd.Flags().StringArrayVar(&note.Files, "file", nil, "send this `file`, from below the conversation's directory")
	cmd.Flags().StringArrayVar(&note.Images, "image", nil, "show this `file` as a picture")
	return cmd
}

// makeAbsolute replaces each path with its absolute form.
func makeAbsolute(paths []string) error {
	for i, path := range paths {
		absolute, err := filepath.Abs(path)
		if err != nil {
			return err
		}
		paths[i] = absolute
	}
	return nil
}
