package service

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"time"

	"github.com/coreos/go-systemd/v22/daemon"
	"go.uber.org/zap"
)

// Notifier speaks to the systemd that started this process. With none, it does nothing.
type Notifier struct {
	socket   string
	watchdog time.Duration
}

// TakeNotifier removes systemd's variables from the environment, so that no tmux or Claude can speak for the daemon.
func TakeNotifier() (Notifier, error) {
	const socketVariable = "NOTIFY_SOCKET"
	watchdog, err := daemon.SdWatchdogEnabled(true)
	return Notifier{os.Getenv(socketVariable), watchdog}, errors.Join(err, os.Unsetenv(socketVariable))
}

// Run reports that the daemon is ready, feeds the watchdog for as long as healthy
// returns nil in time, and reports that it is stopping when ctx ends.
func (n Notifier) Run(ctx context.Context, healthy func(context.Context) error, log *zap.Logger) {
	if n.socket == "" {
		return
	}
	say := func(state string) {
		if err := n.send(state); err != nil {
			log.Warn("systemd could not be told", zap.String("state", state), zap.Error(err))
		}
	}
	say(daemon.SdNotifyReady)
	defer say(daemon.SdNotifyStopping)
	period := n.watchdog / 3
	for tick := time.Tick(period); ; { // without a watchdog it never ticks
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		limit, cancel := context.WithTimeout(ctx, period)
		err := healthy(limit)
		cancel()
		if err == nil {
			say(daemon.SdNotifyWatchdog + "\nSTATUS=running")
		} else if ctx.Err() == nil {
			log.Warn("the watchdog is not fed; systemd restarts botmux if this lasts", zap.Error(err))
			say("STATUS=" + err.Error())
		}
	}
}

// send is not daemon.SdNotify, which needs the socket's name in the environment.
func (n Notifier) send(state string) error {
	conn, err := net.Dial("unixgram", n.socket)
	if err != nil {
		return err
	}
	defer conn.Close() //nolint:errcheck // a datagram is gone once it is written
	if err := conn.SetWriteDeadline(time.Now().Add(5 * time.Second)); err != nil {
		return err
	}
	_, err = fmt.Fprint(conn, state)
	return err
}
