package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/front"
	"github.com/botmux/botmux/internal/front/route"
	"github.com/botmux/botmux/internal/link/fleet"
	"github.com/botmux/botmux/internal/operator/control"
	"github.com/botmux/botmux/internal/store"
)

// longestInvitation bounds --valid.
const longestInvitation = time.Hour

func fleetCommand(load loader) *cobra.Command {
	cmd := commandGroup("fleet", "Invite, list and remove the machines of this bot")
	cmd.AddCommand(inviteCommand(load), listMachinesCommand(load), removeMachineCommand(load))
	return cmd
}

// withFrontStore opens the front's database beside its daemon. These commands do not use the local
// socket, since that has no route which changes access.
func withFrontStore(load loader, use func(config.Config, store.Front) error) error {
	cfg, err := load()
	if err != nil {
		return err
	}
	if cfg.Fleet.IsHost() {
		return errOnlyAtFront
	}
	st, err := store.OpenBeside(cfg.StateDir)
	if errors.Is(err, fs.ErrNotExist) {
		st, err = store.Open(cfg.StateDir)
	}
	if err != nil {
		return err
	}
	return errors.Join(use(cfg, st.Front()), st.Close())
}

func inviteCommand(load loader) *cobra.Command {
	var name, owner string
	var life time.Duration
	cmd := &cobra.Command{
		Use:   "invite",
		Short: "Print a token with which one machine can join",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			invitation := store.Invitation{Name: strings.TrimSpace(name), Person: chat.UserID(strings.TrimSpace(owner)), Expires: time.Now().Add(life)}
			switch {
			case life <= 0 || life > longestInvitation:
				return fmt.Errorf("--valid is %s: use up to %s", life, longestInvitation)
			case cmd.Flag("owner").Changed && !invitation.Person.IsValid():
				return fmt.Errorf("--owner is %q: use an open_id, which starts with ou_", owner)
			}
			return withFrontStore(load, func(cfg config.Config, st store.Front) error {
				token, err := invite(cfg, st, invitation)
				if err != nil {
					return err
				}
				fmt.Fprintln(cmd.OutOrStdout(), token)
				explainInvitation(cmd, cfg, invitation, life)
				return nil
			})
		},
	}
	cmd.Flags().StringVar(&name, "name", "", "the machine's `name` in the chat; without it, the machine chooses")
	cmd.Flags().StringVar(&owner, "owner", "", "the `open_id` of the person whose machine it is; without it, the machine is shared and has the bot's owners")
	cmd.Flags().DurationVar(&life, "valid", front.InvitationLife, "how `long` the token can be used")
	return cmd
}

func invite(cfg config.Config, st store.Front, invitation store.Invitation) (token string, err error) {
	if !cfg.Fleet.HasHosts() {
		return "", fmt.Errorf(`this bot has no fleet: add listen = "0.0.0.0:4222" under [fleet] in %s, and restart it`, cfg.Path)
	}
	if err := cfg.CheckFleet(); err != nil {
		return "", err
	}
	keys, err := loadKeys(cfg, st)
	if err != nil {
		return "", err
	}
	err = st.Update(func(tx *store.FrontTx) error {
		members, err := tx.Fleet().Members()
		if err == nil && invitation.Name != "" {
			err = fleet.NamesInUse(cfg.Fleet, members).Check(invitation.Name)
		}
		if err != nil {
			return err
		}
		token, err = fleet.Inviter{Fleet: cfg.Fleet, Keys: keys}.Invite(tx, invitation)
		return err
	})
	return token, err
}

// explainInvitation writes to standard error, so that the token is alone on standard output.
func explainInvitation(cmd *cobra.Command, cfg config.Config, invitation store.Invitation, life time.Duration) {
	notes := cmd.ErrOrStderr()
	fmt.Fprintf(notes, "On the other machine, within %s: botmux join TOKEN\n", life)
	fmt.Fprintf(notes, "It will connect to %s. If it cannot reach that, set fleet.advertise.\n", fleet.WithoutPasswords(cfg.Fleet.HostsURL()))
	if isDaemonDown(cmd.Context(), cfg) {
		fmt.Fprintln(notes, "Warning: botmux is not running here. Start it first.")
	}
	person := string(invitation.Person)
	hasAccess := slices.Contains(cfg.Access.Owners, person) || slices.Contains(cfg.Access.Users, person)
	if person != "" && !hasAccess {
		fmt.Fprintf(notes, "Warning: %s is not under [access] here. They can use their machine only where the bot lets them in.\n", person)
	}
}

func listMachinesCommand(load loader) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "list",
		Short: "Show the machines that have joined",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return withFrontStore(load, func(cfg config.Config, st store.Front) error {
				machines, err := control.MachinesIn(st)
				switch {
				case err != nil:
					return err
				case len(machines) > 0 && isDaemonDown(cmd.Context(), cfg):
					fmt.Fprintln(cmd.ErrOrStderr(), "Warning: botmux is not running, so this is what it saw last.")
				}
				if asJSON {
					return json.NewEncoder(cmd.OutOrStdout()).Encode(machines)
				}
				return printMachines(cmd.OutOrStdout(), machines)
			})
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func isDaemonDown(ctx context.Context, cfg config.Config) bool {
	_, err := control.Client(cfg.StateDir).PID(ctx)
	return errors.Is(err, control.ErrDown)
}

func printMachines(w io.Writer, machines []control.Machine) error {
	if len(machines) == 0 {
		fmt.Fprintln(w, "No machine has joined. People get a token with /join, and you with `botmux fleet invite`.")
		return nil
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "MACHINE\tSTATE\tOF\tCONVERSATIONS\tWAITING\tVERSION")
	for _, m := range machines {
		fmt.Fprintf(table, "%s\t%s\t%s\t%d\t%d\t%s\n", m.Name, m.DescribePresence(), cmp.Or(m.Person, "shared"), m.Conversations, m.Waiting, asTableCell(m.Release))
	}
	return table.Flush()
}

func removeMachineCommand(load loader) *cobra.Command {
	return &cobra.Command{
		Use:   "remove NAME",
		Short: "Shut a machine out, and close its conversations",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return withFrontStore(load, func(_ config.Config, st store.Front) error {
				members, err := st.Fleet().Members()
				if err != nil {
					return err
				}
				machine, exists := route.Fleet(members).Named(strings.TrimSpace(args[0]))
				if !exists {
					return fmt.Errorf("no machine called %q has joined: `botmux fleet list%s` shows those that have", args[0], configFlag(cmd))
				}
				err = st.Update(func(tx *store.FrontTx) error {
					_, err := tx.Fleet().SetPresence(machine.ID, chat.Leaving, time.Now())
					return err
				})
				if err != nil {
					return err
				}
				fmt.Fprintf(cmd.OutOrStdout(), "Removed %s. The daemon closes its conversations. It needs a new token to come back.\n", machine.Name)
				return nil
			})
		},
	}
}
