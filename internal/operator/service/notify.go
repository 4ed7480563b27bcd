package service

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"time"

	"github.com/coreos/go-systemd/v22/daemon"
	"go.uber.org/zap"
)

const (
	// checksPerWatchdog is how many health checks fit into systemd's timeout, so that one failure causes no restart.
	checksPerWatchdog = 3
	sendTimeout       = 5 * time.Second
)

// Notifier reports to the systemd that started this process. If none did, it does nothing.
type Notifier struct {
	socket   string
	watchdog time.Duration
}

// TakeNotifier reads systemd's variables and removes them from the environment,
// so that no child process can report in the daemon's name.
func TakeNotifier() (Notifier, error) {
	const socketVariable = "NOTIFY_SOCKET"
	watchdog, err := daemon.SdWatchdogEnabled(true)
	notifier := Notifier{socket: os.Getenv(socketVariable), watchdog: watchdog}
	return notifier, errors.Join(err, os.Unsetenv(socketVariable))
}

// Run reports that the daemon is ready, feeds the watchdog for as long as healthy
// returns nil in time, and reports that it is stopping when ctx ends.
func (n Notifier) Run(ctx context.Context, healthy func(context.Context) error, log *zap.Logger) {
	if n.socket == "" {
		return
	}
	report := func(state string) {
		if err := n.send(state); err != nil {
			log.Warn("systemd could not be told", zap.String("state", state), zap.Error(err))
		}
	}
	report(daemon.SdNotifyReady)
	defer report(daemon.SdNotifyStopping)
	period := n.watchdog / checksPerWatchdog
	tick := time.Tick(period) // without a watchdog the period is zero, and this never ticks
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		checkCtx, cancel := context.WithTimeout(ctx, period)
		err := healthy(checkCtx)
		cancel()
		if err == nil {
			report(daemon.SdNotifyWatchdog + "\nSTATUS=running")
		} else if ctx.Err() == nil {
			log.Warn("the watchdog is not fed; systemd restarts botmux if this lasts", zap.Error(err))
			report("STATUS=" + err.Error())
		}
	}
}

// ReportFailure leaves the reason why the daemon ends with systemd, which shows it as the failed unit's status.
func (n Notifier) ReportFailure(reason error) {
	if n.socket != "" {
		_ = n.send("STATUS=" + strings.ReplaceAll(reason.Error(), "\n", "; ")) // it is in the log too
	}
}

// send writes one report. It cannot use daemon.SdNotify, which needs the socket's name in the environment.
func (n Notifier) send(state string) error {
	conn, err := net.Dial("unixgram", n.socket)
	if err != nil {
		return err
	}
	defer conn.Close() //nolint:errcheck // a datagram is gone once it is written
	if err := conn.SetWriteDeadline(time.Now().Add(sendTimeout)); err != nil {
		return err
	}
	_, err = fmt.Fprint(conn, state)
	return err
}
