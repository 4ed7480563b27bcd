package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/botmux/botmux/internal/sandbox/rig"
)

// demoMachine is the second machine of --fleet. Only the bot's owner may use it.
const demoMachine = "gpu"

// startFleet starts the demo's daemon as a front, and a second machine that has joined it.
func (d demo) startFleet(ctx context.Context, front *rig.Rig, out io.Writer) (stopHost func(), err error) {
	if err := front.OpenFleet(); err != nil {
		return nil, err
	}
	if err := front.Start(ctx); err != nil {
		return nil, err
	}
	host, err := front.NewHost()
	if err != nil {
		return nil, err
	}
	if err := d.startHost(ctx, front, host); err != nil {
		return nil, errors.Join(err, host.Close())
	}
	fmt.Fprintf(out, "A second machine, %s, has joined. `kill -STOP %d` puts it to sleep, and `kill -CONT %[2]d` wakes it.\n\n", demoMachine, host.PID())
	return func() { _ = host.Close() }, nil // what is left is in the temporary directory
}

func (d demo) startHost(ctx context.Context, front, host *rig.Rig) error {
	token, err := front.Invite("--name", demoMachine)
	if err != nil {
		return err
	}
	if err := host.Join(token); err != nil {
		return err
	}
	if err := host.Start(ctx); err != nil {
		return err
	}
	if d.live {
		return nil
	}
	return startAtDesk(ctx, host)
}
